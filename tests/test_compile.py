"""Kernels are cached where that is possible, and work where it is not."""

import runpy
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import numba
import pytest

import wordfield as wf

KERNEL = """
from wordfield._compile import kernel

@kernel(helper)
def double(x):
    return 2 * x
"""


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Defines the kernel anew, as a new process would, with no user's cache to fall back on."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "helper.py" / "not a folder"))
    (tmp_path / "helper.py").write_text("# one version")
    (tmp_path / "doubling.py").write_text(KERNEL)
    helper = module_from_spec(spec_from_file_location("helper", tmp_path / "helper.py"))
    return lambda: runpy.run_path(str(tmp_path / "doubling.py"), {"helper": helper})["double"]


def test_a_kernel_is_reused_until_a_module_that_it_inlines_changes(fresh_kernel, tmp_path):
    def came_from_the_cache():
        double = fresh_kernel()
        assert double(4) == 8
        return bool(double.stats.cache_hits)

    assert [came_from_the_cache(), came_from_the_cache()] == [False, True]
    (tmp_path / "helper.py").write_text("# another version")
    assert not came_from_the_cache()


def test_a_kernel_works_with_nowhere_to_cache_it(fresh_kernel, tmp_path):
    (tmp_path / "__pycache__").touch()
    double = fresh_kernel()
    assert (double(4), double.stats.cache_path) == (8, None)


def test_no_kernel_asks_numba_for_a_cache_itself():
    sources = Path(wf.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if b"cache=True" in path.read_bytes()] == ["_compile.py"]

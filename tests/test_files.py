import os
import subprocess
import sys

import pytest

import wordfield as wf
from wordfield._files import check_writable, replacing

KILLED = """
import os, sys
from wordfield._files import replacing
with replacing(sys.argv[1]) as partial:
    os._exit(1)
"""


def test_the_next_save_clears_what_a_kill_left_but_not_a_save_in_progress(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, tmp_path / "a"], check=False)
    (left,) = tmp_path.iterdir()
    (stale := tmp_path / ".wordfield-elsewhere.partial").touch()
    (recent := tmp_path / ".wordfield-another-machine.partial").touch()
    os.utime(stale, (0, 0))
    with replacing(tmp_path / "a") as first, replacing(tmp_path / "b"):
        assert (left.exists(), first.exists()) == (False, True)
    assert set(tmp_path.iterdir()) == {tmp_path / "a", tmp_path / "b", recent}


def test_a_folder_that_denies_writing_is_tried_once(tmp_path, monkeypatch):
    """On Windows such a folder passes os.access, and tempfile takes the denial for a clash."""
    tried = []

    def deny(path, *_, **__):
        tried.append(path)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "open", deny)
    with pytest.raises(wf.WordfieldError, match="Access is denied"):
        check_writable(tmp_path / "a")
    assert [str(path)[-8:] for path in tried] == [".partial"]

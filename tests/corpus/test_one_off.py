"""Reading without the kernels, as the explorer does for its first map."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordfield.corpus._pieces import TypeNumbering
from wordfield.reading._tokenizer import JOIN, Tokenizer

PARTS = st.sampled_from([*"aAbİé1.,'\"-_ \t\n\xa0צה漢字", f"wrap{JOIN}ped"])
TEXTS = st.lists(st.lists(PARTS, max_size=60).map("".join), max_size=3)


@pytest.mark.parametrize("tokenizer", [Tokenizer(), Tokenizer(True), Tokenizer(False, True)])
@given(TEXTS)
def test_it_numbers_the_same_tokens(tokenizer, texts):
    compiled, plain = TypeNumbering(tokenizer), TypeNumbering(tokenizer, compiled=False)
    for given_text in texts:
        text = given_text.replace(JOIN, "") if tokenizer.exact else given_text  # never wrapped
        assert plain.encode(text.encode()).tolist() == compiled.encode(text.encode()).tolist()
    assert plain.types == compiled.types


def test_the_first_map_waits_for_no_compiling(planted_folder):
    script = """import sys, wordfield as wf, wordfield.explorer._server
from wordfield.corpus._inputs import one_off
from wordfield.markov import MapCache
with one_off():
    MapCache(wf.read(sys.argv[1])).view()
sys.exit("numba" in sys.modules)"""
    subprocess.run([sys.executable, "-c", script, planted_folder], check=True)

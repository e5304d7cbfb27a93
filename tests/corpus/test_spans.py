import numpy as np
import pytest

from wordfield.corpus._text import token_spans
from wordfield.reading._tokenizer import JOIN, Tokenizer

PIECES = [
    *"  \n\n\t\v\r.,-'’_\"(19aIé\xad\xa0٣צ。😀",
    "l",
    "qu",
    "the",
    "__",
    "中文字",
    "e\u0301",
    JOIN,
]


@pytest.mark.parametrize(
    "settings", [{}, {"rules": 1}, {"exact": True}, {"language": "fr"}, {"language": "he"}]
)
def test_the_spans_are_the_tokenisers(settings):
    tokenizer, rng = Tokenizer(**settings), np.random.default_rng(0)
    for length in (0, 1, 2, 3, 5, 5000):
        text = "".join(rng.choice(PIECES, length))
        assert list(map(tuple, token_spans(tokenizer, text).tolist())) == tokenizer.spans(text)

"""What can be guessed about words with no language built in: forms of one word, function words."""

from collections.abc import Sized

_SHORTEST_STEM, _LONGEST_ENDING = 3, 3


def function_words(vocabulary: Sized) -> int:
    """How many of the commonest words are taken for grammar, which turns up under any topic."""
    return min(len(vocabulary) // 50, 200)


def same_stem(a: str, b: str) -> bool:
    """Whether one word is the other, or the other with a short ending."""
    short, long = (a, b) if len(a) <= len(b) else (b, a)
    fits = len(short) >= _SHORTEST_STEM and len(long) - len(short) <= _LONGEST_ENDING
    return a == b or (fits and long.startswith(short))

"""The choices that decide how files become tokens."""

from dataclasses import dataclass

from .._errors import require_at_least
from ._decoding import check_encoding
from ._tokenizer import RULES, Tokenizer

MAX_WORDS = 100_000
# (tokens, minimum count): a small corpus cannot afford to lose its rarer words.
_MIN_COUNTS = ((1_000_000, 10), (100_000, 5), (20_000, 3), (2_000, 2), (0, 1))


@dataclass(frozen=True)
class ReadSettings:
    """See `read` for what each means."""

    min_count: int | None = None
    max_words: int = MAX_WORDS
    keep_case: bool = False
    tokenized: bool = False
    stop_words: tuple[str, ...] = ()
    keep_words: tuple[str, ...] = ()
    encoding: str | None = None
    lemma: bool = False
    text_column: str | None = None
    group_by: str | tuple[str, ...] | None = None
    bin: int | str | None = None
    metadata: str | None = None
    where: str | None = None
    language: str | None = None
    include: tuple[str, ...] = ()
    rules: int = RULES

    def __post_init__(self) -> None:
        numbers = {"min_count": self.min_count, "max_words": self.max_words}
        require_at_least(1, **{name: n for name, n in numbers.items() if n is not None})
        if self.encoding is not None:
            check_encoding(self.encoding)

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.keep_case, self.tokenized, self.language, self.rules)

    def min_count_for(self, n_tokens: int) -> int:
        """The minimum count that was asked for, else the one that suits this much text."""
        return self.min_count or next(count for size, count in _MIN_COUNTS if n_tokens >= size)

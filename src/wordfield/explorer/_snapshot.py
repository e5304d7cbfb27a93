"""All that a saved page holds. `assets/data/saved.js` answers the page's questions from it."""

from dataclasses import dataclass
from itertools import combinations

from .._errors import WordfieldError
from .._progress import Progress, Report
from .._workers import one_thread
from ..corpus import Corpus, position_index
from ..markov import MAX_ORDER
from ..model import MOST_AMBIGUOUS, Model, Words
from ._comparison_answers import ComparisonAnswers, Sides
from ._map_answers import MapAnswers
from ._quotes import SavedQuotes
from ._saved_maps import saved_maps, selections, switches
from ._saved_senses import saved_senses, saved_trends
from ._wire import Answer, Books, group_books, in_page_terms, with_warnings

_MOST_SIDES = 4


@dataclass(frozen=True)
class Contents:
    """How much goes into a page."""

    passages: int = 2  # the most for a word, a sense, or one side of a shift
    max_share: float = 1  # of the text's tokens
    orders: int = MAX_ORDER
    tests: bool = True  # comparisons and trends
    words: Words = MOST_AMBIGUOUS  # whose senses are found, beside those found before


def snapshot(model: Model, contents: Contents, progress: Report) -> Answer:
    """A part that cannot be made is a string: the reason, for the page to show."""
    corpus, maps = model.corpus, MapAnswers(model.corpus)
    orders, quotes = list(range(1, contents.orders + 1)), SavedQuotes(corpus, contents.passages)
    position_index(corpus).sort()
    # The maps are made on other threads meanwhile, and all must agree on BLAS's threads.
    with one_thread(), saved_maps(maps, orders, quotes, progress) as finish_maps:
        parts = saved_senses(model, quotes, progress)
        split = {found["word"] for found in parts["senses"] if len(found["senses"]) > 1}
        parts |= {
            "trends": saved_trends(model, quotes, progress) if contents.tests else [],
            "comparisons": _comparisons(model, quotes, split, progress) if contents.tests else [],
            "maps": finish_maps(),
        }
    progress(Progress("Quoting", 0, 1))
    saved = {
        "selections": selections(corpus),
        "switches": switches(corpus),
        "pairs": [held["sides"] for held in parts["comparisons"]],
        "share": quotes.fill(contents.max_share),
    }
    return parts | {
        # The names of skipped files are the author's own business.
        "summary": maps.summary()
        | {"orders": orders, "saved": saved, "leftOut": {"count": 0, "reasons": []}},
    }


def pairs(corpus: Corpus) -> list[tuple[Books, Books]]:
    """Every pair of the largest groups, or of one group's largest books."""
    sides = [tuple(books) for books in group_books(corpus)]
    if len(sides) == 1:
        sides = [(book,) for book in sides[0]]
    largest = sorted(sides, key=lambda books: -corpus.book_sizes[list(books)].sum())
    return list(combinations(sorted(largest[:_MOST_SIDES], key=sides.index), 2))


def _comparisons(
    model: Model, quotes: SavedQuotes, split: set[str], progress: Report
) -> list[Answer]:
    """Senses are given only for the words that the page holds as `split`."""
    answers, wanted = ComparisonAnswers(model, quotes), pairs(model.corpus)
    held: list[Answer] = []
    for sides in wanted:
        progress(Progress("Comparing", len(held), len(wanted)))
        try:
            overview = with_warnings(answers.comparison, Sides(*sides))
            shifts = [answers.shift(Sides(*sides), row["word"]) for row in overview["rows"]]
            for shift in shifts:
                word = shift["row"]["word"]
                shift["senses"] = answers.senses(Sides(*sides), word) if word in split else []
            table = answers.numbers(Sides(*sides))
            held.append({"sides": sides, "overview": overview, "shifts": shifts, "table": table})
        except WordfieldError as reason:
            held.append({"sides": sides, "overview": in_page_terms(str(reason)), "shifts": []})
    return held

"""All that a saved page holds. `assets/data/saved*.js` answer the page's questions from it."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .._errors import WordfieldError, recorded_warnings, withheld_warnings
from .._progress import Progress, ambient, listening, reporting, silent
from .._workers import one_thread, thread_count
from ..corpus import Corpus, binned, default_column, position_index
from ..fields import bare_arrays, sentence_weights
from ..markov import MAX_ORDER, WEIGHTINGS
from ..model import Model, Words
from . import _analysis_answers as analysis
from ._field_answers import plane
from ._map_answers import Maps, ladder, points, summary, walk
from ._sense_answers import senses
from ._study import Quotes, Study
from ._wire import Answer, BookNames, floats, in_page_terms, naturals, rounded

_MOST_WORDS, _LISTED, _WALKS = 10_000, 6, 2
_MOST_GROUPS_COMBINED, _MOST_GROUPS_ALONE, _MOST_SIDES = 3, 12, 4
_MOST_AXES, _MOST_CATEGORIES = 3, 16
_SWITCH_S = 1e-4
_STEPS = 32_000  # from 0 to the furthest point: two bytes a coordinate


class Contents(NamedTuple):
    """How much goes into a page."""

    passages: int = 2  # the most for a word, a sense, or one side of a shift
    max_share: float = 1  # of the text's tokens
    words: Words | None = None  # whose senses are found, beside those found before
    orders: int = MAX_ORDER
    tests: bool = True  # comparisons and trends


class _Quotation(NamedTuple):
    rank: int
    spans: list[tuple[int, int]]  # the tokens that it gives away
    item: Answer  # a hit or a walk
    wanted_in: list[Answer]


class _SavedQuotes(Quotes):
    """The lists that it returns are empty until `fill`."""

    saved, width = True, 9

    def __init__(self, corpus: Corpus, most: int) -> None:
        super().__init__(corpus)
        self.most = most
        self._wanted: list[_Quotation] = []

    def __call__(self, hits: Sequence[Answer]) -> list[Answer]:
        passages: list[Answer] = []
        starts = self.corpus.document_starts
        for rank, hit in enumerate(hits[: self.most]):
            following = starts.searchsorted(hit["position"], "right")
            first = max(hit["position"] - self.width, starts[following - 1])
            stop = min(hit["position"] + hit.get("length", 1) + self.width, starts[following])
            self._wanted.append(_Quotation(rank, [(first, stop)], hit, passages))
        return passages

    def walks(self, maps: Maps, books: BookNames, order: int) -> list[Answer]:
        """A walk quotes the stretches that it copies, and comes after every passage."""
        kept: list[Answer] = []
        with suppress(WordfieldError):  # the books are shorter than the order
            for seed in range(1, 1 + _WALKS) if self.most else []:
                made, spans = walk(maps, books, order, seed), []
                for copy in made["copied"]:
                    first = copy.pop("position")
                    spans.append((first, first + copy["stop"] - copy["start"]))
                self._wanted.append(_Quotation(self.most, spans, made, kept))
        return kept

    def fill(self, max_share: float) -> float:
        """Fill the lists as far as `max_share` allows, and give the share of the tokens quoted.

        Every list gets its first passage before any gets its second, in the order of asking.
        """
        tokens, used, granted = int(self.corpus.book_sizes.sum()), 0, []
        covered = np.zeros(self.corpus.n_tokens, bool)
        for each in sorted(self._wanted, key=lambda each: each.rank):
            new = {at + k for at, stop in each.spans for k in np.flatnonzero(~covered[at:stop])}
            if used + len(new) <= max_share * tokens:
                covered[list(new)], used = True, used + len(new)
                granted.append(each)
        passages = iter(super().__call__([e.item for e in granted if "position" in e.item]))
        for _, _, item, wanted_in in granted:
            told = next(passages) if "position" in item else item
            wanted_in.append({k: v for k, v in told.items() if k not in ("position", "length")})
        return used / tokens


def snapshot(model: Model, contents: Contents) -> Answer:
    """Progress goes to `ambient`. A part that cannot be made is a string: the reason."""
    corpus, maps = model.corpus, Maps(model.corpus)
    quotes = _SavedQuotes(corpus, contents.passages if contents.max_share else 0)
    study, held, orders = Study(model, quotes), selections(corpus), [*range(1, contents.orders + 1)]
    n_words = min(len(corpus.vocabulary), _MOST_WORDS)
    position_index(corpus).sort()
    with _map_threads() as pool:
        # Each order is aligned onto the one below, so only the weightings can run side by side.
        solved = pool.map(lambda each: _states(maps, held, *each), product(orders, WEIGHTINGS))
        ladders = pool.map(lambda books: ladder(maps, books), held)
        parts = _senses(study)
        split = [word for word in model.inventory.known() if len(model.senses(word)) > 1]
        with withheld_warnings():  # Nobody asked for these tests, and the page warns beside each.
            parts["trends"] = list(_trends(study, split)) if contents.tests else []
            parts["comparisons"] = list(_comparisons(study, split)) if contents.tests else []
        parts["maps"] = {
            "size": n_words,
            "listed": _LISTED,
            "counts": _group_counts(corpus, n_words),
            "passages": [quotes.spread(corpus.positions(w), quotes.most) for w in range(n_words)],
            "walks": [[quotes.walks(maps, books, order) for order in orders] for books in held],
            **_gathered(solved, orders),
            "ladders": list(ladders),
        }
    ambient(Progress("Quoting", 0, 1))
    saved = {
        "selections": [corpus.select(books) for books in held],
        "switches": _switches(corpus),
        "pairs": [comparison["sides"] for comparison in parts["comparisons"]],
        "share": quotes.fill(contents.max_share),
    }
    # The names of skipped files are the author's own business.
    own = {"orders": orders, "saved": saved, "leftOut": {"count": 0, "reasons": []}}
    return parts | {"summary": summary(corpus) | own}


@contextmanager
def _map_threads() -> Iterator[ThreadPoolExecutor]:
    """Threads that make the maps while the caller goes on. All must agree on BLAS's threads."""
    pool, interval = ThreadPoolExecutor(thread_count(), "wordfield"), sys.getswitchinterval()
    # The solvers need the interpreter thousands of times, for a moment each. While the caller runs
    # Python, each would otherwise wait 5 ms for it.
    sys.setswitchinterval(min(interval, _SWITCH_S))
    with one_thread():
        try:
            yield pool
        finally:
            sys.setswitchinterval(interval)
            pool.shutdown(cancel_futures=True)


def _switches(corpus: Corpus) -> str:
    """Whether the page can show "any" set of groups, all or "one", or has "none" to switch."""
    if not 1 < len(corpus.groups) <= _MOST_GROUPS_ALONE:
        return "none"
    return "any" if len(corpus.groups) <= _MOST_GROUPS_COMBINED else "one"


def selections(corpus: Corpus) -> list[BookNames]:
    """All books, and then the other sets of books that the switches lead to."""
    groups = corpus.groups.values()
    fewer = {"any": range(len(groups) - 1, 0, -1), "one": range(1, 2), "none": range(0)}
    return [
        tuple(book for group in chosen for book in group)
        for size in [len(groups), *fewer[_switches(corpus)]]
        for chosen in combinations(groups, size)
    ]


def _states(maps: Maps, held: list[BookNames], order: int, weighting: str) -> Answer:
    """Each selection's map, the neighbours, and with an order's first weighting the next words.

    Tables' ids are raised by one, so that 0 is no word. Values keep the digits that the page shows.
    """
    states = []
    for books in held:
        view = maps.cache.view(books, order, weighting)
        xy = view.xy[view.word_ids < _MOST_WORDS]
        placed = rounded(xy, float(np.abs(xy).max(initial=1e-9)) / _STEPS)
        state = {"xy": placed, "axes": view.axes, "frame": maps.frame(xy, order, weighting)}
        states.append(state | {"points": points(view, len(xy))})
    words = np.arange(min(len(maps.corpus.vocabulary), _MOST_WORDS))
    ids, cosines = maps.cache.neighbour_table(words, None, order, weighting, _LISTED)
    tables = {"neighbours": {"ids": naturals(ids + 1), "values": rounded(cosines, 0.01)}}
    if weighting == WEIGHTINGS[0]:
        ids, shares = maps.cache.next_word_table(words, None, order, _LISTED)
        tables["next"] = {"ids": naturals(ids + 1), "values": rounded(shares, 0.0001)}
    return tables | {"states": states}


def _gathered(solved: Iterator[Answer], orders: list[int]) -> Answer:
    """Most states of the same books differ only in places, so their `points` are held once."""
    shared, held = [], {}
    for order, weighting in reporting("Mapping", list(product(orders, WEIGHTINGS))):
        held[f"{order} {weighting}"] = tables = next(solved)
        for state in tables["states"]:
            if state["points"] not in shared:
                shared.append(state["points"])
            state["points"] = shared.index(state["points"])
    return {"points": shared, "solved": held}


def _group_counts(corpus: Corpus, n_words: int) -> Answer:
    """Each word's count in each group, as compressed sparse rows."""
    groups = corpus.book_groups
    members = csr_array((np.ones(len(groups), np.int64), (np.arange(len(groups)), groups)))
    counts = (corpus.book_counts()[:, :n_words].T @ members).tocsr().sorted_indices()
    parts = {"starts": counts.indptr, "groups": counts.indices, "values": counts.data}
    return {name: naturals(part) for name, part in parts.items()}


def _senses(study: Study) -> Answer:
    """The senses known, with several and then the edited first; the words' fields, then theirs."""
    model, held, rows, edited = study.model, [], [], study.model.inventory.edited()
    words = sorted(model.inventory.known(), key=lambda word: word not in edited)
    words.sort(key=lambda word: len(model.senses(word)) == 1)
    for word in reporting("Listing senses", words):
        if len((found := model.senses(word)).positions):  # a filter may hide them all
            held.append(senses(study, word, tuple(study.corpus.books)))
            rows.append(found.field.rows)
    try:
        fields = {"plane": plane(model) | {"ambiguous": [found["word"] for found in held]}}
    except WordfieldError as reason:
        return {"senses": held, "fields": str(reason)}
    arrays, unit = bare_arrays(model.fields, rows)
    arrays["inSentence"] = sentence_weights(model.corpus.vocabulary.counts)
    fields |= {name: floats(array) for name, array in arrays.items()}
    return {"senses": held, "fields": fields | {"unit": unit}}


def _trends(study: Study, split: list[str]) -> Iterator[Answer]:
    """The trends of the words that are `split`: along the library's column, and a few more."""
    first = default_column(study.corpus)
    columns: dict[bytes, str] = {}  # Those that sort the documents alike count as one.
    for name in [first, *study.corpus.metadata]:
        labels, codes, _ = binned(study.corpus, name)
        if name == first or 1 < len(labels) <= _MOST_CATEGORIES:
            columns.setdefault(codes.tobytes(), name)
    for name in reporting("Testing trends", list(columns.values())[:_MOST_AXES]):
        axis, words = analysis.Axis(name), []
        with suppress(WordfieldError):  # the column has one value
            overview = _with_warnings(analysis.largest_changes, study, axis, tuple(split))
            for word in split:
                with suppress(WordfieldError):  # it occurs in no document that has the column
                    words.append(_packed(analysis.trend(study, word, axis)))
            yield {"overview": overview, "words": words}


def _packed(trend: Answer) -> Answer:
    """The rows' numbers as one array, with NaN for what is not known."""
    columns = [name for name in trend["rows"][0] if name not in ("period", "sense", "label")]
    numbers = np.array([[row[name] for name in columns] for row in trend["rows"]], float)
    return trend | {"rows": [], "columns": columns, "numbers": floats(numbers)}


def _comparisons(study: Study, split: list[str]) -> Iterator[Answer]:
    """Every pair of the largest groups, or of one group's largest books."""
    corpus = study.corpus
    groups = [tuple(books) for books in corpus.groups.values()]
    groups = groups if len(groups) > 1 else [(book,) for book in groups[0]]
    largest = sorted(groups, key=lambda books: -corpus.book_sizes[corpus.select(books)].sum())
    pairs = combinations(sorted(largest[:_MOST_SIDES], key=groups.index), 2)
    for a, b in reporting("Comparing", list(pairs)):
        sides, numbers, shifts = analysis.Sides(a, b), [corpus.select(a), corpus.select(b)], []
        try:
            overview = _with_warnings(analysis.comparison, study, sides)
            for word in (row["word"] for row in overview["rows"]):
                own = analysis.shift_senses(study, sides, word) if word in split else []
                shifts.append(analysis.shift(study, sides, word) | {"senses": own})
            found = analysis.compared(study, sides)
            table = {name: [getattr(row, name) for row in found] for name in analysis.SHIFT_NUMBERS}
            yield {"sides": numbers, "overview": overview, "shifts": shifts, "table": table}
        except WordfieldError as reason:
            yield {"sides": numbers, "overview": in_page_terms(str(reason)), "shifts": []}


def _with_warnings(answering: Callable[..., Answer], *question: object) -> Answer:
    """The server sends an answer's warnings in a header, and a saved page holds them in it."""
    with recorded_warnings() as warnings, listening(silent):
        return answering(*question) | {"warnings": [in_page_terms(each) for each in warnings]}

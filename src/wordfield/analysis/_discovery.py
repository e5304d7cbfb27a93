"""The words whose meaning changed most: all are screened, and the encoder reads the likeliest."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from .._errors import WordfieldError, counted, require_at_least, some
from .._progress import Progress, Report, ambient
from .._tables import attributes, columns_of
from .._workers import one_thread
from ..contexts import COUNTS
from ..corpus import Passage, parse
from ..model import Audit, Model, Senses, Words
from ..reading import Bin
from ..senses import cluster
from ._contexts import Contexts
from ._design import MANY_WORDS, Design, PeriodDesign
from ._permutation import Floats, Integers, Tally, permutation_test
from ._results import TEST, OverPeriods, Result, at_rate, cited, method_of, require_rate
from ._trend import DATING, Change, Trend, require_model, sample_size, uses_to_count

_FEWEST_USES, _FEWEST_UNITS = 30, 6
_SIDE = 2.5  # units' worth of uses, on either side of a contrast
_MOST_UNITS = 40  # on a side, of which a sample can hold uses
_MOST_CONTRASTS = 24
# Times the squared distance that chance adds, which is taken off besides.
_SCREEN_MARGIN, _READ_MARGIN = 1.3, 0.5
_QUOTED, _NAMED = 12, 0.9  # uses; and the share of them with a capital that makes a name
_TRIED, _NOUNS = 60, 0.3  # words; and the share of them that shows a capital to mark nouns
_CANDIDATES, _DESCRIBED = 240, 20
_SCREENED, _KEPT = 24, 4  # uses that are read first; then one word in so many is read on
_LIKELY = 0.01  # the p-value of a word that comes before the rest, though not significant
_CLUSTERED = 300  # points
_PASSAGES = "passage_before", "passage_after"


class Discovery(Trend):
    """A word of `Trends`. Its senses are found when they are first needed.

    `shift` is the distance between its mean meanings on the two sides of its largest change. That
    and `p` rest on a sample, as does the change until all uses are tagged. It `moved` if it was
    read in full and shows a shift, significant or not.
    """

    def __init__(self, model: Model, word: str, design: PeriodDesign, dating: PeriodDesign) -> None:
        """Uses are sampled and tested in the coarse `design`. `dating` is that of `trend`."""
        OverPeriods.__init__(self, dating)
        self._model, self._coarse, self._design = model, design, dating
        self._described, self._least = False, 0.0
        self.word, self.shift, self.p, self.moved = word, 0.0, 1.0, False

    def _read(self, most: int, report: Callable[[], None]) -> None:
        """Find the shift in a sample of `most` uses, and test it unless this only screens it.

        Each use stands for the mean point of its sense, so drift inside one counts for nothing.
        """
        report()
        model, design, word, self.shift = self._model, self._coarse, self.word, 0.0
        senses = model.senses(word) if word in model.inventory.edited() else None
        positions = design.sample(senses.positions if senses else model.corpus.find(word), most)
        if len(positions) < 2 * _SIDE:
            return
        hits = model.inventory.hits(word)
        rows = hits.positions.searchsorted(positions)
        geometry, points = model.inventory.points(hits, rows, lambda _: report())
        with one_thread():
            if senses:
                labels = np.unique(senses.labels_at(positions), return_inverse=True)[1]
            else:
                labels = cluster(points[:_CLUSTERED]).cut(geometry.threshold)
            if not labels.any():
                return
            members = np.float32(labels == np.arange(labels.max() + 1)[:, None])
            centres = members @ points[: len(labels)] / members.sum(axis=1, keepdims=True)
            nearness = points[len(labels) :] @ centres.T - np.vecdot(centres, centres) / 2
            counts = design.count(positions, np.r_[labels, nearness.argmax(axis=1)], len(centres))
            uses = counts.sum(axis=1, keepdims=True)
            weights, means = 2 * uses / (uses + 1), counts / np.maximum(uses, 1) @ centres
            distance, lengths, units = _contrasts(design, weights, means[:, None], _READ_MARGIN)
            shifts = np.where(units >= _SIDE, distance / np.maximum(lengths, 1e-6), 0)
            self.shift = round(float(shifts.clip(0, 1).max()), 6)
            if most > _SCREENED:
                outcome = permutation_test(design.cells, Tally.of_kinds(counts), many=True)
                self.p, self._least = float(outcome.p[0]), outcome.least
                self.moved = self.shift > 0 and self.p < 1

    @cached_property
    def senses(self) -> Senses:  # type: ignore[override]
        """The senses that are counted. A word that changed is cut in two at least."""
        senses = self._model.senses(self.word)
        return senses.recut(2) if len(senses) == 1 and self.moved else senses

    @cached_property
    def _audits(self) -> Sequence[Audit]:  # type: ignore[override]
        return self._model.audits(self.word)

    @cached_property
    def _counted(self) -> tuple[Integers, bool]:
        return uses_to_count(self.senses, self._coarse)

    @cached_property
    def _tags(self) -> tuple[Integers, Integers]:
        return self._counted[0], self.senses.labels_at(self._counted[0])

    @property
    def what(self) -> str:
        """In words: from which sense to which, and when or where."""
        positions, sampled = self._counted
        basis = f", in a sample of {len(positions):,} uses" * sampled
        if not self._splits:
            return f"Its senses show no change{basis}."
        split = self._splits[0]
        old, new = (
            f'"{self.senses[k].label}" ({split.before[k]:.0%} → {split.after[k]:.0%})'
            for k in (split.falling, split.rising)
        )
        step, cut = self._change(split), len(self._model.senses(self.word)) < len(self.senses)
        when = f"at {step.at} ({step.low} to {step.high})" if step.at else "at no clear date"
        place = when if self.ordered else f"in {self.periods[split.at]}"
        said = f"From {old} to {new}, {place}{basis}."
        return said + " The model counts these as one sense, until you recut it in two." * cut

    @cached_property
    def passages(self) -> list[Passage]:
        """A typical use of the falling sense before the change, and of the rising one after it."""
        if not self._splits:
            return []
        split, (positions, labels) = self._splits[0], self._tags
        read = np.isin(positions, self._coarse.sample(positions, sample_size(self.senses.encoder)))
        points, chosen = self._model.points(self.word, positions[read]), []
        for side, kind in zip(self._sides(split), (split.falling, split.rising), strict=True):
            typical = np.full(len(positions), -np.inf)
            typical[read] = points @ points[labels[read] == kind].sum(axis=0)
            chosen.append(positions[side[np.lexsort((typical[side], labels[side] == kind))[-1]]])
        return self.senses.passages_at(chosen)

    def record(self, described: bool = False) -> dict[str, Any]:
        """The word and its test; and its change, if it is `described` or among the first 20."""
        count = int(np.sum(self._design.cell_of(self._design.corpus.find(self.word)) >= 0))
        row: dict[str, Any] = dict.fromkeys(_columns(self.ordered))
        if described or self._described:
            row |= super().record() | {"what": self.what}
            row |= dict(zip(_PASSAGES, (cited([each]) for each in self.passages), strict=False))
        return row | attributes(self, "word", "shift", "p", "q", "significant") | {"count": count}


def _columns(ordered: bool) -> list[str]:
    change = columns_of(Change) if ordered else ["stands_out"]
    return ["word", "count", "shift", "size", "p", "q", "significant", *change, "what", *_PASSAGES]


class Trends(list[Discovery], Result):
    """The words that were read: the significant first, and each part by shift. Made by `trends`.

    `screened` counts the words that `q` allows for, and `unread` those that `words` left out.
    """

    def __init__(
        self,
        model: Model,
        design: PeriodDesign,
        dating: PeriodDesign,
        words: Words,
        fdr: float,
        progress: Report,
    ) -> None:
        Result.__init__(self, design)
        self._ordered = design.periods.ordered
        self.by, self.bin, found = design.by, design.periods.bin, dict[str, Discovery]()

        def read(queries: list[str], most: int) -> None:
            queries = list(dict.fromkeys(queries))
            stage = f"Reading {most:,} uses each of {counted(len(queries), 'word')}"
            for done, query in enumerate(queries):
                report = partial(progress, Progress(stage, done, len(queries)))
                found.setdefault(query, Discovery(model, query, design, dating))._read(most, report)

        if isinstance(words, Iterable) and not isinstance(words, str):
            queries = [parse(model.corpus.vocabulary, word).spelling for word in words]
            self.screened, self.unread = len({*queries}), 0
        else:
            ranked, edited = _screen(model, design, progress), model.inventory.edited()
            self.screened = len({*ranked, *edited})
            queries, self.unread = _first_without_names(design, ranked, words)
            if words != "all" and model.encoder != COUNTS:
                read(queries, _SCREENED)
                queries.sort(key=lambda word: -found[word].shift)
                del queries[max(len(queries) // _KEPT, _DESCRIBED) :]
            queries = [*edited, *queries]
        read(queries, sample_size(model.encoder))
        self.extend(found.values())
        # A word's p does not depend on why it was read. So with p = 1 for each of the others, the
        # rate holds however the screen chose.
        p = [each.p if each.moved else 1.0 for each in self] + [1.0] * (self.screened - len(self))
        for each, q in zip(self, false_discovery_control(p).tolist(), strict=False):
            each.q, each.significant = q, q <= fdr
        self.sort(key=lambda t: (not t.moved, -t.shift, t.p))
        self.sort(key=lambda t: 0 if t.significant else 1 if t.moved and t.p <= _LIKELY else 2)
        for each in self[:_DESCRIBED]:
            each._described = each.moved

        changed = sum(each.significant for each in self)
        least = min((each._least for each in self if each._least), default=0)
        finding = (
            f"Meaning {'changes' if self._ordered else 'differs'} with {self.by} for {changed:,} "
            f"of the {counted(len(self), 'word')} read, {at_rate(fdr)}."
        ) + design.too_few(least, fdr / 2) * (not changed)
        self.summary = self.caution + finding.removesuffix(".")
        done = f"sorted {design.n_documents:,} documents into {design.periods.describe()}."
        self.method = method_of(design, done, self._steps(model), finding)

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return _columns(self._ordered)

    def _steps(self, model: Model) -> list[str]:
        edited = sorted({*model.inventory.edited()} & {each.word for each in self})
        screened = (
            f"It screened the {self.screened:,} words of {_FEWEST_USES} uses or more by the change "
            "of the words around them, and read the likeliest, but for names and numbers."
        )
        return [
            screened * (self.screened > len(self)),
            f"The encoder {COUNTS if model.encoder == COUNTS else model.describe()['encoder']} "
            f"read up to {sample_size(model.encoder):,} uses of a word, spread over the units, and "
            "these were clustered into senses.",
            f"The user edited or taught the senses of {some(edited)}." * bool(edited),
            f"Their shares were tested by {TEST}. Benjamini and Hochberg's adjustment covers all "
            f"{self.screened:,} words, with p = 1 for any that was not read in full.",
            DATING * (self._ordered and any(each.moved for each in self)),
        ]


def trends(
    model: Model,
    by: str | None = None,
    bin: Bin = None,
    *,
    unit: str | None = None,
    within: str | None = None,
    words: Words | None = None,
    fdr: float = 0.05,
    progress: Report | None = None,
) -> Trends:
    """The words whose meaning changed most, at a false-discovery rate of `fdr`.

    Every word with enough uses is screened. The encoder then reads the best `words` of them, 240 by
    default, and the user's edited queries. `words` may also be "all", or a list of queries. What
    was read is kept, so a later call resumes. The other arguments and the errors are `trend`'s.

    >>> [(t.word, t.what) for t in trends(model, by="year", bin=20)[:10]]
    """
    require_model(model)
    require_rate(fdr)
    words = _CANDIDATES if words is None else words
    if isinstance(words, str) and words != "all":
        raise WordfieldError(f'words is a number, a list of words or "all", not "{words}".')
    if not isinstance(words, Iterable):
        require_at_least(0, words=words)
    design = PeriodDesign(model.corpus, by, bin, unit, within, MANY_WORDS)
    design.warn()
    dating = PeriodDesign(model.corpus, by, bin, unit, within)
    return Trends(model, design, dating, words, fdr, progress or ambient)


def _contrasts(design: Design, weights: Floats, means: Floats, margin: float) -> list[Floats]:
    """Set the cells from each period on, or those of each category, against the rest.

    The cells have `weights` (cells, words) and mean vectors. Gives, as (contrasts, words): the
    squared distance of the two sides' means, less the `margin`; the sum of their squared lengths;
    and the effective units of the side that has fewer. The first two come from pairs of different
    cells, and so are free of chance on average.
    """
    groups, used = design.cells.group, np.unique(design.cells.group)
    if design.cells.ordered:
        step = -(-len(used) // _MOST_CONTRASTS)
        marked = groups >= used[step::step, None]
    else:
        marked = groups == used[np.argsort(-np.bincount(groups)[used])][:_MOST_CONTRASTS, None]
    centres, own, units = [], [], []
    for side in np.array([marked, ~marked], np.float32):
        total, squares = np.maximum(side @ weights, 1e-6), np.maximum(side @ weights**2, 1e-6)
        centres.append(np.tensordot(side, weights[..., None] * means, 1) / total[..., None])
        alone = side @ (weights**2 * np.vecdot(means, means))
        pairs = np.vecdot(centres[-1], centres[-1]) * total**2 - alone
        own.append(pairs / np.maximum(total**2 - squares, 1e-6))
        units.append(total**2 / squares)
    lengths = own[0] + own[1]
    noise = sum(np.vecdot(centre, centre) for centre in centres) - lengths
    return [lengths - 2 * np.vecdot(*centres) - margin * noise, lengths, np.minimum(*units)]


@one_thread()
def _screen(model: Model, design: Design, progress: Report) -> list[str]:
    """The words that have enough uses, by the surest change of the words around them."""
    contexts = Contexts(model.vectors.vectors, design)
    uses, units = contexts.counts.sum(axis=0), (contexts.counts > 0).sum(axis=0)
    enough = (uses >= _FEWEST_USES) & (units >= min(_FEWEST_UNITS, len(design.tokens)))
    words, scores = np.flatnonzero(enough), np.zeros(len(uses))
    for done, batch in enumerate(batches := contexts.batches(words), 1):
        found = contexts.means(batch)
        means = found.means - contexts.centre
        distance, lengths, units = _contrasts(design, found.weights, means, _SCREEN_MARGIN)
        # The power of a test grows with the shift and with the units.
        power = distance / (lengths.clip(0) + contexts.spread) * np.minimum(units, _MOST_UNITS)
        scores[batch] = np.where(units >= _SIDE, power, -np.inf).max(axis=0)
        progress(Progress("Screening words", done, len(batches)))
    ranked = words[np.argsort(-scores[words], kind="stable")]
    return [model.corpus.vocabulary.words[word] for word in ranked]


def _first_without_names(design: Design, words: list[str], n: int | str) -> tuple[list[str], int]:
    """The first `n` words, or "all", and how many come after them.

    Numbers are passed over, and words that nearly always have a capital, unless nouns have one.
    """
    corpus, rest = design.corpus, iter(words)

    def has_capital(word: str) -> bool:
        positions = design.sample(corpus.positions(corpus.vocabulary.index[word]), _QUOTED)
        capitals = [passage.word[:1].isupper() for passage in corpus.passages(positions, 0)]
        return sum(capitals) / len(capitals) >= _NAMED

    tried = sorted(words, key=corpus.vocabulary.index.__getitem__)[:: len(words) // _TRIED + 1]
    marks_names = sum(map(has_capital, tried)) < _NOUNS * len(tried)
    plain = (w for w in rest if not w[0].isdigit() and not (marks_names and has_capital(w)))
    return list(islice(plain, None if isinstance(n, str) else n)), len(list(rest))

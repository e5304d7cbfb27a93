"""Finding the senses of one word, with the built-in contexts."""

from dataclasses import replace

import numpy as np

from ..corpus._search import Hits
from ..vectors import unit
from ..vectors._compiled_contexts import CompiledContexts
from ..vectors._contexts import Array
from ..vectors._forms import function_words, plurals
from ._describing import Describer
from ._encoder import BuiltIn, Encoder
from ._entry import ENOUGH, Entry, Identity, Search, tag_all
from ._masses import masses_at, masses_of
from ._tagger import NO_PHRASE, Encoded, Tagger
from .kernels import _description
from .kernels._induction import MOST_PHRASES, Rule, Sample, induce
from .kernels._likeness import Candidates
from .kernels._rows import totals

RULE = Rule(
    related=1.2,
    overlaps=np.array([[0.28, 3.2, 8, 7.2], [0.47, 8.8, 8, 5.6]], np.float32),
    rarity=0.082,
    doubt=0.07,
    second=0.695,
    further=0.815,
    phrase=0.11,
    prior=BuiltIn.learning.prior,
)
_NEAREST_IN_SYNTAX = 5  # words, whose commonness tells a function word
_COMMONEST_CONTENT, _FOR_EACH_DOUBLING = 4e-4, 0.15  # a probability, and the reluctance above it
_ALONE, _FOR_SEARCH_HITS = 0.9, 0.12  # documents a use, and the readiness from there on
_MUCH_OF_A_SENSE, _ALL_OF_A_SENSE = 0.27, 0.8  # the shares of it that stand in one set phrase
_USUAL_DICE = 0.1  # of a set phrase whose firmness is one
_FEWEST_USES, _LEAST_STABILITY = 3, 0.33  # of a sense; any other gives its uses to the rest
_TIGHTNESS = 0.25  # the weight of the length of a sense's mean against a use's cosine


def stabilities(labels: Array, count: int, others: Array) -> Array:
    """For each sense, its best Jaccard overlap with a sense of each row of `others`: the mean."""
    width = others.max() + 1
    cells = (np.arange(len(others))[:, None] * count + labels) * width + others
    shared = np.bincount(cells.ravel(), minlength=len(others) * count * width)
    shared = shared.reshape(-1, count, width)
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=2, keepdims=True) - shared
    return (shared / np.maximum(either, 1)).max(axis=2).mean(axis=0)


def entry_of(
    encoder: Encoder, tagger: Tagger | None, uses: int, search: Search, starts: Array
) -> Entry:
    """Tag every use, and letter the senses by how many each gets.

    `starts` has the sense that each start gave to each use of the encoder's sample.
    """
    sample = encoder.encode(encoder.sample) if tagger else None
    while tagger and sample and len(tagger.owners) > 1:
        labels, count = tagger.probabilities(sample).argmax(axis=1), len(tagger.owners)
        # A start that split the word would have had its set phrases taken out in the same way.
        in_phrase = (tagger.phrases != NO_PHRASE)[labels] & starts.any(axis=1, keepdims=True)
        stable = stabilities(labels, count, np.where(in_phrase, starts.max() + 1 + labels, starts))
        support = np.where(np.bincount(labels, minlength=count) < _FEWEST_USES, -1, stable)
        if support.min() >= _LEAST_STABILITY:
            tags, confidence = tag_all(encoder, tagger, uses)
            ranks = np.argsort(np.argsort(-np.bincount(tags), kind="stable"))
            senses = tuple(map(Identity, ranks.tolist(), stable.tolist()))
            by_user = np.zeros(uses, bool)
            return Entry(senses, tags, confidence, by_user, count, search, tagger).ordered()
        kept = np.arange(count) != support.argmin()
        tagger = tagger.renumbered(np.where(kept, kept.cumsum() - 1, -1))
        if NO_PHRASE not in tagger.phrases:
            tagger.phrases[tagger.biases.argmax()] = NO_PHRASE
    whole = stabilities(np.zeros_like(starts[0]), 1, starts)[0] if starts.any() else 1.0
    return Entry.whole(uses, float(whole), search)


class Finder:
    """What the search needs of a corpus, whatever the word. Threads may share it."""

    def __init__(self, contexts: CompiledContexts) -> None:
        self.contexts, self._corpus = contexts, contexts.corpus
        self.describer = Describer(contexts)
        self._plurals = plurals(self._corpus.vocabulary, contexts.vectors)
        self._function_words = function_words(self._corpus.vocabulary)

    def find(self, hits: Hits, rule: Rule = RULE, seed: int = 0) -> Entry:
        """The senses of a query's hits. The product always uses seed 0; others test the method."""
        word, uses = BuiltIn(self.contexts, hits), len(hits.positions)
        among, (sample, phrases) = self.describer.candidates(hits), self.sample(word)
        rule = rule._replace(second=rule.second - self._reluctance(word, among))
        labels, starts, margins, polysemy = induce(sample, self.describer.usual, among, rule, seed)
        if uses < ENOUGH:
            entry = Entry.whole(uses, 0.0, Search(polysemy=polysemy if uses > 1 else 0.0))
        else:
            starts = starts[:, : len(word.sample)]
            splits = int(starts.any(axis=1).sum())
            search = Search(len(starts), splits, float(margins.min()), polysemy)
            tagger = (
                _tagger(sample, len(word.sample), labels, phrases, rule) if labels.any() else None
            )
            entry = entry_of(word, tagger, uses, search, starts)
        return replace(entry, description=self.describer.of(word, entry, among, sample.masses))

    def _reluctance(self, word: BuiltIn, among: Candidates) -> float:
        """How much weaker than usual a link must be, to split one of the commonest words.

        A function word, whose likes are common too, goes with any topic. A word that has a
        document for each use, as in search hits, has the style of those in all its senses.
        """
        hits = word.hits
        if hits.word is None or hits.word >= self._function_words or not len(among.words):
            return 0.0
        documents = np.unique(self._corpus._documents_of(hits.positions[word.sample]))
        gathered = len(documents) >= _ALONE * len(word.sample)
        nearest = np.median(among.words[np.argsort(-among.syntax)[:_NEAREST_IN_SYNTAX]])
        ratio = self.contexts.probabilities[int(nearest)] / _COMMONEST_CONTENT
        doublings = np.log2(max(ratio, 1)) if nearest < 3 * self._function_words else 0
        return float(_FOR_EACH_DOUBLING * doublings - _FOR_SEARCH_HITS * gathered)

    def sample(self, word: BuiltIn) -> tuple[Sample, Array]:
        """The word's sample with some uses of its plural, and the set phrases in them."""
        uses, sums = word.encode(word.sample), word.sums
        masses, phrases = masses_of(word, word.sample), np.full(MOST_PHRASES, NO_PHRASE)
        share = len(word.hits.positions) / self._corpus.n_tokens
        dice = _description.set_phrases(word.windows, self.contexts.probabilities, share, phrases)
        if word.hits.word in self._plurals and len(sums) >= ENOUGH:
            borrowed = self._borrowed(word, self._plurals[word.hits.word], len(sums) // 2)
            pairs = zip((*uses, sums, masses), borrowed, strict=True)
            points, beside, sums, masses = map(np.concatenate, pairs)
            uses = Encoded(points, beside)
        which = np.full(len(sums), -1)
        for number in np.flatnonzero(phrases != NO_PHRASE)[::-1]:
            which[uses.phrases[:, phrases[number] % 2] == phrases[number]] = number
        return Sample(uses.points, sums, masses, which, np.minimum(dice / _USUAL_DICE, 3)), phrases

    def _borrowed(self, word: BuiltIn, plural: int, most: int) -> tuple[Array, ...]:
        """Uses of the plural, which fill out a sense that is rare in the singular."""
        positions = self._corpus._index.of(plural)
        positions = positions[self.contexts.sample(positions, most)]
        windows = self.contexts.windows(positions, np.ones_like(positions))
        windows[windows == plural] = self.contexts.blank
        sums = self.contexts.sums(windows, word.weights)
        uses = word.encoded(windows, sums, sums[:, self.contexts.topic_size :].mean(axis=0))
        return *uses, sums, masses_at(positions, self._corpus._document_starts)


def _tagger(sample: Sample, own: int, labels: Array, phrases: Array, rule: Rule) -> Tagger:
    """The centre of each sense. A set phrase that is much of a sense is taken out of it.

    The first `own` uses of the sample are the word's, and the rest its plural's.
    """
    sizes, fixed = np.bincount(labels, sample.masses).astype(float), dict[int, int]()
    labels, main = labels.copy(), sizes.argmax()
    for number in np.flatnonzero(phrases != NO_PHRASE):
        inside = sample.phrases == number
        home = int(np.bincount(labels[inside], minlength=1).argmax())
        share = np.sum((inside & (labels == home))[:own]) / max(np.sum(labels[:own] == home), 1)
        if share >= _ALL_OF_A_SENSE:
            fixed[home] = phrases[number]
        elif share >= _MUCH_OF_A_SENSE and home != main:
            labels[inside] = len(sizes)
            fixed[len(sizes)] = phrases[number]
            sizes = np.bincount(labels, sample.masses).astype(float) + 1e-6
    if len(fixed) == len(sizes):
        del fixed[int(sizes.argmax())]
    means = totals(sample.points, sample.masses, labels, len(sizes)) / np.float32(sizes[:, None])
    # A sense whose uses are much alike asks more of a new one. The uses' own part is left out.
    chance = np.bincount(labels, sample.masses**2) / sizes**2
    tightness = np.sqrt(np.maximum(np.vecdot(means, means) - chance, 0))
    biases = rule.prior * np.log(sizes / sizes.sum()) - _TIGHTNESS * tightness
    codes = np.array([fixed.get(sense, NO_PHRASE) for sense in range(len(sizes))])
    return Tagger.of(unit(means), biases, BuiltIn.learning.sharpness, codes)

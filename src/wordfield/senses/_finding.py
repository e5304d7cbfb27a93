"""Finding and describing the senses of one word, with the built-in contexts."""

from dataclasses import replace

import numpy as np

from ..corpus._search import Hits
from ..vectors import unit
from ..vectors._compiled_contexts import CompiledContexts
from ..vectors._contexts import Array, from_bytes, to_bytes
from ..vectors._forms import function_words, plurals, same_stem
from ._encoder import SAMPLE, BuiltIn, Encoder
from ._entry import ASIDE, ENOUGH, Description, Entry, Identity, Search, tag_all
from ._tagger import NO_PHRASE, Encoded, Tagger, mean_points
from .kernels import _description
from .kernels._induction import MOST_PHRASES, Rule, Sample, induce
from .kernels._likeness import Candidates, candidates

KEYWORDS, SUBSTITUTES = 10, 4

RULE = Rule(
    related=0.74,
    overlaps=np.float32([[0.38, 3.2, 8, 7.2], [0.47, 8.8, 8, 5.6]]),
    rarity=0.0825,
    doubt=0.19,
    second=0.66,
    further=0.62,
    phrase=0.1,
    prior=BuiltIn.learning.prior,
)
_CANDIDATES = 400
_BURST = 100  # tokens each way
_FIXED_SHARE = 0.6  # of a sense that stands in one set phrase, for the sense to be that phrase
_FEWEST_USES = 3
_KEYWORDS_IN_A_VECTOR = 40
_SUBSTITUTES_SHARE, _WORD_SHARE = 0.5, 0.7  # in a sense's vector, beside its keywords


def masses_at(positions: Array, document_starts: Array) -> Array:
    """Uses in one burst, such as a title that a passage repeats, count as one."""
    places = positions + _BURST * document_starts.searchsorted(positions, "right")
    ordered = np.sort(places)
    near = ordered.searchsorted(places + _BURST) - ordered.searchsorted(places - _BURST, "right")
    return 1 / near.astype(np.float32)


def stabilities(labels: Array, count: int, others: Array) -> Array:
    """For each sense, its best Jaccard overlap with a sense of each row of `others`: the mean."""
    width = others.max() + 1
    cells = (np.arange(len(others))[:, None] * count + labels) * width + others
    shared = np.bincount(cells.ravel(), minlength=len(others) * count * width)
    shared = shared.reshape(-1, count, width)
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=2, keepdims=True) - shared
    return (shared / np.maximum(either, 1)).max(axis=2).mean(axis=0)


def entry_of(encoder: Encoder, tagger: Tagger, uses: int, search: Search, starts: Array) -> Entry:
    """Tag every use, and letter the senses by how many each gets.

    `starts` has the sense that each start gave to each use of the encoder's sample.
    """
    while len(tagger.owners) > 1:
        tags, confidence = tag_all(encoder, tagger, uses)
        counts = np.bincount(tags, minlength=len(tagger.owners))
        if counts.min() >= _FEWEST_USES:
            stable = stabilities(tags[encoder.sample].astype(np.intp), len(counts), starts)
            ranks = np.argsort(np.argsort(-counts, kind="stable"))
            senses = tuple(map(Identity, ranks.tolist(), stable.tolist()))
            by_user = np.zeros(uses, bool)
            return Entry(senses, tags, confidence, by_user, len(senses), search, tagger).ordered()
        kept = np.arange(len(counts)) != counts.argmin()
        tagger = tagger.renumbered(np.where(kept, kept.cumsum() - 1, -1))
        if NO_PHRASE not in tagger.phrases:
            tagger.phrases[counts[kept].argmax()] = NO_PHRASE
    stable = stabilities(np.zeros_like(starts[0]), 1, starts)[0] if starts.any() else 1.0
    return Entry.whole(uses, float(stable), search)


class Finder:
    """What the search needs of a corpus, whatever the word. Threads may share it."""

    def __init__(self, contexts: CompiledContexts) -> None:
        self.contexts, self._corpus, tables = contexts, contexts.corpus, contexts.tables
        self._profiles = from_bytes(tables["topics"]), from_bytes(tables["grammars"])
        self._syntax = from_bytes(tables["syntax"][: len(tables["topics"])])
        self._usual = np.array(tables["grammar_mean"])
        self._plurals = plurals(self._corpus.vocabulary, contexts.vectors)
        self._function_words = function_words(self._corpus.vocabulary)
        # A function word is no keyword, however often it stands near.
        self._content = np.float32(np.arange(contexts.blank + 1) >= self._function_words)

    def find(self, hits: Hits, rule: Rule = RULE, seed: int = 0) -> Entry:
        """The senses of a query's hits. The product always uses seed 0; others test the method."""
        word, uses = BuiltIn(self.contexts, hits), len(hits.positions)
        among, (sample, phrases) = self.candidates(hits), self.sample(word)
        labels, starts, margins, polysemy = induce(sample, self._usual, among, rule, seed)
        if uses < ENOUGH:
            entry = Entry.whole(uses, 0.0, Search(polysemy=polysemy if uses > 1 else 0.0))
        else:
            starts = starts[:, : len(word.sample)]
            splits = int(starts.any(axis=1).sum())
            search = Search(len(starts), splits, float(margins.min()), polysemy)
            entry = entry_of(word, _tagger(sample, labels, phrases, rule), uses, search, starts)
        return replace(entry, description=self._describe(word, entry, among, sample.masses))

    def describe(self, hits: Hits, entry: Entry) -> Description:
        """The keywords, substitutes, phrases and vectors of senses, however they were made."""
        word = BuiltIn(self.contexts, hits)
        return self._describe(word, entry, self.candidates(hits), self._masses(word, word.sample))

    def _masses(self, word: BuiltIn, rows: Array) -> Array:
        return masses_at(word.hits.positions[rows], self._corpus._document_starts)

    def _forms(self, hits: Hits) -> Array:
        """The ids of the hits' words, once for each of some of the hits."""
        if hits.word is not None:
            return np.array([hits.word])
        some = slice(None, None, 1 + len(hits.positions) // 200)
        ends = np.concatenate([hits.positions[some], (hits.positions + hits.lengths - 1)[some]])
        return self._corpus.ids[ends][self._corpus.ids[ends] < self.contexts.blank]

    def candidates(self, hits: Hits) -> Candidates:
        """Common words of the same part of speech."""
        forms = self._forms(hits)
        cosines = self._syntax @ unit(from_bytes(self.contexts.tables["syntax"][forms]).sum(axis=0))
        cosines[forms[forms < len(cosines)]] = -1
        return candidates(cosines, *self._profiles, _CANDIDATES)

    def sample(self, word: BuiltIn) -> tuple[Sample, Array]:
        """The word's sample with some uses of its plural, and the set phrases in them."""
        uses, sums = word.encode(word.sample), word.sums
        masses, phrases = self._masses(word, word.sample), np.full(MOST_PHRASES, NO_PHRASE)
        share = len(word.hits.positions) / self._corpus.n_tokens
        _description.set_phrases(word.windows, self.contexts.probabilities, share, phrases)
        room = min(len(sums) // 2, SAMPLE - len(sums))
        if room and word.hits.word in self._plurals and len(sums) >= ENOUGH:
            borrowed = self._borrowed(word, self._plurals[word.hits.word], room)
            pairs = zip((*uses, sums, masses), borrowed, strict=True)
            points, beside, sums, masses = map(np.concatenate, pairs)
            uses = Encoded(points, beside)
        which = np.full(len(sums), -1)
        for number in np.flatnonzero(phrases != NO_PHRASE)[::-1]:
            which[uses.phrases[:, phrases[number] % 2] == phrases[number]] = number
        return Sample(uses.points, sums, masses, which), phrases

    def _borrowed(self, word: BuiltIn, plural: int, most: int) -> tuple[Array, ...]:
        """Uses of the plural, which fill out a sense that is rare in the singular."""
        positions = self._corpus._index.of(plural)
        positions = positions[self.contexts.sample(positions, most)]
        windows = self.contexts.windows(positions, np.ones_like(positions))
        windows[windows == plural] = self.contexts.blank
        sums = self.contexts.sums(windows, word.weights)
        uses = word.encoded(windows, sums, sums[:, self.contexts.topic_size :].mean(axis=0))
        return *uses, sums, masses_at(positions, self._corpus._document_starts)

    def _describe(
        self, word: BuiltIn, entry: Entry, among: Candidates, masses: Array
    ) -> Description:
        rows, windows, sums = word.sample, word.windows, word.sums
        masses, count = masses[: len(rows)], len(entry.senses)
        if entry.by_user.any():
            rows = np.union1d(rows, np.flatnonzero(entry.by_user)[:SAMPLE])
            rows = rows[entry.tags[rows] != ASIDE]
            windows, masses = word.windows_of(rows), self._masses(word, rows)
            sums = self.contexts.sums(windows, word.weights)
        labels, chances = entry.tags[rows].astype(np.int64), self.contexts.probabilities

        keywords = np.full((count, _KEYWORDS_IN_A_VECTOR if count > 1 else KEYWORDS), -1)
        weights = word.weights * self._content
        scores = _description.keywords(windows, labels, masses, weights, chances, keywords)
        ranked, phrases = np.full((count, 4 * SUBSTITUTES), -1), np.full(count, NO_PHRASE)
        _description.substitutes(sums, labels, masses, self._usual, among, ranked)
        substitutes = np.array([self._distinct(row, word.hits) for row in ranked.tolist()])
        _description.typical_phrases(windows, labels, chances, phrases)
        for sense in range(count if entry.tagger else 0):
            phrases[sense] = [*entry.tagger.fixed(sense), phrases[sense]][0]  # type: ignore[union-attr]

        table = self.contexts.vectors
        vectors = unit(table[self._forms(word.hits)].sum(axis=0, keepdims=True))
        if count > 1 or word.hits.word is None:
            near = unit((np.sqrt(scores)[:, None] @ table[keywords])[:, 0])
            alike = unit((np.float32(substitutes >= 0)[:, None] @ table[substitutes])[:, 0])
            vectors = unit(near + _SUBSTITUTES_SHARE * alike) + _WORD_SHARE * vectors
            vectors = from_bytes(to_bytes(vectors))
        return Description(keywords[:, :KEYWORDS], substitutes, phrases, vectors)

    def _distinct(self, ranked: list[int], hits: Hits) -> list[int]:
        """The best substitutes that are not forms of the word, or of one another."""
        words, chosen, taken = self._corpus.vocabulary.words, [], list(hits.forms)[:10]
        for other in ranked:
            if other < 0 or len(chosen) == SUBSTITUTES:
                break
            if not any(same_stem(words[other], each) for each in taken):
                chosen.append(other)
                taken.append(words[other])
        return chosen + [-1] * (SUBSTITUTES - len(chosen))


def _tagger(sample: Sample, labels: Array, phrases: Array, rule: Rule) -> Tagger:
    """The centre of each sense. A sense that is mostly one set phrase becomes just that phrase."""
    count = labels.max() + 1
    sizes, fixed = np.bincount(labels, sample.masses), np.full(count, NO_PHRASE)
    for number in np.flatnonzero(phrases != NO_PHRASE) if count > 1 else ():
        inside = np.bincount(labels, sample.masses * (sample.phrases == number))
        if inside.max() >= _FIXED_SHARE * sizes[inside.argmax()] and sum(fixed == NO_PHRASE) > 1:
            fixed[inside.argmax()] = phrases[number]
    centres = mean_points(sample.points, labels, count, sample.masses)
    biases = rule.prior * np.log(sizes / sizes.sum())
    return Tagger.of(centres, biases, BuiltIn.learning.sharpness, fixed)

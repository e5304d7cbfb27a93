"""Fields, vectors and contexts behind one interface, so that each protocol is written once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from .._errors import warn
from .._progress import Report, silent
from .._query import Array, best
from .._workers import one_thread, ranges
from ..contexts import COUNTS, Uses
from ..corpus import Corpus, Vocabulary, search
from ..fields import Fields, sentence_weights
from ..model import Model
from ..reading import Tokenizer
from ..vectors import unit
from ._sets import MarkedWord

_CONTEXT_WIDTH = 10
_NEIGHBOURS = 20
_PAPER_HALF_SIDE = 4.0
_WORDS_AT_ONCE = 1_000
_SURELY_SORTED = 20  # an order that is alphabetical for this many words is no accident


class OutsideLexicon:
    """The words of another tool's vectors. A word is found as written, or else in any case.

    Its counts are those of a corpus, where a word that was not kept counts as seen once. Without
    one they go as 1 / rank, since word2vec, GloVe and fastText list frequent words first.
    """

    def __init__(self, words: list[str], corpus: Corpus | None) -> None:
        tokenizer = Tokenizer()
        self.words, self.tokenize, self._fold = words, tokenizer.tokenize, tokenizer.normalize
        # Where spellings collide the earlier word, which is the more frequent, is written last.
        backwards = list(enumerate(words))[::-1]
        self._exact = {word: row for row, word in backwards}
        self._folded = {self._fold(word): row for row, word in backwards}
        self.counts = len(words) / np.arange(1, len(words) + 1)
        if corpus is not None:
            counts, rows = corpus.vocabulary.counts, map(corpus.vocabulary.find, words)
            self.counts[:] = [1 if row is None else counts[row] for row in rows]
        elif len(words) >= _SURELY_SORTED and words == sorted(words):
            warn(
                "The vectors are in alphabetical order, so the frequency of a word cannot be told "
                "from its place. Scores for sentences and senses will be off, unless you give a "
                "corpus to count the words in (--corpus)."
            )

    def find(self, query: str) -> int | None:
        return self._exact[query] if query in self._exact else self._folded.get(self._fold(query))

    def encode(self, text: str) -> Array:
        rows = map(self.find, self.tokenize(text))
        return np.array([-1 if row is None else row for row in rows], np.int32)


Lexicon = Vocabulary | OutsideLexicon


def mixtures(lexicon: Lexicon, sentences: Sequence[Array]) -> csr_array:
    """A row for each encoded sentence: its known words' weights a / (a + p), summing to one."""
    known = [ids[ids >= 0] for ids in sentences]
    words = np.concatenate(known)
    rows = np.repeat(np.arange(len(known)), [len(ids) for ids in known])
    weights = sentence_weights(lexicon.counts)[words]
    shares = weights / np.bincount(rows, weights)[rows]
    shape = (len(known), len(lexicon.words))
    return csr_array((shares.astype(np.float32), (rows, words)), shape=shape)


class FieldSubject:
    """Fields, asked just as a user asks them."""

    name = "fields"

    def __init__(self, fields: Fields) -> None:
        self._fields, self.lexicon = fields, fields.vocabulary
        self._places = fields.locations[np.arange(len(fields)), fields.weights.argmax(axis=1)]

    def word_similarities(self, first: Array, second: Array) -> Array:
        return self._fields.pair_similarities(self._words(first), self._words(second))

    def sentence_similarities(self, first: Sequence[str], second: Sequence[str]) -> Array:
        a, b = ([self._fields.sentence(text) for text in texts] for texts in (first, second))
        return self._fields.pair_similarities(a, b)

    def raw_similarities(self, rows: Array) -> Array:
        """The uncalibrated two-way integral of each of these words with each."""
        words = self._words(rows)
        sims = np.empty((len(words), len(words)), dtype=np.float32)
        for start, stop in ranges(len(words), _WORDS_AT_ONCE):
            sims[start:stop, :stop] = self._fields.integrals(words[start:stop], words[:stop])
            sims[:start, start:stop] = sims[start:stop, :start].T
        return sims

    def polysemy(self, row: int) -> float:
        return len(self._fields.peaks(self.lexicon.words[row]))

    def neighbourhood(self, row: int, among: Array, size: int) -> Array:
        """Of the words' heaviest locations, those at which this word's field is highest."""
        places = self._places[among]
        return places[best(self._fields[self.lexicon.words[row]](places), size)]

    def _words(self, rows: Array) -> list[str]:
        return [self.lexicon.words[row] for row in rows]


class VectorSubject:
    """Vectors, compared by cosine and composed by weighted means."""

    name = "vectors"

    def __init__(self, lexicon: Lexicon, vectors: Array) -> None:
        self.lexicon, self._vectors, self._units = lexicon, vectors, unit(vectors)

    def word_similarities(self, first: Array, second: Array) -> Array:
        return np.vecdot(self._units[first], self._units[second])

    def sentence_similarities(self, first: Sequence[str], second: Sequence[str]) -> Array:
        a, b = ([self.lexicon.encode(text) for text in texts] for texts in (first, second))
        return np.vecdot(self._means(a), self._means(b))

    def raw_similarities(self, rows: Array) -> Array:
        units = self._units[rows]
        return units @ units.T

    def polysemy(self, row: int) -> float:
        """How unlike one another the word's nearest neighbours are."""
        near = best(self._units @ self._units[row], _NEIGHBOURS, without=[row])
        return 1.0 - float(self.raw_similarities(near).mean())

    def sense_labels(self, word: str, uses: Sequence[MarkedWord], senses: int) -> Array:
        """k-means on the mean vector of each context, told the true number of senses."""
        contexts = [self.lexicon.encode(" ".join(_around(*use))) for use in uses]
        with one_thread():
            return KMeans(senses, n_init=10, random_state=0).fit_predict(self._means(contexts))

    def neighbourhood(self, row: int, among: Array, size: int) -> Array:
        """The nearest words on their two principal components, scaled to the paper's square."""
        near = among[best((self._units @ self._units[row])[among], size)]
        plane = PCA(min(2, len(near), self._units.shape[1]), random_state=0)
        places = plane.fit_transform(self._units[near])
        return places * (_PAPER_HALF_SIDE / (np.abs(places).max() or 1.0))

    def _means(self, sentences: Sequence[Array]) -> Array:
        return unit(mixtures(self.lexicon, sentences) @ self._vectors)


class ContextSubject:
    """What a model's encoder makes of the passages that a word stands in."""

    name = "contexts"

    def __init__(self, model: Model, progress: Report) -> None:
        self.lexicon = model.corpus.vocabulary
        self._model, self._encoder = model, model.inventory.encoders.own(progress)
        self.slow = self._encoder.name != COUNTS

    def polysemy(self, row: int) -> float:
        return self._model.polysemy(self.lexicon.words[row], silent)

    def sense_labels(self, word: str, uses: Sequence[MarkedWord], senses: int) -> Array:
        """The model's own senses, whatever their true number."""
        return np.asarray(self._model.senses(word).assign([" ".join(use[0]) for use in uses]))

    def points(self, word: str, uses: Sequence[MarkedWord]) -> Array:
        """A point for each use of the word, which may be in any of its forms."""
        tokenize, hits = self.lexicon.tokenize, search(self._model.corpus, word)
        forms = {form: 1 for tokens, at in uses for form in tokenize(tokens[at])[:1]}
        texts = [" ".join(tokens) for tokens, _ in uses]
        found, owners = Uses.in_texts(self.lexicon, replace(hits, forms=forms), texts)
        wanted = np.array([len(tokenize(" ".join(tokens[:at]))) for tokens, at in uses])
        order = np.lexsort([abs(found.positions - found.starts - wanted[owners]), owners])
        return self._encoder.encode(found, silent)[order[owners.searchsorted(range(len(uses)))]]


def _around(tokens: list[str], at: int) -> list[str]:
    return tokens[max(0, at - _CONTEXT_WIDTH) : at] + tokens[at + 1 : at + 1 + _CONTEXT_WIDTH]


Subject = FieldSubject | VectorSubject

"""Texts that come already split into words: CoNLL-U treebanks, and vertical files (VRT)."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby, islice
from typing import NamedTuple

from .._apparatus import unescaped
from .._documents import Document, Segment
from .._limits import COLUMNS, DEPTH, UnreadableError
from .._settings import ReadLog
from .._tokenizer import Token, marked, unmarked

SPLIT_TEXTS = {".conllu": "CoNLL-U", ".conll": "CoNLL-U", ".vrt": "vertical", ".vert": "vertical"}
_LONGEST_SEGMENT = 500  # Words.

# CoNLL-U. `# newdoc` starts a document, and the comments beside it describe that.
_NO_WORD = re.compile(r"#|\s*$")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s*$|[ _]id\b)")
_ENTRY = re.compile(r"#\s*(?P<whole>(?:newdoc[ _]|meta::)?(?P<name>[^=]{1,60}?))\s*=(?P<cell>.*)")
# With its translations, such as text_en.
_OF_A_SENTENCE = re.compile(
    r"(?:sent[_ ]|s_|newpar|global\.|translit|text\[).*|text(?:_(?!id)[a-z]{2,3}|_english|_ortho)?"
    r"|speaker|addressee"
)
_CONTRACTION = re.compile(r"([0-9]{1,6})-([0-9]{1,6})")  # Its words follow it.
_TEXT = re.compile(r"#\s*text\s*=(.*)")

# A vertical file, as CWB, Korp and Sketch Engine read it, has a word or a tag on each line.
_HEAD = 2000  # Lines from which the column of lemmas is told.
_TAG = re.compile(r"<(/?)([^\W\d][\w:.-]*+)((?:\s[^\n]*?)?)(/?)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_DECLARATION = re.compile(r"<!--\s*(?:#vrt\s+)?positional.attributes:(.*)-->", re.IGNORECASE)
_DOCUMENTS = {"text", "doc", "document", "article", "file", "speech", "sp", "u"}
_SENTENCES = {"s", "sentence", "p", "paragraph", "l", "head"}
_NO_LEMMA = {"", "_", "-", "--", "<unknown>", "@card@", "@ord@", "__UNDEF__"}
_PART_OF_SPEECH = re.compile(r"(?<=.)-[a-z]$")  # As in Sketch Engine's "fox-n".
_CLOSING = re.compile(r"[.,;:!?)\]]+")

_Attributes = dict[str, str]


class _SplitWord(NamedTuple):
    form: str
    lemma: str | None
    written: str  # In a contraction: all of it for the first word, then nothing.
    spaced: bool  # Whether a space stands before it.
    punctuation: bool = False


# A word after the line on which its document starts, that one's metadata, and its sentence's line.
_Placed = tuple[int, _Attributes, int, _SplitWord]


def split_documents(lines: Iterable[str], suffix: str, record: ReadLog) -> Iterator[Document]:
    """A segment for each sentence. Its text shows the forms, even when its tokens are lemmas."""
    record.format = SPLIT_TEXTS[suffix]
    words = _vertical_words(lines) if record.format == "vertical" else _conllu_words(lines)
    spelled = lru_cache(1 << 16)(record.settings.tokenizer.normalize)

    def segments(document: Iterable[_Placed]) -> Iterator[Segment]:
        for line, entries in groupby(document, lambda entry: entry[2]):
            while sentence := [entry[3] for entry in islice(entries, _LONGEST_SEGMENT)]:
                yield _segment(sentence, line, spelled, record)

    for (_, cells), document in groupby(words, lambda entry: entry[:2]):
        yield Document(segments(document), cells.items())
    if missing := record.removed.pop("no lemma", 0):
        record.warnings.append(f"words with no lemma, whose forms were read: {missing:,}.")


def _segment(
    words: list[_SplitWord], line: int, spelled: Callable[[str], str], record: ReadLog
) -> Segment:
    shown, tokens = list[str](), list[Token]()
    for word in words:
        form, lemma = spelled(word.form), spelled(word.lemma or "").strip()
        wordless = word.punctuation or not any(map(str.isalnum, word.form))
        counted = form.strip() and (record.settings.tokenized or not wordless)
        shown.append(" " * (word.spaced and bool(shown)))
        shown.append(marked(word.written) if counted else unmarked(word.written))
        if counted and record.settings.lemma:
            record.removed["no lemma"] += not lemma
            tokens.append(lemma or form)
        elif counted:
            tokens.append((form, lemma) if lemma else form)
    return Segment("".join(shown) + " ", line, tokens)


def _conllu_words(lines: Iterable[str]) -> Iterator[_Placed]:
    document, cells, comments = 0, _Attributes(), list[str]()
    for of_words, run in groupby(enumerate(lines, 1), lambda x: not _NO_WORD.match(x[1])):
        numbered = list(run)
        if not of_words:
            comments = [line for _, line in numbered]
            continue
        start = numbered[0][0]
        if any(map(_NEW_DOCUMENT.match, comments)):
            entries = filter(None, map(_ENTRY.match, comments))
            own = (entry for entry in entries if not _OF_A_SENTENCE.fullmatch(entry["whole"]))
            document, cells = start, {entry["name"]: entry["cell"].strip() for entry in own}
        text = next((found[1] for found in map(_TEXT.match, comments) if found), "")
        for word in _sentence([_columns(*entry) for entry in numbered], text):
            yield document, cells, start, word


def _sentence(rows: list[list[str]], text: str) -> Iterator[_SplitWord]:
    """The words, spelled and spaced as in the sentence's `text` as far as that agrees with them."""
    rest, spaced, text = (row for row in rows if "." not in row[0]), True, f" {text}"
    for row in rest:
        span = _CONTRACTION.fullmatch(row[0])
        words = list(islice(rest, max(int(span[2]) - int(span[1]) + 1, 0))) if span else [row]
        written = [word[1] for word in words]
        if "".join(written) != row[1]:
            written = [row[1]] + [""] * len(words)
        if agrees := text.lstrip().startswith(row[1]):
            spaced = text[:1].isspace()
        text = text.lstrip()[len(row[1]) :] if agrees else ""
        for (_, form, lemma, tag, *_), shown in zip(words, written, strict=False):
            known = lemma != "_" or form == "_"
            yield _SplitWord(form, lemma if known else None, shown, spaced, tag == "PUNCT")
            spaced = False
        spaced = "SpaceAfter=No" not in row[9] + "".join(word[9] for word in words[-1:])


def _columns(number: int, line: str) -> list[str]:
    cells = line.rstrip("\n").split("\t")
    if len(cells) < 10 or not cells[0][:1].isdigit():
        raise UnreadableError(
            f"line {number:,} is not CoNLL-U, which has a word's number and nine more columns, "
            "with tabs between them. Mend that line."
        )
    return cells


def _vertical_words(lines: Iterable[str]) -> Iterator[_Placed]:
    rest = (line.strip(" \n") for line in lines)
    head = list(islice(rest, _HEAD))
    lemma_of = _lemma_column(head)
    around: dict[str, _Attributes] = {}
    document, cells, sentence, spaced = 0, _Attributes(), 0, True
    for number, line in enumerate(chain(head, rest), 1):
        if line[:1] == "<" and (tag := _TAG.fullmatch(line.rstrip("\t"))):
            closing, name, attributes, empty = tag.groups()
            spaced &= name != "g"
            if not empty and (name in around if closing else _describes(name, attributes, around)):
                while name in around:  # In this format no element holds another of its name.
                    around.popitem()
                if not closing:
                    pairs = _ATTRIBUTE.findall(attributes)
                    around[name] = {key: unescaped("".join(value)) for key, *value in pairs}
                    COLUMNS.check(len(pairs))
                    DEPTH.check(len(around))
                document, cells, sentence = number, _merged(around), 0
            elif name in _SENTENCES:
                sentence = 0
        elif not line.strip():
            sentence = 0
        elif not line.startswith(("<!--", "<?")):
            if not sentence or (number - sentence > 200 and line[0] in ".!?"):
                sentence = number
            row = unescaped(line).split("\t")
            spaced &= not _CLOSING.fullmatch(row[0])
            yield document, cells, sentence, _SplitWord(row[0], lemma_of(row), row[0], spaced)
            spaced = True


def _describes(name: str, attributes: str, around: dict[str, _Attributes]) -> bool:
    """Whether an element is a document, or stands around documents and says something of them."""
    outer = _DOCUMENTS.isdisjoint(around) and name not in _SENTENCES
    return name in _DOCUMENTS or (outer and bool(attributes.strip()))


def _merged(around: dict[str, _Attributes]) -> _Attributes:
    """Where two elements have one attribute, the outer one's is named as in CWB: text_id."""
    cells: _Attributes = {}
    for name, attributes in reversed(around.items()):
        cells |= {f"{name}_{k}" if k in cells else k: v for k, v in attributes.items()}
    return cells


def _lemma_column(head: list[str]) -> Callable[[list[str]], str | None]:
    """The column that is declared so; or else one that begins as the forms do, yet differs most."""
    rows = [line.split("\t") for line in head if line[:1].isalpha()]
    declared = next((found[1].split() for found in map(_DECLARATION.match, head) if found), [])
    named = [k for k, name in enumerate(declared) if name.rstrip("/") in ("lemma", "lempos", "hw")]

    def share(k: int, alike: Callable[[str, str], bool]) -> float:
        return sum(len(r) > k and alike(r[0].lower(), r[k].lower()) for r in rows) / len(rows)

    columns = range(1, min(max(map(len, rows), default=0), 30))
    likely = [k for k in columns if share(k, lambda form, cell: form[:2] == cell[:2]) > 0.5]
    column = min(named[:1] or likely, key=lambda k: rows and share(k, str.__eq__), default=None)
    if column is None:
        return lambda cells: None
    tagged = bool(rows) and share(column, lambda _, cell: bool(_PART_OF_SPEECH.search(cell))) > 0.5

    def lemma_of(cells: list[str]) -> str | None:
        lemma = cells[column].strip(" |").partition("|")[0] if len(cells) > column else ""
        return None if lemma in _NO_LEMMA else _PART_OF_SPEECH.sub("", lemma) if tagged else lemma

    return lemma_of

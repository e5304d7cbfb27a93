"""The evaluation sets: finding them under a path, and reading their public formats."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from statistics import mode

from .._errors import WordfieldError, warn
from ..reading import open_text
from ._pairs import number, parse_table

MAX_BYTES = 200_000_000

_SUFFIXES = {".csv", ".tsv", ".tab", ".txt"}
_NOT_A_SET = re.compile(r"readme|licen[cs]e|classes_map", re.IGNORECASE)
# Sets whose answers are in a second file: the mark in the name of each.
_STS, _STS_GOLD = ".input.", ".gs."
_DATA, _DATA_GOLD = ".data.", ".gold."


@dataclass(frozen=True)
class WordPairs:
    """Pairs of words, each with its rated similarity."""

    name: str
    pairs: list[tuple[str, ...]]
    gold: list[float]


@dataclass(frozen=True)
class SentencePairs:
    """STS: pairs of sentences, each with its rated similarity."""

    name: str
    pairs: list[tuple[str, ...]]
    gold: list[float]


@dataclass(frozen=True)
class ContextPairs:
    """WiC: pairs of sentences, and whether the word that they share has one sense in both.

    `positions` has the index of the word in each sentence, as that is cut at its spaces.
    """

    name: str
    pairs: list[tuple[str, ...]]
    gold: list[bool]
    words: list[str]
    positions: list[tuple[int, ...]]


@dataclass(frozen=True)
class SenseCounts:
    """WordNet-542: words, each with its number of senses."""

    name: str
    words: list[str]
    gold: list[float]


@dataclass(frozen=True)
class SenseLabels:
    """CoarseWSD: sentences that hold one word, with its position and sense in each."""

    name: str
    word: str
    sentences: list[list[str]]
    positions: list[int]
    gold: list[str]


Set = WordPairs | SentencePairs | ContextPairs | SenseCounts | SenseLabels


def read_sets(path: Path, encoding: str | None = None) -> list[Set]:
    """The set in a file, or every set under a folder. What a folder's files lack is reported."""
    if not path.exists():
        raise WordfieldError(f"{path} does not exist. Give an evaluation set, or a folder of them.")
    if not path.is_dir():
        return [_read(_questions(path), path.parent, encoding)]
    sets = []
    for file in _candidates(path):
        try:
            sets.append(_read(file, path, encoding))
        except WordfieldError as error:
            warn(f"Left out: {error}")
    if not sets:
        raise WordfieldError(
            f"{path} holds no evaluation set. Sets are .csv, .tsv or .txt files of word pairs "
            "or sense counts, or the files of STS, WiC or CoarseWSD under their published names."
        )
    return _pooled(sets)


def _candidates(folder: Path) -> list[Path]:
    files = set()
    for file in folder.rglob("*"):
        hidden = any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
        if hidden or not file.is_file() or _NOT_A_SET.search(file.name):
            continue
        if file.suffix.lower() not in _SUFFIXES:
            warn(f"Left out: {file} is not a .csv, .tsv or .txt file.")
        elif not _holds_scores(file):
            files.add(_questions(file))
    return sorted(files, key=lambda file: file.as_posix())


def _holds_scores(file: Path) -> bool:
    """The scores of an earlier run, with their names and numbers, could pass for a set."""
    with file.open("rb") as stream:
        return b"task,name,model,measure,score" in stream.read(40)


def _questions(file: Path) -> Path:
    """The file of questions that a file of answers belongs to; any other file itself."""
    for questions, answers in ((_STS, _STS_GOLD), (_DATA, _DATA_GOLD)):
        partner = file.with_name(file.name.replace(answers, questions))
        if partner != file and (partner.exists() or answers == _STS_GOLD):
            return partner
    return file


def _read(file: Path, root: Path, encoding: str | None) -> Set:
    lines = _lines(file, encoding)
    if _STS in file.name:
        return _sts(file, lines, root)
    if _DATA in file.name and lines:
        position, *rest = lines[0].split("\t")
        if position.isdecimal() and len(rest) == 1:
            return _coarsewsd(file, lines)
        if len(rest) == 4 or _answers(file, _DATA, _DATA_GOLD).exists():
            return _wic(file, lines, root)
    table = parse_table(lines, file)
    name = _name(file, root, file.stem)
    if len(table.words[0]) == 2:
        return WordPairs(name, table.words, table.numbers)
    if not all(count >= 1 and count.is_integer() for count in table.numbers):
        raise WordfieldError(
            f"{file} has one column of words, and numbers that are not counts of senses. "
            "For word pairs, put each of the two words in a column of its own."
        )
    return SenseCounts(name, [word for (word,) in table.words], table.numbers)


def _name(file: Path, root: Path, stem: str) -> str:
    """The file's own name, after that of its folder when sets of one name could be in several."""
    return stem if file.parent == root else f"{file.parent.name}/{stem}"


def _lines(file: Path, encoding: str | None = None) -> list[str]:
    if not file.exists():
        raise WordfieldError(f"{file} is missing. A set needs its sentences beside its answers.")
    if file.stat().st_size > MAX_BYTES:
        raise WordfieldError(
            f"{file} is over {MAX_BYTES // 10**6} MB, too large for an evaluation set. "
            "The model comes first and the set second."
        )
    with open_text(file, encoding) as text:
        return [line.rstrip("\r\n") for line in text]


def _answers(file: Path, questions: str, answers: str) -> Path:
    return file.with_name(file.name.replace(questions, answers))


def _answered(
    file: Path, lines: list[str], gold: Path, columns: int
) -> Iterator[tuple[int, list[str], str]]:
    """Each line's number, cells and answer. The two files must be of one length."""
    answers = _lines(gold)
    if len(answers) < len(_trimmed(lines)) or len(lines) < len(_trimmed(answers)):
        raise WordfieldError(
            f"{file} has {len(lines):,} lines, but {gold.name} has {len(answers):,}. "
            "They must match line for line."
        )
    for at, (line, answer) in enumerate(zip_longest(lines, answers, fillvalue=""), 1):
        if not line.strip() and not answer.strip():
            continue
        cells = line.split("\t")
        if len(cells) < columns:
            raise WordfieldError(f"{file}, line {at}: expected {columns} columns between tabs.")
        yield at, cells, answer.strip()


def _trimmed(lines: list[str]) -> list[str]:
    last = max((at for at, line in enumerate(lines, 1) if line.strip()), default=0)
    return lines[:last]


def _sts(file: Path, lines: list[str], root: Path) -> SentencePairs:
    answers = _answers(file, _STS, _STS_GOLD)
    pairs, gold = [], []
    for at, cells, answer in _answered(file, lines, answers, 2):
        if not answer:  # The organisers left this pair unscored.
            continue
        if (rating := number(answer)) is None:
            raise WordfieldError(f"{answers}, line {at}: {answer[:40]!r} is not a number.")
        pairs.append(tuple(cells[:2]))
        gold.append(rating)
    return SentencePairs(_name(file, root, file.stem.partition(_STS)[2]), pairs, gold)


def _wic(file: Path, lines: list[str], root: Path) -> ContextPairs:
    answers = _answers(file, _DATA, _DATA_GOLD)
    found = ContextPairs(_name(file, root, file.name.partition(_DATA)[0]), [], [], [], [])
    for at, cells, answer in _answered(file, lines, answers, 5):
        if answer.upper() not in ("T", "F"):
            raise WordfieldError(f"{answers}, line {at}: expected T or F, not {answer[:40]!r}.")
        first, _, second = cells[2].partition("-")
        found.positions.append(
            (_position(first, cells[3], file, at), _position(second, cells[4], file, at))
        )
        found.words.append(cells[0])
        found.pairs.append(tuple(cells[3:5]))
        found.gold.append(answer.upper() == "T")
    return found


def _position(cell: str, text: str, file: Path, line: int) -> int:
    if not cell.isdecimal() or int(cell) > text.count(" "):
        raise WordfieldError(f"{file}, line {line}: {cell[:40]!r} is not a word's position.")
    return int(cell)


def _coarsewsd(file: Path, lines: list[str]) -> SenseLabels:
    answers = _answers(file, _DATA, _DATA_GOLD)
    sentences, positions, gold = [], [], []
    for at, (position, text, *_), answer in _answered(file, lines, answers, 2):
        positions.append(_position(position, text, file, at))
        if not answer:
            raise WordfieldError(f"{answers}, line {at}: the sense is missing.")
        sentences.append(text.split(" "))
        gold.append(answer)
    # In a few published lines the position is a word or two off.
    word = mode(tokens[at] for tokens, at in zip(sentences, positions, strict=True))
    return SenseLabels(file.resolve().parent.name, word, sentences, positions, gold)


def _pooled(sets: list[Set]) -> list[Set]:
    """Join the train and test sentences of each CoarseWSD word: no label is learned from."""
    pooled: list[Set] = []
    for one in sets:
        last = pooled[-1] if pooled else None
        if (
            isinstance(one, SenseLabels)
            and isinstance(last, SenseLabels)
            and (one.name, one.word) == (last.name, last.word)
        ):
            last.sentences.extend(one.sentences)
            last.positions.extend(one.positions)
            last.gold.extend(one.gold)
        else:
            pooled.append(one)
    return pooled

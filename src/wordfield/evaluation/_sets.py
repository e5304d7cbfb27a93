"""The evaluation sets: finding them under a path, and reading their public formats."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from .._errors import WordfieldError, warn
from ..reading import read_lines
from ._ratings import decimal, read_ratings

WORDS, SENTENCES, IN_CONTEXT = "word similarity", "sentence similarity", "word in context"
POLYSEMY, INDUCTION = "polysemy", "sense induction"
MAX_BYTES = 200_000_000

_NOT_A_SET = re.compile(r"readme|licen[cs]e|classes_map", re.IGNORECASE)
_SCORES = b"task,name,model,measure,score"  # those of an earlier run could pass for a set
# Sets whose answers are in a second file: the mark in the name of each.
_STS, _STS_GOLD, _DATA, _DATA_GOLD = ".input.", ".gs.", ".data.", ".gold."

MarkedWord = tuple[list[str], int]  # a sentence cut at its spaces, and the index of a word in it


class Item(NamedTuple):
    """One or two words or sentences, and the answer. WiC and CoarseWSD mark a `word`'s `uses`."""

    texts: tuple[str, ...]
    gold: float | str
    word: str = ""
    uses: tuple[MarkedWord, ...] = ()


class EvaluationSet(NamedTuple):
    task: str
    name: str
    items: list[Item]


def read_sets(path: Path, encoding: str | None = None) -> list[EvaluationSet]:
    """The set in a file, or every set under a folder. What a folder's files lack is reported."""
    if not path.exists():
        raise WordfieldError(f"{path} does not exist. Give an evaluation set, or a folder of them.")
    if not path.is_dir():
        return [_read(_questions(path), path.parent, encoding)]
    sets: dict[object, EvaluationSet] = {}
    for file in sorted(set(_candidates(path)), key=Path.as_posix):
        try:
            one = _read(file, path, encoding)
        except WordfieldError as error:
            warn(f"Left out: {error}")
            continue
        # No label is learned from, so the train and test sentences of a CoarseWSD word are joined.
        key = (file.parent, one.items[0].word) if one.task == INDUCTION else file
        sets.setdefault(key, one._replace(items=[])).items.extend(one.items)
    if not sets:
        raise WordfieldError(
            f"{path} holds no evaluation set. Sets are .csv, .tsv or .txt files of word pairs "
            "or sense counts, or the files of STS, WiC or CoarseWSD under their published names."
        )
    return list(sets.values())


def _candidates(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        hidden = any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
        if hidden or not file.is_file() or _NOT_A_SET.search(file.name):
            continue
        if file.suffix.lower() not in (".csv", ".tsv", ".tab", ".txt"):
            warn(f"Left out: {file} is not a .csv, .tsv or .txt file.")
            continue
        with file.open("rb") as stream:
            if _SCORES not in stream.read(40):
                yield _questions(file)


def _questions(file: Path) -> Path:
    """The file of questions that a file of answers belongs to; any other file itself."""
    data = file.with_name(file.name.replace(_DATA_GOLD, _DATA))
    file = data if data.exists() else file
    return file.with_name(file.name.replace(_STS_GOLD, _STS))


def _read(file: Path, root: Path, encoding: str | None) -> EvaluationSet:
    lines = _lines(file, encoding)
    folder = "" if file.parent == root else f"{file.parent.name}/"  # several may have one name
    if _STS in file.name:
        answers = file.with_name(file.name.replace(_STS, _STS_GOLD))
        name = folder + file.stem.partition(_STS)[2]
        return EvaluationSet(SENTENCES, name, _answered(SENTENCES, file, lines, answers))
    if _DATA in file.name and lines:
        answers, cells = file.with_name(file.name.replace(_DATA, _DATA_GOLD)), lines[0].split("\t")
        if cells[0].isdecimal() and len(cells) == 2:
            items = _answered(INDUCTION, file, lines, answers)
            # In a few published lines the position is a word or two off.
            word = mode(item.word for item in items)
            items = [item._replace(word=word) for item in items]
            return EvaluationSet(INDUCTION, file.resolve().parent.name, items)
        if len(cells) == 5 or answers.exists():
            name = folder + file.name.partition(_DATA)[0]
            return EvaluationSet(IN_CONTEXT, name, _answered(IN_CONTEXT, file, lines, answers))
    ratings = read_ratings(lines, file)
    task = WORDS if len(ratings[0][0]) == 2 else POLYSEMY
    if task == POLYSEMY and not all(count >= 1 and count.is_integer() for _, count in ratings):
        raise WordfieldError(
            f"{file} has one column of words, and numbers that are not counts of senses. "
            "For word pairs, put each of the two words in a column of its own."
        )
    return EvaluationSet(task, folder + file.stem, [Item(*rating) for rating in ratings])


def _lines(file: Path, encoding: str | None = None) -> list[str]:
    if not file.exists():
        raise WordfieldError(f"{file} is missing. A set needs its sentences beside its answers.")
    if file.stat().st_size > MAX_BYTES:
        raise WordfieldError(
            f"{file} is over {MAX_BYTES // 10**6} MB, too large for an evaluation set. "
            "The model comes first and the set second."
        )
    return [line.rstrip("\n") for line in read_lines(file, encoding)]


def _answered(task: str, file: Path, lines: list[str], gold: Path) -> list[Item]:
    """The items of STS, WiC or CoarseWSD, whose answers are in a second file."""
    answers = [answer.strip() for answer in _lines(gold)]
    if any(map(str.strip, lines[len(answers) :] + answers[len(lines) :])):
        raise WordfieldError(
            f"{file} has {len(lines):,} lines, but {gold.name} has {len(answers):,}. "
            "They must match line for line."
        )
    items, columns = [], 5 if task == IN_CONTEXT else 2
    for at, (line, answer) in enumerate(zip(lines, answers, strict=False), 1):
        if not line.strip() and not answer:
            continue
        cells, where = line.split("\t"), f"{file}, line {at}"
        if len(cells) < columns:
            raise WordfieldError(f"{where}: expected {columns} columns between tabs.")
        if task == IN_CONTEXT:
            if answer.upper() not in ("T", "F"):
                raise WordfieldError(f"{gold}, line {at}: expected T or F, not {answer[:40]!r}.")
            first, _, second = cells[2].partition("-")
            uses = _use(cells[3], first, where), _use(cells[4], second, where)
            items.append(Item(tuple(cells[3:5]), answer.upper() == "T", cells[0], uses))
        elif task == INDUCTION:
            tokens, position = _use(cells[1], cells[0], where)
            if not answer:
                raise WordfieldError(f"{gold}, line {at}: the sense is missing.")
            items.append(Item((cells[1],), answer, tokens[position], ((tokens, position),)))
        elif answer:  # The organisers of STS left some pairs unscored.
            if (rating := decimal(answer)) is None:
                raise WordfieldError(f"{gold}, line {at}: {answer[:40]!r} is not a number.")
            items.append(Item(tuple(cells[:2]), rating))
    return items


def _use(sentence: str, position: str, where: str) -> MarkedWord:
    if not position.isdecimal() or int(position) > sentence.count(" "):
        raise WordfieldError(f"{where}: {position[:40]!r} is not a word's position.")
    return sentence.split(" "), int(position)

"""SubRip and WebVTT subtitles: what is said, each word on its line of the file."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from .._apparatus import unescaped
from .._dates import date_cells
from .._documents import Document, Segment, spoken
from .._limits import UnreadableError
from .._settings import ReadLog
from .._tokenizer import pattern

_TIME = r"-?(?:\d+:)?\d\d?:\d\d?(?:[.,:]\d+)?"
_TIMING = re.compile(rf"\s*{_TIME}\s*--?>\s*{_TIME}")
_TAG = re.compile(
    r"</?(?:[bcisuv]|br|em|font|lang|ruby|rt|span|strong)(?:[.\s][^<>]{0,300})?/?>|<[\d:.]{5,15}>"
    r"|\{(?:\\|[yY]:)[^{}]{0,300}\}|\{/?[biu]\}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>|\\[Nh]")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{0,99})?\s([^<>]{1,300})>")
_TIMED_WORD = re.compile(r"<[\d:.]{5,15}><c>")
# Each group is named for its kind.
_RUBY = re.compile(r"(?P<ruby><rt>[^<>]*)")
_UNSPOKEN = (
    r"(?m)(?P<stage>\[[^\[\]]{1,200}+\]|\((?=[^()]{0,20}\p{Lu}{2})[^\p{Ll}()]{2,200}+\)"
    r"|^[\- ]*+\([^()]{1,200}+\) *$)"
    r"|(?P<speakers>^[\-–—> ]*+\p{Lu}[\p{Lu}\p{M}\d .'’\-]{1,30}(?:\([^()\n]{1,30}\) ?)?:(?=\s|$))"
)
_LABEL = re.compile(r"(?m)^[->– ]*+([^\s<>:：\[(][^\n<>:：?!]{0,59}?) ?(?::(?=\s)|：)")


def subtitle_documents(source: str, name: str, record: ReadLog) -> Iterator[Document]:
    """Zoom dates a transcript only in the name of its file: GMT20210314-091500_Recording.vtt."""
    recorded = re.match(r"GMT(\d{8})-\d{6}", name)
    cells = date_cells(recorded[1]) if recorded else {}
    return spoken(_parts(list(_cues(source, record)), record), record, list(cells.items()))


def _parts(cues: list[Segment], record: ReadLog) -> Iterator[Segment]:
    """A part for each cue, or for each voice within it."""
    labelled = (found for cue in cues for found in _LABEL.finditer(cue.text))
    labels = Counter(found[1] for found in labelled if not found.start() or found[1].isupper())
    # Zoom starts each cue with a name. Other transcripts name a speaker once for each turn.
    in_each_cue = 2 * labels.total() > len(cues) > 1
    recurring = {label: uses for label, uses in labels.items() if uses > 2 and _is_name(label)}
    by_turn = not in_each_cue and len(recurring) > 1 and 10 * sum(recurring.values()) >= len(cues)
    names = labels if in_each_cue else recurring if by_turn else {}

    def unless_left_out(found: re.Match[str]) -> str:
        if not record.leaves_out(str(found.lastgroup)):
            return f" {found[0]} "
        return " " * (found.lastgroup != "ruby") + "\n" * found[0].count("\n")

    speaker = ""
    for cue in cues:
        voiced = _LABEL.sub(lambda x: f"<v {x[1]}>" if x[1] in names else x[0], cue.text)
        pieces, line = ["", *_VOICE.split(voiced)], cue.line
        for voice, text in zip(pieces[::2], pieces[1::2], strict=True):
            name = f"{voice} " if voice and not record.leaves_out("speakers") else ""
            said = pattern(_UNSPOKEN).sub(unless_left_out, _plain(_RUBY.sub(unless_left_out, text)))
            speaker = _plain(voice).strip() or speaker * by_turn
            yield Segment(f"{name}{said} ", line, place=cue.place, speaker=speaker)
            line += text.count("\n")


def _is_name(label: str) -> bool:
    return not label[0].islower() and not label.split()[-1][0].islower()


def _cues(source: str, record: ReadLog) -> Iterator[Segment]:
    """The place of each is its time."""
    lines = source.split("\n")
    web = source.lstrip().startswith("WEBVTT")
    record.format = "WebVTT" if web else "SubRip"
    starts = [k for k, line in enumerate(lines) if "->" in line and _TIMING.match(line)]
    if not starts and source.strip() and not web:
        raise UnreadableError(
            "it has no line of times, such as 00:00:01,000 --> 00:00:02,500. If it is plain "
            "text, give its name the ending .txt."
        )
    # Automatic captions scroll: each cue repeats the last line of the one before.
    scrolling, last = _TIMED_WORD.search(source) is not None, None
    for start, stop in pairwise([*starts, len(lines)]):
        cue = lines[start + 1 : stop]
        if web and "" in cue:  # What follows is a note, a style or the next cue's name.
            cue = cue[: cue.index("")]
        elif stop < len(lines) and cue and cue[-1].strip("\ufeff \t").isdigit():
            cue.pop()
        if scrolling and (filled := [k for k, line in enumerate(cue) if line.strip()]):
            repeated, last = _plain(cue[filled[0]]).strip() == last, _plain(cue[filled[-1]]).strip()
            if repeated and not _TIMED_WORD.search(cue[filled[0]]):
                record.removed["repeated lines of captions"] += 1
                cue[filled[0]] = ""
        time = re.split(r"[.,]|\s*--?>", lines[start].strip())[0]
        yield Segment("\n".join(cue) + " \n", start + 2, place=time)


def _plain(text: str) -> str:
    return unescaped(_TAG.sub("", _BREAK.sub(" ", text)))

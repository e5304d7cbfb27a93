"""SubRip and WebVTT subtitles: what is said, each word on its line of the file."""

import html
import re
from collections.abc import Iterator

from .._documents import Part, Record
from .._limits import UnreadableError

_TIME = r"-?(?:\d+:)?\d\d?:\d\d?(?:[.,:]\d+)?"
_TIMING = re.compile(rf"\s*{_TIME}\s*--?>\s*{_TIME}")
_TAG = re.compile(
    r"</?(?:[bcisuv]|br|em|font|lang|ruby|rt|span|strong)(?:[.\s][^<>]{0,300})?/?>|<[\d:.]{5,15}>"
    r"|\{(?:\\|[yY]:)[^{}]{0,300}\}|\{/?[biu]\}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>|\\[Nh]")
_ENTITY = re.compile(r"&#?\w{1,30};")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{0,99})?\s([^<>]{1,300})>")
_TIMED_WORD = re.compile(r"<[\d:.]{5,15}><c>")
# Each group is named for its kind.
_RUBY = re.compile(r"(?P<ruby><rt>[^<>]*)")
_UNSPOKEN = re.compile(
    r"(?P<stage>\[[^\[\]]{1,200}+\]|\((?=[^()]{0,20}[A-Z]{2})[^a-z()]{2,200}+\)"
    r"|^[- ]*+\([^()]{1,200}+\) *$)"
    r"|(?P<speakers>^[-> ]*+[A-Z][A-Z\d .'-]{1,30}:(?=\s|$))",
    re.MULTILINE,
)


def subtitle_parts(source: str, record: Record) -> Iterator[Part]:
    """A part for each cue, or for each voice within it."""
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
    for start, stop in zip(starts, [*starts[1:], None], strict=True) if starts else ():
        cue = lines[start + 1 : stop]
        if web and "" in cue:  # What follows is a note, a style or the next cue's name.
            cue = cue[: cue.index("")]
        elif stop and cue and cue[-1].strip("\ufeff \t").isdigit():
            cue.pop()
        if scrolling and (filled := [k for k, line in enumerate(cue) if line.strip()]):
            repeated, last = _plain(cue[filled[0]]) == last, _plain(cue[filled[-1]])
            if repeated and not _TIMED_WORD.search(cue[filled[0]]):
                record.removed["repeated lines of captions"] += 1
                cue[filled[0]] = ""
        yield from _voices("\n".join(cue) + " \n", start + 2, record)


def _voices(cue: str, line: int, record: Record) -> Iterator[Part]:
    def unless_left_out(found: re.Match[str]) -> str:
        left_out = record.leaves_out(str(found.lastgroup))
        return (
            " " * (found.lastgroup != "ruby") + "\n" * found[0].count("\n")
            if left_out
            else f" {found[0]} "
        )

    pieces = ["", *_VOICE.split(cue)]
    for voice, text in zip(pieces[::2], pieces[1::2], strict=True):
        name = f"{voice} " if voice and not record.leaves_out("speakers") else ""
        said = _UNSPOKEN.sub(unless_left_out, _plain(_RUBY.sub(unless_left_out, text), strip=False))
        yield Part(f"{name}{said} ", line, _plain(voice))
        line += text.count("\n")


def _plain(text: str, *, strip: bool = True) -> str:
    text = _TAG.sub("", _BREAK.sub(" ", text))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\n", " "), text)
    return text.strip() if strip else text

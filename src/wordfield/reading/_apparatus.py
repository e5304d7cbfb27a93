"""The notes, numbers and emphasis that transcribers write into plain text."""

import html
import re
from itertools import pairwise

from ._documents import ReadLog
from ._tokenizer import MAY_JOIN, WRAP

LONGEST_NOTE = 20_000

_INSIDE = rf"(?:[^\[\]]|\[[^\[\]]{{0,500}}+\]){{0,{LONGEST_NOTE}}}+\]"
# Each group is named for its kind. One pattern with a literal start is searched far more quickly.
_BRACKETED = re.compile(
    r"\[(?:"
    r"(?P<illustrations>(?i:Illustration|Picture|Decoration|Blank page)"
    rf"(?=[:\].]| [\dIVX]){_INSIDE})"
    rf"|(?P<notes>(?i:(?:Foot|Side|End|Line)note|Transcriber['’]?s?['’]? notes?)\b{_INSIDE}"
    r"|(?<=^\[)\^[\w-]{1,30}\]:[^\n]*(?:\n {4}[^\n]*)*)"
    r"|(?P<stage>_?(?:Enter|Re-enter|Exit|Exeunt|Aside)(?![^\W_])[^\[\]]{0,300}+\])"
    r"|(?P<numbers>(?:(?:P[Gg]|Page|[Pp]\.)\.? ?(?:\d{1,4}|[ivxlc]{1,7})|\^[\w-]{1,30}"
    r"|(?<=[^\s(\[]\[)(?:\d{1,4}|[A-Z](?=\]\W)))\](?!\()))",
    re.MULTILINE,
)
# A paragraph that opens with a mark, and the heading that Gutenberg puts above such paragraphs.
_NOTE = re.compile(r"\n\n *+(?:FOOTNOTES?:\n++ *+)?(\[(?:\d{1,4}|[A-Z])\]) .*(?:\n.+){0,30}")
_ATTACHED = re.compile(r"\[(?<=\S\[)(?:\d{1,4}|[A-Z])\]")
_RIGHT_MARGIN = re.compile(r"(?P<kept> )   (?<=\S    ) *+_?(?P<n>\d{0,4}[05]) ?$", re.MULTILINE)
_LEFT_MARGIN = re.compile(r"(?P<kept>\n) *+(?P<n>\d{0,4}[05])(?=(?:  |\t)\s*+[^\d\s])")
_ENDS_IN_A_NUMBER = re.compile(r"\n(?:(?<=[05]\n)|(?<=[05] \n))")  # Far quicker to look for.
_PART = r"[^\W\d_]++"
# _un_happy and im_possible_; between letters on both sides it may be a name like snake_case_name.
_EMPHASIS = re.compile(rf"_(?:(?<!\w_)({_PART})_(?={_PART}\b)|(?<=[^\W\d_]_)({_PART})_(?!\w))")
_STARRED = re.compile(
    rf"\*(?:(?<![\w*]\*)(\*?)({_PART})\*\1(?={_PART}\b(?!\*))|(?<=[^\W\d_]\*)(\*?)({_PART})\*\3(?!\*))"
)
_INNER_UNDERSCORE = re.compile(r"_(?<=[^\W\d_]_)(?=[^\W\d_])")
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,4}(?:[,–-] ?\d{1,4})*|[*†‡§¶]+)[\])]?|\[[^\[\]]+\]")
_LETTER_MARK = re.compile(r"\(?(?:[a-z]{1,2}|[ivxl]{1,7}|\d{1,4}[a-z])\)?", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,30};")
_INITIAL = re.compile(r"[\"'‘“«„¿¡]?[^\W\d_]['’]?")


def is_note_mark(text: str | None, *, linked: bool = False) -> bool:
    """Of raised text. Letters are as often the end of an abbreviation, unless they are a link."""
    return bool(text and (_NOTE_MARK.fullmatch(text) or (linked and _LETTER_MARK.fullmatch(text))))


def is_initial(text: str | None) -> bool:
    return bool(text and text.isupper() and _INITIAL.fullmatch(text))


def with_initial(letter: str, text: str) -> str:
    """Put a drop capital that stood apart on its word, unless the word has it already.

    A vowel may be a word by itself, and so there the rest of the corpus decides.
    """
    rest = text.lstrip()
    if rest.startswith(letter):
        return text
    link = f"{MAY_JOIN} {WRAP}" if letter[-1] in "AÀEÈIOÔY" else ""
    return text[: len(text) - len(rest)] + letter + link + rest


def unescaped(text: str) -> str:
    """Only an entity with its semicolon is one: "&copy" may be two words."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\n", " "), text)


def line_ends_of(text: str) -> str:
    """What must stay of removed text, for lines and pages to keep their numbers."""
    return re.sub(r"[^\n\f]+", "", text)


def without_apparatus(text: str, record: ReadLog) -> str:
    def unless_note(found: re.Match[str]) -> str:
        """A paragraph that opens with [1] is a note if a word before it bears that mark."""
        note = marks.get(found[1], len(text)) < found.start() and record.leaves_out("notes")
        return line_ends_of(found[0]) if note else found[0]

    def unless_left_out(found: re.Match[str]) -> str:
        if not record.leaves_out(str(found.lastgroup)):
            return found[0]
        # A page number may stand inside a word.
        page = found.lastgroup == "numbers" and found[0][1] in "Pp" and found[0][2] != "]"
        before_word = found.string[found.end() : found.end() + 1].isalnum()
        return " " * (before_word and not page) + line_ends_of(found[0])

    if "[" in text:
        marks = {found[0]: found.start() for found in reversed(list(_ATTACHED.finditer(text)))}
        text = _BRACKETED.sub(unless_left_out, _NOTE.sub(unless_note, text) if marks else text)
    if "0" not in text and "5" not in text:
        return text
    ends = (found.start() for found in _ENDS_IN_A_NUMBER.finditer(text))
    if any("    " in text[max(end - 12, 0) : end] for end in ends):
        text = _without_verse_numbers(text, _RIGHT_MARGIN, record)
    return _without_verse_numbers(text, _LEFT_MARGIN, record)


def _without_verse_numbers(text: str, margin: re.Pattern[str], record: ReadLog) -> str:
    """Numbers in a margin count lines if most rise by five or ten, with no others between."""
    found = list(margin.finditer(text))
    counting = sum(
        int(b["n"]) - int(a["n"]) in (5, 10)
        and text.count("\n", a.end(), b.start()) > 3
        and str(int(a["n"]) + 1) not in text[a.end() : b.start()]
        for a, b in pairwise(found)
    )
    if counting and 2 * counting >= len(found) - 1 and record.leaves_out("numbers", len(found)):
        return margin.sub(r"\g<kept>", text)
    return text


def without_emphasis(text: str, *, gutenberg: bool) -> str:
    """Put together a word of which a part is in italics. Gutenberg has no other underscores."""
    if "_" in text:
        text = _INNER_UNDERSCORE.sub("", text) if gutenberg else _EMPHASIS.sub(r"\1\2", text)
    return _STARRED.sub(r"\2\4", text) if "*" in text else text

"""Takes from plain text what publishers and transcribers added. Every line keeps its number."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ._pages import without_heads
from ._settings import ReadLog
from ._tokenizer import JOIN, MAY_JOIN, UNSPACED, WRAP, pattern

LONGEST_NOTE = 20_000
_MARKER = 200  # Characters of an end marker before the name, indentation included.
_HEADER = 40_000  # A file's front matter ends within this many characters.

_START = r"\*{3} ?START OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG[^*]{0,300}\*{3}"
_SMALL_PRINT = r"\*END[* ]THE SMALL PRINT[^\n]{0,99}"
_CREDIT = (
    r"(?:\s*(?:Produced by|(?:This )?E-?(?:text|book) (?:was )?(?:prepared|produced) by)"
    r"[^\n]{0,200}(?=\n)(?:\n[^\n]{1,100}(?=\n)){0,5}(?=\n\n))?"
)
_GUTENBERG = re.compile("G(?:utenberg|UTENBERG)")
_GUTENBERG_START = re.compile(f"(?:{_START}|{_SMALL_PRINT}){_CREDIT}", re.IGNORECASE)
_GUTENBERG_END = re.compile(
    r"\*{3} ?END OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG"
    r"|^ *End of (?:the |this )?Project Gutenberg",
    re.IGNORECASE | re.MULTILINE,
)

_AOZORA = re.compile(r"［＃|【テキスト中に現れる記号について】|[一-鿿々]《[ぁ-ゖー]+》")
# Its legend, and its colophon.
_AOZORA_MATTER = re.compile(
    r"(?ms)^-{20,}\n【?テキスト中に現れる記号.*?\n-{20,}$|^底本：(?=.{0,20000}青空文庫).*"
)
_AOZORA_MARKUP = re.compile(r"｜?《[^》\n]*》|※?［＃[^］\n]*］")

_LINK_TARGET = re.compile(
    r"\]\((?=[/#]|\.\.?/|https?:|mailto:|[\w/-]+\.[a-z]{2,4}[)#\s])"
    r"(?:\\.|[^()\\]|\([^()]{0,200}+\)){1,2000}+\)"
)
_ADDRESS = r"[!#-&(-;=?-~]*[A-Za-z0-9/=#%&]"
# Each after a part of it that is far quicker to look for.
_URLS = {
    "://": re.compile(f"https?://{_ADDRESS}"),
    "www.": re.compile(rf"www\.(?<!\wwww\.)\b{_ADDRESS}"),
}
# The lines of scanned text are often run together, which leaves the hyphen within a line.
_SOFT_HYPHEN = (
    r"[\xad¬](?<=[\p{L}--ʼ]\p{M}*.)"
    r"(?:[ \t\v]*[\n\v][ \t\v]*(?=\p{L})|(?<=\p{L}\p{M}*\p{L}\p{M}*.)(?: +|(?<=¬))(?=\p{Ll}))"
)
# A long line of an unspaced script runs on into the next, even in a double-spaced file.
_WRAP = rf"\n(?<=[^\n]{{9}}{UNSPACED}\p{{M}}*\n)(?:[ \t\u3000]*\n)?[ \t\u3000]*(?={UNSPACED})"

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


def authors_text(chunks: Iterable[str], record: ReadLog) -> Iterator[str]:
    """The chunks of one text, cleaned. The first shows whether Gutenberg or Aozora published it."""
    aozora = gutenberg = in_licence = False
    for number, text in enumerate(chunks):
        if not number:
            aozora = not text.isascii() and bool(_AOZORA.search(text, 0, _HEADER))
            start = _GUTENBERG_START.search(text, 0, _HEADER) if "*" in text[:_HEADER] else None
            if start and not _GUTENBERG_END.search(text, 0, start.start()):
                gutenberg = in_licence = True
        text, in_licence = _without_licence(text, in_licence, record)
        if aozora:
            text = _AOZORA_MATTER.sub(lambda part: _blank(part[0], "Aozora", record), text)
            text = _remove(_AOZORA_MARKUP, text, "Aozora readings and notes", "", record)
            text = text.replace("｜", "")
        if "\f" in text:
            text = without_heads(text, record)
        if "]" in text:
            text = _remove(_LINK_TARGET, text, "link targets", "]", record)
        for sign, url in _URLS.items():
            text = _remove(url, text, "web addresses", " ", record) if sign in text else text
        text = without_emphasis(_without_notes(text, record), gutenberg=gutenberg)
        # Rejoin the words that hard wrapping broke.
        if "\xad" in text or "¬" in text:
            text = pattern(_SOFT_HYPHEN).sub(_joins, text)
        yield text if text.isascii() else pattern(_WRAP).sub(_joins, text)


def _without_licence(text: str, in_licence: bool, record: ReadLog) -> tuple[str, bool]:
    """Blank from each end marker to the next start, and say whether the licence goes on."""
    parts, at = [], 0
    while at < len(text):
        if in_licence:
            found = _GUTENBERG_START.search(text, at)
            stop = found.end() if found else len(text)
        else:
            name = _GUTENBERG.search(text, at)  # Far quicker to look for than the marker.
            found = name and _GUTENBERG_END.search(text, max(at, name.start() - _MARKER))
            stop = found.start() if found else len(text)
        parts.append(_blank(text[at:stop], "Gutenberg", record) if in_licence else text[at:stop])
        at, in_licence = stop, in_licence != bool(found)
    return "".join(parts), in_licence


def _blank(text: str, publisher: str, record: ReadLog) -> str:
    filled = sum(bool(line.strip()) for line in text.split("\n"))
    record.removed[f"lines of {publisher} boilerplate"] += filled
    return _line_ends(text) + " "


def _remove(what: re.Pattern[str], text: str, name: str, replacement: str, record: ReadLog) -> str:
    text, found = what.subn(lambda part: replacement + _line_ends(part[0]), text)
    record.removed[name] += found
    return text


def _joins(gap: re.Match[str]) -> str:
    return JOIN * gap[0].count("\n")


def _line_ends(text: str) -> str:
    """What must stay of removed text, for lines and pages to keep their numbers."""
    return re.sub(r"[^\n\f]+", "", text)


def _without_notes(text: str, record: ReadLog) -> str:
    """And without what else stands in brackets or margins: marks, directions and numbers."""

    def unless_note(found: re.Match[str]) -> str:
        """A paragraph that opens with [1] is a note if a word before it bears that mark."""
        note = marks.get(found[1], len(text)) < found.start() and record.leaves_out("notes")
        return _line_ends(found[0]) if note else found[0]

    def unless_left_out(found: re.Match[str]) -> str:
        if not record.leaves_out(str(found.lastgroup)):
            return found[0]
        # A page number may stand inside a word.
        page = found.lastgroup == "numbers" and found[0][1] in "Pp" and found[0][2] != "]"
        before_word = found.string[found.end() : found.end() + 1].isalnum()
        return " " * (before_word and not page) + _line_ends(found[0])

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

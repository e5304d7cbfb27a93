"""Limits on input, each well above real use, and the error for a file that cannot be read."""

from .._errors import WordfieldError

MB = 1 << 20
LONGEST_TOKEN = 1000
MOST_COLUMNS = 2000
MOST_PAGES = 20_000
MOST_ON_A_PAGE = 200_000  # Characters.
DEEPEST_INCLUDE = 16
MOST_INCLUDES = 20_000
DEEPEST_STRUCTURE = 256  # Of JSON objects, and of a vertical file's elements.
DEEPEST_MARKUP = "256 for XML, 2,048 for HTML"  # The parser's own limits.
LARGEST_ARCHIVE = 8192 * MB
LARGEST_PARSED = 256 * MB
# Prose compresses about fourfold. The ratio is only asked of what unpacks to a great size.
LARGEST_RATIO = 100


class UnreadableError(WordfieldError):
    """A file that holds no text that we can read. In a folder it is reported and passed over."""


def check_unpacked(packed: int, unpacked: int) -> None:
    """Refuse compressed data that swells as no real text does."""
    if unpacked > max(LARGEST_PARSED, LARGEST_RATIO * packed):
        raise WordfieldError(
            f"it unpacks to over {LARGEST_PARSED // MB} MB and over {LARGEST_RATIO} times its "
            "size, which is the limit. If it really is text, unpack it first."
        )


def check_columns(count: int) -> None:
    if count > MOST_COLUMNS:
        raise WordfieldError(
            f"it has over {MOST_COLUMNS:,} columns, which is the limit. Save fewer."
        )


def check_parsed(size: int) -> None:
    """Refuse a document too large to parse in memory."""
    if size > LARGEST_PARSED:
        raise WordfieldError(
            f"it unpacks to over {LARGEST_PARSED // MB} MB, the limit for one document of this "
            "kind. Split it, or save it as plain text."
        )


def check_pages(count: int) -> None:
    if count > MOST_PAGES:
        raise WordfieldError(f"it has over {MOST_PAGES:,} pages, which is the limit. Split it.")


def check_depth(depth: int) -> None:
    if depth > DEEPEST_STRUCTURE:
        raise WordfieldError(
            f"it is nested past the depth limit of {DEEPEST_STRUCTURE}. Save it as plain text."
        )

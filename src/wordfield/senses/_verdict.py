"""What was found, and how sure that is, in a sentence."""

from ._entry import ENOUGH, Entry, letter_of

_STABLE = 0.6
_NEAR = 0.04  # the margin within which a split counts as near


def verdict(entry: Entry) -> str:
    count, search = len(entry.senses), entry.search
    found = "One sense" if count == 1 else f"{count} senses"
    if entry.origin != "found":
        return f"{found}, as you {entry.origin} {'it' if count == 1 else 'them'}."
    if count == 1 and len(entry.tags) < ENOUGH:
        uses = len(entry.tags)
        return f"Too little evidence: telling senses apart takes {ENOUGH} occurrences, not {uses}."
    if count == 1 and search.splits:
        return f"{found}. A split was near: {search.splits} of {search.starts} starts made one."
    if count == 1 and search.starts:
        near = search.margin < _NEAR
        return f"{found}. " + (
            "A split was near, but no start made one." if near else "No split was near."
        )
    shaky = [letter_of(sense.number) for sense in entry.senses if sense.stability < _STABLE]
    if len(shaky) == count:
        return "Too little evidence: other starts and samples give other senses."
    if shaky:
        which = "sense" if len(shaky) == 1 else "senses"
        return f"{found}; too little evidence for {which} {', '.join(shaky)}."
    return f"{found}."

"""The library's messages, which name flags and commands, in terms of the page's own controls."""

import re

_CONTROLS = {
    "--bin": "“in steps of”",
    "--by": "“by”",
    "--books": "the switches under “Books”",
    "--group-by": "“Group by”",
    "--metadata": "“Attach a metadata file”, under “Group and filter”",
    "--unit": "“unit”",
    "--where": "“Only where”",
    "--within": "“within”",
    "`wordfield senses`": "The panel of senses",
    "`wordfield undo`": "“Undo”",
    "`wordfield inspect`": "“Books”",
}
_FLAG = r"(?<![\w-])--[a-z]+(?:-[a-z]+)*"
_PARTS = re.compile(
    r'(?P<quoted>"[^"]*")'  # the user's own text
    rf"|(?P<aside> \({_FLAG}(?:(?:,| or) {_FLAG})*\)"
    r"| (?:In Python|To compare like with like)\b.*?\.(?= [A-Z]|$))"
    rf"|{_FLAG}|`wordfield [a-z]+`"
)


def in_page_terms(message: str) -> str:
    def reworded(found: re.Match[str]) -> str:
        if found["aside"]:
            return ""
        if found[0] in _CONTROLS or not found[0].startswith("--"):
            return _CONTROLS.get(found[0], found[0])
        return f"the “{found[0][2:]}” option of the command that starts the explorer"

    return _PARTS.sub(reworded, message)

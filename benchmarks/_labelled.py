"""Tables of labelled uses: the columns word, sense, period, before, form and after."""

import csv
import lzma
import re
from collections import defaultdict


def read_labelled(path):
    """The rows of each word."""
    words = defaultdict(list)
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            words[row["word"]].append(row)
    return dict(words)


def query_and_texts(rows):
    """A query for all the forms, and each row's passage with no second use of one."""
    query = "|".join(sorted({row["form"].lower() for row in rows}))
    cut = re.compile(rf"\b(?:{query})\b", re.IGNORECASE).split
    return query, [cut(row["before"])[-1] + row["form"] + cut(row["after"])[0] for row in rows]

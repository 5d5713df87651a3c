"""What the first lines of a file look like, for the recognisers of formats with no marks."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from postagger.text import tagsets

ITEM = re.compile(r"[^ \t]+")
CONFIDENCE = re.compile(r"(?<=.)/[01]\.[0-9]+$")
_SAMPLE_ITEMS = 300


def first_items(lines: list[str], most: int = _SAMPLE_ITEMS) -> list[str]:
    """Without their confidences."""
    found = chain.from_iterable(line.replace("\t", " ").split(" ", most)[:most] for line in lines)
    items = islice(filter(None, found), most)
    return [CONFIDENCE.sub("", item) if "/" in item else item for item in items]


def are_tags(strings: Sequence[str], words: Iterable[str], fewest: int = 2) -> bool:
    """Whether these are known tags, or recur as tags do and the words beside them do not."""
    return tagsets.are_known(strings, fewest) or tagsets.recur_like_tags(strings, words)


def is_tabbed(lines: list[str]) -> bool:
    return 2 * sum("\t" in line for line in lines) >= len(lines) and is_narrow(lines, at_tabs=True)


def is_narrow(lines: list[str], at_tabs: bool = False) -> bool:
    """Whether each line looks like one word with its labels, and not like a sentence of pairs."""
    rows = [line.split("\t") if at_tabs else ITEM.findall(line) for line in lines]
    if not rows:
        return True
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if width <= 2:
        return max(map(len, rows)) < 4
    if count < 0.9 * len(rows):
        return False
    by_column = list(zip(*(row for row in rows if len(row) == width), strict=True))
    if width % 2:  # pairs that all lack a tag are rarer than a third column, unless lines are few
        return at_tabs or (count > 2 and width == 3)
    # In pairs the second item and the last are both tags; in columns they are of different kinds.
    known = [2 * tagsets.count_known(column) > count for column in by_column]
    return count > 2 and known[1] != known[-1]

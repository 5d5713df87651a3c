"""Lexicon files: on each line a word, then the tags that it may have, and perhaps its lemma."""

import re
from collections.abc import Collection
from os import fspath

from postagger.basics.files import PathLike
from postagger.formats.delimited import unquoted
from postagger.formats.layout import is_heading
from postagger.formats.pieces import after_last_line
from postagger.formats.source import Reading, Source

_TAGS_SHOWN = 20
_LEMMA_MARK = re.compile(r"(?<!\S)lemma=", re.IGNORECASE)
_Lemmas = dict[str | None, str | None]


def read_lexicon(path: PathLike, tags: Collection[str]) -> dict[str, list[str] | _Lemmas]:
    """Each word's allowed tags, for `Tagger.with_lexicon`. They must be among `tags`, in any case.

    A word with spaces is followed by a tab. A line that starts with "# " and is no entry is a
    comment. A word on several lines may have the tags of all. `lemma=be` gives the lemma for its
    line's tags, or for any tag; such a word has a dict from its tags, or None, to their lemmas.
    """
    spellings = {tag.casefold(): tag for tag in tags} | {tag: tag for tag in tags}
    lexicon: dict[str, _Lemmas] = {}
    for piece in Source(fspath(path), Reading(encoding=None)).pieces(after_last_line):
        for line, written in enumerate(piece.lines()):
            if not written.strip():
                continue
            word, listed, lemmas = _entry(written)
            known = [spellings.get(tag) or spellings.get(tag.casefold(), "") for tag in listed]
            if (listed or lemmas) and all(known):
                if len(lemmas) > 1 or "" in lemmas:
                    raise piece.error(line, "give one lemma on a line, as in lemma=be.")
                pins, tags_here = lexicon.setdefault(word, {}), list[str | None](known) or [None]
                pins |= {tag: lemmas[0] if lemmas else pins.get(tag) for tag in tags_here}
            elif (
                written == "#"
                or written.startswith("# ")
                or (not lexicon and is_heading([word, *listed]))
            ):
                continue
            elif not listed:
                raise piece.error(
                    line, f"{word[:40]!r} has no tag. Add one after a space or tab, not a comma."
                )
            else:
                choices = " ".join(sorted(tags)[:_TAGS_SHOWN]) + " ..." * (len(tags) > _TAGS_SHOWN)
                raise piece.error(
                    line,
                    f"the model has no tag {listed[known.index('')][:40]!r}. "
                    f"Put a tab after a word with spaces, or name the right --tagset: "
                    f"this one has {choices}",
                )
    return {
        word: pins if any(pins.values()) else list(filter(None, pins))
        for word, pins in lexicon.items()
    }


def _entry(line: str) -> tuple[str, list[str], list[str]]:
    """The word, tags and lemmas of a line as it is typed, or as a spreadsheet saves it."""
    cells = [unquoted(x.strip(" ")) for x in line.split("\t")] if "\t" in line else line.split()
    tags: list[str] = []
    lemmas: list[str] = []
    for cell in cells[1:]:
        listed, *given = _LEMMA_MARK.split(cell)
        tags += listed.split()
        lemmas += map(str.strip, given)
    return cells[0], tags, lemmas

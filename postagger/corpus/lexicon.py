"""Lexicon files: on each line a word, then the tags that it may have."""

from collections.abc import Collection
from os import fspath

from postagger.basics.files import PathLike
from postagger.formats.delimited import unquoted
from postagger.formats.layout import is_heading
from postagger.formats.pieces import after_last_line
from postagger.formats.source import Reading, Source

_TAGS_SHOWN = 20


def read_lexicon(path: PathLike, tags: Collection[str]) -> dict[str, list[str]]:
    """Each word's allowed tags, for `Tagger.with_lexicon`. They must be among `tags`, in any case.

    A word with spaces is followed by a tab. A line that starts with "# " and is no entry is a
    comment. A word on several lines may have the tags of all.
    """
    spellings = {tag.casefold(): tag for tag in tags} | {tag: tag for tag in tags}
    lexicon: dict[str, list[str]] = {}
    for piece in Source(fspath(path), Reading(encoding=None)).pieces(after_last_line):
        for line, written in enumerate(piece.lines()):
            if not written.strip():
                continue
            word, listed = _entry(written)
            known = [spellings.get(tag) or spellings.get(tag.casefold(), "") for tag in listed]
            if listed and all(known):
                lexicon[word] = list(dict.fromkeys([*lexicon.get(word, ()), *known]))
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
    return lexicon


def _entry(line: str) -> tuple[str, list[str]]:
    """The word and tags of a line as it is typed, or as a spreadsheet saves it."""
    if "\t" not in line:
        word, *tags = line.split()
        return word, tags
    word, *cells = (unquoted(cell.strip(" ")) for cell in line.split("\t"))
    return word, " ".join(cells).split()

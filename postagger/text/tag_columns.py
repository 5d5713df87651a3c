"""Between the one `tag` that a user asks for and the columns `upos` and `xpos`."""

from postagger.kernels.column import Column, paired
from postagger.text import tagsets
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text


class TagChooser:
    """Gives one file's texts both kinds of column. Its first words settle which tags it has."""

    def __init__(self, wanted: str | None = None) -> None:
        self._wanted = wanted
        self._own: str | None = None  # the tagset of a file with one column of tags
        self._source: str | None = None  # of the tags that are chosen

    def __call__(self, text: Text) -> Text:
        has_one_column = "tag" in text.columns
        if has_one_column and not {"upos", "xpos"} & set(text.columns):
            text = text.with_columns(**self._apart(text.columns["tag"]))
        if not has_one_column or (self._wanted and self._own == "both"):
            text = text.with_columns(tag=self._chosen(text))
        if self._wanted == "universal":
            text = text.with_columns(tag=text.columns["tag"].renamed(_universal))
        return text

    def _apart(self, tags: Column) -> dict[str, Column]:
        if self._own is None and set(tags.names()) - {UNTAGGED}:
            self._own = tagsets.recognise(tags.names())
        if self._own != "both":
            return {"xpos" if self._own in ("xpos", "universal") else "upos": tags}
        return {
            "upos": tags.renamed(lambda pair: tagsets.split_pair(pair)[0]),
            "xpos": tags.renamed(lambda pair: tagsets.split_pair(pair)[1] or UNTAGGED),
        }

    def _chosen(self, text: Text) -> Column:
        def column(name: str) -> Column:
            return text.columns.get(name) or Column.filled(UNTAGGED, text.word_count)

        if self._source is None and text.word_count:
            self._source = self._wanted
            if self._wanted in (None, "universal"):
                upos, xpos = (set(column(name).names()) for name in ("upos", "xpos"))
                # The 12 tags come from Penn tags where there are any, as a model's do.
                is_mapped = bool(self._wanted) and xpos <= tagsets.PENN | tagsets.UNIVERSAL
                self._source = "xpos" if is_mapped or upos == {UNTAGGED} else "upos"
        if self._source == "both":
            return paired(column("upos"), column("xpos"), _pair)
        return column(self._source or "upos")


def _pair(upos: str, xpos: str) -> str:
    return UNTAGGED if upos == xpos == UNTAGGED else tagsets.join_pair(upos, xpos)


def _universal(tag: str) -> str:
    """A tag that no table maps stays as it is, and shows the corpus to be in another tagset."""
    upper = tag.upper()
    return tagsets.UPOS_TO_UNIVERSAL.get(upper) or tagsets.PENN_TO_UNIVERSAL.get(upper, tag)

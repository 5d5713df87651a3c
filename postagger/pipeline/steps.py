"""What happens to an input: it is cut into pieces, and each is split and tagged."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.format import Format, Parse, Style
from postagger.formats.registry import FORMATS, input_format, output_format, recognise
from postagger.formats.source import Advance, Reading, Source, check_encoding
from postagger.kernels.arrays import Array, objects
from postagger.kernels.column import Column
from postagger.taggers import Tagger
from postagger.text.tag_columns import TagChooser
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text

Names = str | Iterable[str]  # a list, or one string with commas
_MORPHOLOGY = {"lemma", "feats"}
_TAGSET_OF_COLUMNS = {("upos",): "upos", ("xpos",): "xpos", ("upos", "xpos"): "both"}


class Input(NamedTuple):
    source: Source
    format: Format
    pieces: Iterator[Parse]
    is_tagged: bool = False  # already, along with other short files


@dataclass(frozen=True)
class Pipeline:
    """A tagger with the settings of a run. Threads may share it, and it pickles."""

    tagger: Tagger = field(repr=False)
    source_format: str | None = None
    target_format: str | None = None
    confidence: bool = False
    encoding: str = "utf-8"
    text: str | None = None
    keep: tuple[str, ...] = ()
    columns: tuple[str, ...] | None = None  # as the user named them
    computed: tuple[str, ...] = ()  # besides the tag; `for_output` settles them
    keeps_tags: bool = False  # a corpus gets the `computed` that it lacks; other text, `columns`
    has_one_input: bool = False  # so `text` and `keep` cannot be meant for another

    @classmethod
    def of(
        cls,
        tagger: Tagger,
        *,
        source_format: str | None = None,
        target_format: str | None = None,
        confidence: bool = False,
        encoding: str = "utf-8",
        text: str | None = None,
        keep: Names = (),
        columns: Names | None = None,
    ) -> Pipeline:
        """From the options of `tag_files`, checked."""
        check_encoding(encoding)
        if source_format is not None:
            input_format(source_format)
        output_format(target_format, "")
        named = None
        if columns is not None:
            listed = [name.lower() for name in listed_names(columns)]
            confidence = confidence or "confidence" in listed
            named = tagger.check_columns(x for x in listed if x not in ("word", "confidence"))
        kept = listed_names(keep)
        return cls(
            tagger, source_format, target_format, confidence, encoding, text, kept, named or None
        )

    def open(self, path: str, advance: Advance) -> Input:
        """Start to read a file, or standard input."""
        reading = Reading(
            self.source_format, self.encoding, self.text, self.keep, self.tagger.cut_point
        )
        source = Source(path, reading, advance)
        format = recognise(source)
        return Input(source, format, format.pieces(source))

    def format_for(self, target: str, first: Input) -> Format:
        """The output's format: as named, by its suffix, or the plainest that holds all."""
        if format := output_format(self.target_format, target):
            return format
        if first.format.stays:
            return first.format
        is_tag = tuple(sorted(self.columns or ["upos"])) in _TAGSET_OF_COLUMNS
        return FORMATS["tsv" if self.keep else "slash" if is_tag else "columns"]

    def for_output(self, format: Format) -> Pipeline:
        """With only the work that this format shows."""
        if self.keep and not format.has_fields:
            raise _no_room(format, "--keep", (x for x in FORMATS.values() if x.has_fields))
        if self.columns is None:
            given = tuple(name for name in format.default_columns if name in self.tagger.columns)
            return replace(self, computed=given)
        if format.has_columns:
            return replace(self, computed=self.columns)
        if (tagset := _TAGSET_OF_COLUMNS.get(tuple(sorted(self.columns)))) is None:
            formats = (x for x in FORMATS.values() if x.has_columns)
            raise _no_room(format, "lemmas or features", formats)
        return replace(self, tagger=self.tagger.with_tagset(tagset))

    @property
    def style(self) -> Style:
        return Style(self.columns, retagged=True)

    def tag(self, opened: Input, parse: Parse, splitting: AbstractContextManager[object]) -> Text:
        """The work that needs nothing from other pieces. `splitting` is held with a tokenizer."""
        text = self._with_fields(parse(), opened)
        if opened.is_tagged:
            return text
        if not text.is_split:
            with splitting:
                try:
                    text = self.tagger.split(text, opened.format.mode)
                except InputError as error:
                    raise InputError(f"{opened.source.name}: {error}") from None
        elif self.keeps_tags and not _is_blank(own := TagChooser()(text), "tag"):
            lacking = [name for name in self.computed if _is_blank(own, name)]
            found = self._annotated(text, lacking).columns if lacking else {}
            return own.with_columns(**{name: found[name] for name in lacking})
        elif (
            self.columns is None
            and _MORPHOLOGY & set(self.computed)
            and _MORPHOLOGY & set(text.columns)
        ):
            return self._around_analyses(text)
        return self._annotated(text, (self.keeps_tags and self.columns) or self.computed)

    def _annotated(self, text: Text, columns: Iterable[str]) -> Text:
        return self.tagger.annotate(text, columns=columns, confidence=self.confidence)

    def _around_analyses(self, text: Text) -> Text:
        """A corpus keeps its lemmas and features: only a sentence that has none gets ours."""
        lacks, is_bare = dict[str, Array](), np.ones(len(text), bool)
        for name in ("lemma", "feats"):  # no features is an analysis too, beside a lemma
            if name in text.columns and is_bare.any():
                filled = np.flatnonzero(~text.columns[name].equals(UNTAGGED))
                is_bare = is_bare & (np.diff(filled.searchsorted(text.sentence_starts)) == 0)
            lacks[name] = is_bare.repeat(np.diff(text.sentence_starts))
        wanted = [name for name in self.computed if name not in lacks or lacks[name].any()]
        tagged = self._annotated(text, wanted)
        for name in lacks.keys() & set(wanted) & text.columns.keys():
            both = Column.concatenate([text.columns[name], tagged.columns[name]])
            rows = np.arange(text.word_count) + lacks[name] * text.word_count
            tagged = tagged.with_columns(**{name: both.take(rows)})
        return tagged

    def _with_fields(self, text: Text, opened: Input) -> Text:
        """Among tables, a file that is none gets empty cells."""
        documents = text.documents
        lacks_fields = bool(self.keep) and not documents.fields
        is_misread = lacks_fields or (self.text is not None and not documents.are_rows)
        if self.has_one_input and is_misread and len(documents.firsts):
            raise InputError(
                f"{opened.source.name}: --text and --keep name the columns of a table, but this "
                f"is read as {opened.format.name}. Leave them out, or name its format with --from."
            )
        if not lacks_fields:
            return text
        fields = dict.fromkeys(self.keep, objects([None] * len(documents.firsts)))
        return text.replace(documents=documents._replace(fields=fields))


def listed_names(names: Names) -> tuple[str, ...]:
    given = names.split(",") if isinstance(names, str) else names
    return tuple(dict.fromkeys(filter(None, map(str.strip, given))))


def _is_blank(text: Text, name: str) -> bool:
    return name not in text.columns or (
        text.word_count > 0 and bool(text.columns[name].equals(UNTAGGED).all())
    )


def _no_room(format: Format, what: str, others: Iterable[Format]) -> InputError:
    names = ", ".join(other.name for other in others)
    return InputError(f"The {format.name} format has no room for {what}. Use --to {names}.")

"""Searching files, piece by piece as they are tagged."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from postagger.basics.errors import InputError
from postagger.basics.files import STANDARD_STREAM, PathLike, check_output
from postagger.basics.plots import check_plot
from postagger.formats.format import Format, Style, Writer
from postagger.formats.output import open_writer
from postagger.formats.paths import Paths, path_list, shown_name, suffix_of
from postagger.formats.registry import FORMATS, is_telling
from postagger.formats.tables.writer import TableWriter
from postagger.kernels.column import Column
from postagger.patterns.pattern import Pattern
from postagger.pipeline.files import stream_files
from postagger.pipeline.plan import plan
from postagger.pipeline.steps import Input, Names, Pipeline, listed_names
from postagger.search.concordance import concordance
from postagger.search.counts import MatchCounts
from postagger.search.plots import plot_counts
from postagger.taggers import Tagger, as_tagger
from postagger.taggers.loading import files_of
from postagger.text.matches import CONTEXT, Matches, listed_tags, possible_tags
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text
from postagger.text.tokens import ANALYSES

_TABLES = ("csv", "tsv", "parquet", "xlsx")
_LINES = Format("lines", writer=Writer)
_IN_A_TABLE = ("lemma", "upos", "xpos")


class _Query(NamedTuple):
    pattern: Pattern
    counts: MatchCounts | None  # to be added to, if they are wanted
    counted: str  # the attribute
    top: int | None
    context: int
    name_width: int  # of the longest file name


def search_files(
    pattern: str,
    paths: Paths,
    output: PathLike = STANDARD_STREAM,
    tagger: Tagger | PathLike | None = None,
    *,
    count: bool = False,
    by: Names = (),
    top: int | None = None,
    plot: PathLike | None = None,
    context: int = CONTEXT,
    target_format: str | None = None,
    keep: Names = (),
    jobs: int | None = None,
    progress: bool = False,
    also_read: Paths = (),
    **reading: Any,
) -> None:
    """Write a concordance or counts, as `postagger search` does; "-" is standard input or output.

    by: `file` or a table's column, to split the counts; and `lemma`, `upos` or `xpos`, to count
        those and not the words. Like `top` and `plot`, it implies `count`.
    also_read: files that no output may replace, such as the tagger's lexicon.
    reading: `source_format`, `text` and `encoding`, as for `tag_files`.
    """
    compiled, (counted, group) = Pattern(pattern), _counted_and_group(listed_names(by))
    files = [route.source for route in plan(path_list(paths), STANDARD_STREAM).routes]
    if not files:
        raise InputError("There are no files to search. Name a file, or a folder that holds some.")
    model = files_of(tagger)
    inputs: list[PathLike] = [*path_list(paths), *files, *model, *path_list(also_read)]
    format, output = _format(target_format, output), check_output(output, *inputs)
    plot = plot and check_plot(plot, *inputs)
    counts = MatchCounts(group) if count or by or top or plot else None
    name_width = max(len(shown_name(file)) for file in files)
    query = _Query(compiled, counts, counted, top, context, name_width)

    kept = [*listed_names(keep), *([group] if group and group != "file" else [])]
    pipeline = Pipeline.of(as_tagger(tagger), keep=kept, **reading)
    named = tuple(name for name in ANALYSES if name in {counted, *compiled.attributes})
    shown = _IN_A_TABLE if format is not _LINES and not counts else ("upos", "xpos")
    columns = (*named, *(name for name in shown if name in pipeline.tagger.columns))
    pipeline = replace(pipeline, keeps_tags=True, columns=columns, computed=named)

    def open_output(first: Input) -> tuple[Pipeline, AbstractContextManager[Writer]]:
        if not first.format.is_corpus:  # the model's tags are known before any file is read
            pipeline.tagger.check_columns(named)
            blank = pipeline.tagger.annotate([["a"]], columns=set(columns) - {"lemma"})
            compiled.check_tags(possible_tags(listed_tags(blank, compiled)))
        return pipeline, _open_results(query, output, format)

    stream_files(pipeline, files, output, open_output, jobs, progress=progress)
    if plot and counts:
        plot_counts(counts, pattern, plot, top)


def _counted_and_group(names: tuple[str, ...]) -> tuple[str, str | None]:
    attributes = [name.lower() for name in names if name.lower() in ("word", *ANALYSES)]
    groups = [name for name in names if name.lower() not in attributes]
    if len(attributes) > 1 or len(groups) > 1:
        raise InputError(
            f"--by {','.join(names)}: name at most one of word, {', '.join(ANALYSES)}; "
            "and either file or one column."
        )
    return next(iter(attributes), "word"), next(iter(groups), None)


def _format(name: str | None, output: PathLike) -> Format:
    if name is None and not is_telling(output):
        return _LINES
    if (name := name or suffix_of(output)[1:]) not in _TABLES:
        tables = ", ".join(_TABLES)
        raise InputError(f"Matches cannot be written as {name}. Name a .txt file, or {tables}.")
    return FORMATS[name]


@contextmanager
def _open_results(query: _Query, output: PathLike, format: Format) -> Iterator[Writer]:
    with open_writer(output, format, Style()) as writer:
        results = _Results(query, writer)
        yield results
        results.finish()


class _Found(NamedTuple):
    file: str
    tags: dict[str, set[str]]
    result: Any


class _Results(Writer):
    """Searches each text, and passes what it finds to a writer of lines or tables."""

    def __init__(self, query: _Query, writer: Writer) -> None:
        super().__init__(writer.write, writer.style)
        self._query, self._writer = query, writer
        # A corpus's tags are known only at its end. Files with the same columns pool theirs.
        self._tags: dict[frozenset[str], defaultdict[str, set[str]]] = {}
        self._first_files: dict[frozenset[str], str] = {}

    def render(self, text: Text) -> _Found:
        query, file = self._query, text.origin.file or shown_name(STANDARD_STREAM)
        matches = Matches(text, query.pattern)
        result: Any
        if query.counts:
            result = MatchCounts.of(text, file, matches, query.counted, query.counts.by)
        elif isinstance(self._writer, TableWriter):
            blank = Column.filled(UNTAGGED, len(matches))  # so that every input has every column
            table = dict(matches.table(query.context))
            result = self._writer.render_table(
                table | {x: table.pop(x, blank) for x in _IN_A_TABLE}
            )
        else:
            colour = self.style.coloured
            result = concordance(matches, file, query.name_width, query.context, colour)
        return _Found(file, listed_tags(text, query.pattern) if text.word_count else {}, result)

    def put(self, rendered: _Found) -> None:
        file, tags, result = rendered
        for column, names in tags.items():
            self._first_files.setdefault(frozenset(tags), file)
            self._tags.setdefault(frozenset(tags), defaultdict(set))[column] |= names
        if self._query.counts:
            self._query.counts.add(result)
        else:
            self._writer.put(result)

    def finish(self) -> None:
        faults = []
        for columns, tags in self._tags.items():
            try:
                self._query.pattern.check_tags(possible_tags(tags))
            except InputError as error:
                faults.append(f"{self._first_files[columns]}: {error}")
        if faults and len(faults) == len(self._tags):
            raise InputError(faults[0])
        for fault in faults:  # the tag is right for other inputs
            logging.getLogger("postagger").warning(
                "%s It matches nothing in files tagged so.", fault
            )
        if (counts := self._query.counts) is None:
            return
        if counts.by and set(counts.words) == {""}:
            raise InputError(
                f"No input has anything in a column {counts.by!r}. Split by file, or by a column."
            )
        if isinstance(self._writer, TableWriter):
            self._writer.put(self._writer.render_table(counts.table(self._query.top)))
        else:
            self.write(counts.report(self._query.top))

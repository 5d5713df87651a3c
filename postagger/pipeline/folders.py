"""Tagging each of many files to a file of its own."""

import errno
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from postagger.basics.errors import InputError
from postagger.basics.files import Commit
from postagger.formats import pieces
from postagger.formats.format import Format
from postagger.formats.output import open_writer
from postagger.formats.source import Advance
from postagger.kernels.arrays import row_runs, starts_of
from postagger.pipeline.jobs import Stream, threads
from postagger.pipeline.plan import Route, text_size
from postagger.pipeline.steps import Input, Pipeline
from postagger.text.position import Position
from postagger.text.sharing import apart, together
from postagger.text.text import Text

_FILE_COST = 2048  # in bytes of text, so that a group of empty files has a bound too


def tag_to_folder(
    pipeline: Pipeline, routes: Sequence[Route], jobs: int, advance: Advance
) -> list[str]:
    """Jobs share groups of short files, and then the pieces of each long one.

    Gives a line for each file that failed.
    """
    sizes = [text_size(route.source) for route in routes]
    short = [
        (route, size) for route, size in zip(routes, sizes, strict=True) if size < pieces.READ_SIZE
    ]
    runs = row_runs(starts_of([size + _FILE_COST for _, size in short]), 2 * pieces.READ_SIZE)
    groups = [[route for route, _ in short[first:last]] for first, last in runs]
    with threads(jobs) as pool:
        work = partial(_tag_group, pipeline, advance=advance)
        failures = [line for lines in pool.map(work, groups) for line in lines]
    for route, size in zip(routes, sizes, strict=True):
        if size >= pieces.READ_SIZE:
            failures += _tag_route(pipeline, route, jobs, advance)
    return failures


def _tag_route(pipeline: Pipeline, route: Route, jobs: int, advance: Advance) -> list[str]:
    """Tag one file. Gives the line that says why it failed, if it did."""
    failures: list[str] = []
    with _noting(failures):
        _tag_opened(pipeline, pipeline.open(route.source, advance), route, jobs)
    return failures


def _tag_opened(
    pipeline: Pipeline, opened: Input, route: Route, jobs: int, commit: Commit | None = None
) -> None:
    opened.source.given = route.given or route.source
    format = pipeline.format_for(route.target, opened)
    fitted = pipeline.for_output(format)
    _make_folder(route)
    with (
        open_writer(route.target, format, pipeline.style, commit) as writer,
        Stream(fitted, writer, jobs) as stream,
    ):
        stream.add(opened, is_short=text_size(route.source) < pieces.READ_SIZE)


def _tag_group(pipeline: Pipeline, routes: list[Route], advance: Advance) -> list[str]:
    """Short files of prose that go from one format to another are tagged in one pass."""
    failures: list[str] = []
    alike = defaultdict[tuple[str, Format], list[tuple[Route, Input, Text]]](list)
    with Commit() as commit:
        for route in routes:
            with _noting(failures):
                opened = pipeline.open(route.source, advance)
                texts = [parse() for parse in opened.pieces]
                opened = opened._replace(pieces=(text.replace for text in texts))
                if len(texts) != 1 or texts[0].is_split or texts[0].documents.are_rows:
                    _tag_opened(pipeline, opened, route, 1, commit)
                else:
                    format = pipeline.format_for(route.target, opened)
                    alike[opened.format.mode, format].append((route, opened, texts[0]))
        for (_, format), files in alike.items():
            tagged = _tag_together(pipeline, format, files[0][1], [text for *_, text in files])
            for (route, opened, _), text in zip(files, tagged, strict=True):
                with _noting(failures):
                    if text is None:
                        _tag_opened(pipeline, opened, route, 1, commit)
                    else:
                        _write(pipeline, text, route, format, commit)
    return failures


def _tag_together(
    pipeline: Pipeline, format: Format, first: Input, texts: list[Text]
) -> Sequence[Text | None]:
    """With None for each if any is bad, since only tagging them apart shows which."""
    with suppress(InputError):
        tagged = pipeline.for_output(format).tag(first, partial(together, texts), nullcontext())
        return list(apart(tagged, [pipeline.with_fields(text, first) for text in texts]))
    return [None] * len(texts)


def _write(
    pipeline: Pipeline, text: Text, route: Route, format: Format, commit: Commit | None
) -> None:
    _make_folder(route)
    with open_writer(route.target, format, pipeline.style, commit) as writer:
        try:
            writer.put(writer.render(Position().place(text, route.given or route.source)[0]))
        except InputError as error:
            raise InputError(f"{route.source}: {error}") from None


def _make_folder(route: Route) -> None:
    if not os.path.isdir(folder := os.path.dirname(route.target) or "."):  # noqa: PTH112, PTH120
        os.makedirs(folder, exist_ok=True)  # noqa: PTH103


@contextmanager
def _noting(failures: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        failures.append(str(error))
    except OSError as error:
        if error.filename is None or error.errno in (errno.ENOSPC, errno.EROFS):
            raise  # the other files would fare no better
        failures.append(f"{error.filename}: {error.strerror}")

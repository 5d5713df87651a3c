"""Tagging each of many files to a file of its own."""

import errno
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
from postagger.pipeline.short_files import ReadInput, read_now, tag_together
from postagger.pipeline.steps import Input, Pipeline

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
        opened = pipeline.open(route.source, advance)
        format = pipeline.format_for(route.target, opened)
        _write(pipeline.for_output(format), opened, route, format, jobs)
    return failures


def _tag_group(pipeline: Pipeline, routes: Sequence[Route], advance: Advance) -> list[str]:
    failures: list[str] = []
    by_format = defaultdict[Format, dict[Route, ReadInput]](dict)
    for route in routes:
        with _noting(failures):
            opened = pipeline.open(route.source, advance)
            format = pipeline.format_for(route.target, opened)
            by_format[format][route] = read_now(opened)
    with Commit() as commit:
        for format, inputs in by_format.items():
            fitted = pipeline.for_output(format)
            tagged = tag_together(fitted, list(inputs.values()))
            for route, opened in zip(inputs, tagged, strict=True):
                with _noting(failures):
                    _write(fitted, opened, route, format, 1, commit)
    return failures


def _write(
    fitted: Pipeline,
    opened: Input,
    route: Route,
    format: Format,
    jobs: int,
    commit: Commit | None = None,
) -> None:
    opened.source.given = route.given or route.source
    _make_folder(route)
    with (
        open_writer(route.target, format, fitted.style, commit) as writer,
        Stream(fitted, writer, jobs) as stream,
    ):
        stream.add(opened)


def _make_folder(route: Route) -> None:
    if not os.path.isdir(folder := os.path.dirname(route.target) or "."):
        os.makedirs(folder, exist_ok=True)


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

"""Tagging files and folders."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Semaphore

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.basics.progress import progress_bar
from postagger.corpus.writer import format_of, open_output
from postagger.formats.source import (
    READ_SIZE,
    STANDARD_STREAM,
    Advance,
    Paths,
    is_gzip,
    path_list,
)
from postagger.pipeline.jobs import Stream, job_count, threads
from postagger.pipeline.plan import Plan, Route, plan, size_of
from postagger.pipeline.steps import Pipeline
from postagger.taggers import Tagger, as_tagger

_SMALL_FILE = 8 * READ_SIZE  # too few pieces to keep several jobs busy
_FILES_FLUSHING = 6  # waiting for the disk takes longer than tagging a short file
_FILES_AT_ONCE = 1024  # bounds the work that waits in the pool


def tag_files(
    paths: Paths,
    output: PathLike = STANDARD_STREAM,
    tagger: Tagger | PathLike | None = None,
    *,
    source_format: str | None = None,
    target_format: str | None = None,
    confidence: bool = False,
    encoding: str = "utf-8",
    jobs: int | None = None,
    progress: bool = False,
) -> None:
    """Tag files, folders and .gz files, as `postagger tag` does; "-" is standard input or output.

    tagger: a tagger, or a model's name or file; by default `english`.
    source_format: by default `text`, unless the file is evidently a corpus.
    target_format: by default the one that the output's name ends in; else CoNLL-U for CoNLL-U,
        and `slash` for the rest.
    jobs: the number of threads; by default one for each core. It never changes the output.

    A bad file does not stop the others, unless all go to one file. At the end, one InputError
    has a line for each.
    """
    planned = plan(path_list(paths), os.fspath(output))
    pipeline = Pipeline(as_tagger(tagger), source_format, target_format, confidence, encoding)
    run(pipeline, planned, jobs, progress=progress)


def run(pipeline: Pipeline, planned: Plan, jobs: int | None, *, progress: bool = False) -> None:
    """Carry out a plan on this machine."""
    routes, jobs = planned.routes, job_count(jobs)
    to_terminal = bool(routes) and routes[0].target == STANDARD_STREAM and sys.stdout.isatty()
    if to_terminal and not os.environ.get("NO_COLOR"):
        pipeline = replace(pipeline, coloured=True)
    sizes = [size_of(route.source) for route in routes]
    total = None if None in sizes else sum(filter(None, sizes))
    failures: list[str] = []
    with progress_bar("Tagging", total, "B", shown=progress and not to_terminal) as advance:
        if planned.folder is not None:
            failures = _tag_to_folder(pipeline, routes, sizes, jobs, advance)
        elif routes:
            failures = _tag_to_one(pipeline, routes, jobs, advance)
    report(failures)


def report(failures: Iterable[str]) -> None:
    if message := "\n".join(sorted(failures)):
        raise InputError(message)


def tag_route(
    pipeline: Pipeline, route: Route, jobs: int, advance: Advance, turn: Semaphore | None = None
) -> list[str]:
    """Tag a file to one of its own. Gives the line that says why it failed, if it did.

    `turn` is held for all but the final flush.
    """
    failures: list[str] = []
    with _noting(failures), ExitStack() as flushed, turn or nullcontext():
        opened = pipeline.open(route.source, advance)
        Path(route.target).parent.mkdir(parents=True, exist_ok=True)
        Stream(pipeline, flushed.enter_context(open_output(route.target)), jobs).add(opened)
    return failures


def _tag_to_folder(
    pipeline: Pipeline, routes: list[Route], sizes: list[int | None], jobs: int, advance: Advance
) -> list[str]:
    """Jobs share the small files among them, and then the pieces of each large one."""
    small, rest, failures = list[Route](), list[Route](), list[str]()
    for route, size in zip(routes, sizes, strict=True):
        # Compressed text is several times its size, and Ctrl-C waits for a small file to end.
        is_small = size is not None and size * (4 if is_gzip(route.source) else 1) < _SMALL_FILE
        (small if is_small else rest).append(route)
    work = partial(tag_route, pipeline, jobs=1, advance=advance, turn=Semaphore(jobs))
    with threads(jobs + _FILES_FLUSHING) as pool:
        for first in range(0, len(small), _FILES_AT_ONCE):
            some = small[first : first + _FILES_AT_ONCE]
            for failed in pool.map(work, some):
                failures += failed
    for route in rest:
        failures += tag_route(pipeline, route, jobs, advance)
    return failures


def _tag_to_one(pipeline: Pipeline, routes: list[Route], jobs: int, advance: Advance) -> list[str]:
    target = routes[0].target
    failures: list[str] = []
    format = pipeline.target_format or format_of(target)
    with open_output(target) as write:
        stream = Stream(pipeline, write, jobs)
        for route in routes:
            try:
                opened = pipeline.open(route.source, advance)
                format = format or opened.target_format  # the first input's, for all
                stream.add(opened._replace(target_format=format))
            except InputError as error:
                if target != STANDARD_STREAM:  # a file that lacked an input would look complete
                    raise
                failures.append(str(error))
    return failures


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

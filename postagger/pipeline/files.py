"""Tagging files and folders."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Semaphore

from postagger.basics.errors import InputError
from postagger.basics.files import STANDARD_STREAM, PathLike
from postagger.basics.progress import progress_bar
from postagger.formats import pieces
from postagger.formats.format import Writer
from postagger.formats.output import is_terminal, open_writer
from postagger.formats.paths import Paths, is_gzip, path_list
from postagger.formats.source import Advance
from postagger.pipeline.jobs import Stream, job_count, threads
from postagger.pipeline.plan import Plan, Route, plan, size_of
from postagger.pipeline.steps import Input, Names, Pipeline
from postagger.taggers import Tagger, as_tagger, model_path

_FEW_PIECES = 8  # too few to keep several jobs busy
_SHORT_FILE = 1 / 8  # of a piece: its jobs would only fight for the GIL
_FILES_FLUSHING = 6  # waiting for the disk takes longer than tagging a short file
_FILES_AT_ONCE = 1024  # bounds the work that waits in the pool

# From the first input, the pipeline for an output and its writer.
OpenOutput = Callable[[Input], tuple[Pipeline, AbstractContextManager[Writer]]]


def tag_files(
    paths: Paths,
    output: PathLike = STANDARD_STREAM,
    tagger: Tagger | PathLike | None = None,
    *,
    source_format: str | None = None,
    target_format: str | None = None,
    text: str | None = None,
    keep: Names = (),
    columns: Names | None = None,
    confidence: bool = False,
    encoding: str = "utf-8",
    jobs: int | None = None,
    progress: bool = False,
) -> None:
    """Tag files, folders and .gz files, as `postagger tag` does; "-" is standard input or output.

    tagger: a tagger, or a model's name or file; by default `english`.
    source_format: by default recognised from each file, and otherwise `text`.
    target_format: by default the one that the output's name ends in.
    text, keep: a table's column of prose, and the columns to carry along.
    columns: which of `lemma`, `upos`, `xpos` and `feats` to compute and write.
    jobs: the number of threads; by default one for each core, up to 4. It never changes the output.

    A bad file does not stop the others, unless all go to one file. At the end, one InputError
    has a line for each.
    """
    model = [model_path(tagger)] if isinstance(tagger, str | os.PathLike) else []
    planned = plan(path_list(paths), os.fspath(output), model, target_format)
    pipeline = Pipeline.of(
        as_tagger(tagger),
        source_format=source_format,
        target_format=target_format,
        confidence=confidence,
        encoding=encoding,
        text=text,
        keep=keep,
        columns=columns,
    )
    run(pipeline, planned, jobs, progress=progress)


def run(pipeline: Pipeline, planned: Plan, jobs: int | None, *, progress: bool = False) -> None:
    """Carry out a plan on this machine."""
    routes = planned.routes
    sources = [route.source for route in routes]
    if planned.folder is not None:
        with _progress(sources, progress) as advance:
            report(_tag_to_folder(pipeline, routes, job_count(jobs), advance))
    elif routes:
        target = routes[0].target
        open_output = partial(_open_output, pipeline, target)
        stream_files(pipeline, sources, target, open_output, jobs, progress=progress)


def stream_files(
    pipeline: Pipeline,
    sources: Sequence[str],
    target: str,
    open_output: OpenOutput,
    jobs: int | None,
    *,
    progress: bool = False,
) -> None:
    """Give the tagged pieces of some files to one writer, in order."""
    if jobs is not None:
        job_count(jobs)
    failures: list[str] = []
    # A file that lacked an input would look complete, so only standard output goes on.
    on_fault = (lambda error: failures.append(str(error))) if target == STANDARD_STREAM else None
    stream = None
    with _progress(sources, progress and not is_terminal(target)) as advance, ExitStack() as stack:
        for source in sources:
            try:
                opened = pipeline.open(source, advance)
            except InputError as error:
                if on_fault is None:
                    raise
                on_fault(error)
                continue
            if stream is None:
                fitted, output = open_output(opened)
                fitted = replace(fitted, has_one_input=len(sources) == 1)
                stream = stack.enter_context(
                    Stream(fitted, stack.enter_context(output), jobs, on_fault)
                )
            stream.add(opened, is_short=_is_under(source, _SHORT_FILE))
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
        fitted, output = _open_output(pipeline, route.target, opened)
        with Stream(fitted, flushed.enter_context(output), jobs) as stream:
            stream.add(opened, is_short=jobs == 1 or _is_under(route.source, 1))
    return failures


def _open_output(
    pipeline: Pipeline, target: str, first: Input
) -> tuple[Pipeline, AbstractContextManager[Writer]]:
    format = pipeline.format_for(target, first)
    return pipeline.for_output(format), open_writer(target, format, pipeline.style)


def _tag_to_folder(
    pipeline: Pipeline, routes: list[Route], jobs: int, advance: Advance
) -> list[str]:
    """Jobs share the small files among them, and then the pieces of each large one."""
    small, rest, failures = list[Route](), list[Route](), list[str]()
    for route in routes:  # Ctrl-C waits for a small file to end
        (small if _is_under(route.source, _FEW_PIECES) else rest).append(route)
    work = partial(tag_route, pipeline, jobs=1, advance=advance, turn=Semaphore(jobs))
    with threads(jobs + _FILES_FLUSHING) as pool:
        for first in range(0, len(small), _FILES_AT_ONCE):
            for failed in pool.map(work, small[first : first + _FILES_AT_ONCE]):
                failures += failed
    for route in rest:
        failures += tag_route(pipeline, route, jobs, advance)
    return failures


def _is_under(path: str, piece_count: float) -> bool:
    """By its size; compressed text is several times as long."""
    size = size_of(path)
    return size is not None and size * (4 if is_gzip(path) else 1) < piece_count * pieces.READ_SIZE


def _progress(sources: Sequence[str], shown: bool) -> AbstractContextManager[Advance]:
    sizes = list(map(size_of, sources)) if shown else []
    return progress_bar(
        "Tagging", None if None in sizes else sum(filter(None, sizes)), "B", shown=shown
    )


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

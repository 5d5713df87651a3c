"""Tagging files and folders."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain

from postagger.basics.errors import InputError
from postagger.basics.files import STANDARD_STREAM, PathLike
from postagger.basics.progress import progress_bar
from postagger.formats.format import Writer
from postagger.formats.output import is_terminal, open_writer
from postagger.formats.paths import Paths, path_list
from postagger.formats.source import Advance
from postagger.pipeline.folders import tag_to_folder
from postagger.pipeline.jobs import Stream, job_count
from postagger.pipeline.plan import Plan, plan, size_of
from postagger.pipeline.short_files import groups, read_now, tag_together
from postagger.pipeline.steps import Input, Names, Pipeline
from postagger.taggers import Tagger, as_tagger
from postagger.taggers.loading import files_of

_SHORT_FILE = 1 << 16  # bytes: its jobs would only fight for the GIL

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
    model = files_of(tagger)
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
            report(tag_to_folder(pipeline, routes, job_count(jobs), advance))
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
    goes_on = target == STANDARD_STREAM and len(sources) > 1
    on_fault = (lambda error: failures.append(str(error))) if goes_on else None
    stream = None
    with _progress(sources, progress and not is_terminal(target)) as advance, ExitStack() as stack:
        for run, is_short in groups(sources, _SHORT_FILE):
            inputs = _opened(pipeline, sources[run], advance, on_fault)
            if (first := next(inputs, None)) is None:
                continue
            if stream is None:
                fitted, output = open_output(first)
                fitted = replace(fitted, has_one_input=len(sources) == 1)
                writer = stack.enter_context(output)
                stream = stack.enter_context(Stream(fitted, writer, jobs, on_fault))
            ready = [first]
            if run.stop - run.start > 1:
                ready = tag_together(fitted, list(map(read_now, chain(ready, inputs))))
            for opened in ready:
                stream.add(opened, is_short=is_short)
    report(failures)


def _opened(
    pipeline: Pipeline,
    sources: Sequence[str],
    advance: Advance,
    on_fault: Callable[[InputError], object] | None,
) -> Iterator[Input]:
    for source in sources:
        try:
            yield pipeline.open(source, advance)
        except InputError as error:
            if on_fault is None:
                raise
            on_fault(error)


def report(failures: Iterable[str]) -> None:
    if message := "\n".join(sorted(failures)):
        raise InputError(message)


def _open_output(
    pipeline: Pipeline, target: str, first: Input
) -> tuple[Pipeline, AbstractContextManager[Writer]]:
    format = pipeline.format_for(target, first)
    return pipeline.for_output(format), open_writer(target, format, pipeline.style)


def _progress(sources: Sequence[str], shown: bool) -> AbstractContextManager[Advance]:
    sizes = list(map(size_of, sources)) if shown else []
    return progress_bar(
        "Tagging", None if None in sizes else sum(filter(None, sizes)), "B", shown=shown
    )

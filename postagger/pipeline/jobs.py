"""Threads over the pieces of the inputs, and one output in order.

The threads are made for each call, because a pool that outlives one hangs after a fork. They only
compute: the caller's thread reads and writes, so a signal can always end the wait for a pipe.
"""

import operator
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from threading import Semaphore
from typing import Any, NamedTuple

lazy from joblib import cpu_count  # it knows of a container's quota, and is slow to import

from postagger.basics.errors import InputError
from postagger.basics.files import STANDARD_STREAM
from postagger.formats.format import Parse, Writer
from postagger.pipeline.memory import piece_done
from postagger.pipeline.steps import Input, Pipeline
from postagger.text.position import Position
from postagger.text.text import Text

MOST_DEFAULT_JOBS = 4  # each takes 100 MB for its caches
_MOST_JOBS_A_CORE = 2


def job_count(jobs: int | None) -> int:
    """The checked number of jobs: by default, one for each core that this process may use."""
    if jobs is not None and operator.index(jobs) < 1:
        raise InputError(f"There must be at least 1 job, not {jobs}.")
    if jobs is None:
        return min(_cores(), MOST_DEFAULT_JOBS)
    return jobs if jobs <= _MOST_JOBS_A_CORE else min(jobs, _MOST_JOBS_A_CORE * _cores())


@cache
def _cores() -> int:
    return int(cpu_count())


@contextmanager
def threads(jobs: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its waiting work when the block is left early."""
    pool = ThreadPoolExecutor(jobs, "postagger")
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


class _Progress(NamedTuple):
    position: Position = Position()
    of: Input | None = None  # the input that it is in
    has_failed: bool = False


class Stream:
    """One output, to which inputs are tagged one after another. Use it in a `with` block.

    Of a bad input, exactly the pieces before its first fault are written. Then comes `on_fault`.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        writer: Writer,
        jobs: int | None,
        on_fault: Callable[[InputError], object] | None = None,
    ) -> None:
        """With no `on_fault`, the fault is raised."""
        self._pipeline, self._writer, self._on_fault = pipeline, writer, on_fault
        self._jobs = jobs
        self._pool: ThreadPoolExecutor | None = None
        self._splitting: Any = nullcontext()
        self._unwritten: deque[tuple[Input, Callable[[], Any]]] = deque()
        self._progress: Future[_Progress] = Future()
        self._progress.set_result(_Progress())
        self._failed: Input | None = None

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, kind: type | None, *details: object) -> None:
        try:
            if kind is None or issubclass(kind, InputError):  # an earlier piece's fault comes first
                self.flush()
        finally:
            if self._pool is not None:
                self._pool.shutdown(cancel_futures=True)

    def add(self, opened: Input, *, is_short: bool = False) -> None:
        """Threads would only cost for an input that `is_short`."""
        opened.source.before_waiting = self.flush  # its writer may be waiting for our answer
        is_empty = True
        try:
            for parse in opened.pieces:
                self._add_piece(opened, parse, is_alone=is_short)
                if self._failed is opened:
                    return
                is_empty = False
        except InputError as error:
            self.flush()
            if self._on_fault is None:
                raise
            if self._failed is not opened:
                self._on_fault(error)
            return
        if is_empty:  # a table still gets its header
            self._add_piece(opened, partial(Text.of_documents, []), is_alone=True)

    def flush(self, leaving: int = 0) -> None:
        while len(self._unwritten) > leaving:
            opened, rendered = self._unwritten.popleft()
            try:
                if self._failed is not opened:
                    self._writer.put(rendered())
            except InputError as error:
                self._failed = opened
                if self._on_fault is None:
                    self._unwritten.clear()
                    raise
                self._on_fault(error)
            piece_done()

    def _add_piece(self, opened: Input, parse: Parse, is_alone: bool) -> None:
        before, self._progress = self._progress, Future()
        work = partial(self._render, opened, parse, before, self._progress)
        jobs = 1 if is_alone else job_count(self._jobs)
        if jobs == 1:
            self._unwritten.append((opened, work))
            return self.flush()
        if self._pool is None:
            self._pool = ThreadPoolExecutor(jobs, "postagger")
            # Splitting is under half the work, and each tokenizer must learn the vocabulary for
            # itself while holding the GIL. So two jobs share one.
            self._splitting = Semaphore((jobs + 1) // 2)
        self._unwritten.append((opened, self._pool.submit(work).result))
        self.flush(leaving=jobs + 1)

    def _render(
        self, opened: Input, parse: Parse, before: Future[_Progress], after: Future[_Progress]
    ) -> Any:
        """Sentence numbers and offsets depend on the pieces before, which other jobs may hold."""
        source = opened.source
        try:
            text = self._pipeline.tag(opened, parse, self._splitting)
            position, current, has_failed = before.result()
            if current is opened and has_failed:
                return None
            position = position if current is opened else position.in_next_file()
            file = None if source.path == STANDARD_STREAM else source.given
            text, position = position.place(text, file, self._writer.measures_words)
            after.set_result(_Progress(position, opened))
        finally:
            if not after.done():
                after.set_result(_Progress(before.result().position, opened, has_failed=True))
        try:
            return self._writer.render(text)
        except InputError as error:
            is_placed = str(error).startswith(source.name)
            raise error if is_placed else InputError(f"{source.name}: {error}") from None

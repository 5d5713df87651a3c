"""Threads over the pieces of one input, writing in order.

The threads are made for each call, because a pool that outlives one hangs after a fork.
"""

import operator
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Semaphore

from postagger.basics.errors import InputError
from postagger.corpus.writer import Write
from postagger.formats.source import Piece
from postagger.pipeline.memory import piece_done
from postagger.pipeline.steps import Input, Pipeline, Position

_MOST_JOBS_A_CORE = 2


def job_count(jobs: int | None) -> int:
    """The checked number of jobs: by default, one for each core that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if jobs is not None and operator.index(jobs) < 1:
        raise InputError(f"There must be at least 1 job, not {jobs}.")
    # Each job takes memory for its caches, and so many would gain no speed.
    return min(jobs or cores or 1, _MOST_JOBS_A_CORE * (cores or 1))


@contextmanager
def threads(jobs: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its waiting work when the block is left early."""
    pool = ThreadPoolExecutor(jobs, "postagger")
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


class Stream:
    """One output, to which inputs are tagged one after another."""

    def __init__(self, pipeline: Pipeline, write: Write, jobs: int) -> None:
        self._pipeline, self._write, self._jobs = pipeline, write, jobs
        self._sentences = 0  # written so far
        # Splitting is under half the work, and each tokenizer must learn the vocabulary for itself
        # while holding the GIL. So two jobs share one.
        self._splitting = Semaphore((jobs + 1) // 2)

    def add(self, opened: Input) -> None:
        """Tag an input. After an error, exactly the pieces before the bad one are written."""
        position = Position(self._sentences)
        if self._jobs > 1 and not opened.is_one_piece:
            return self._add_on_threads(opened, position)
        for piece in opened.pieces:
            tagged = self._pipeline.tag(opened, piece, self._splitting)
            output, position = tagged.render(position), position.after(tagged.size)
            self._write_up_to(position, output)

    def _add_on_threads(self, opened: Input, first: Position) -> None:
        """Each job writes its own piece, so an answer never waits for more input to be read."""

        def work(
            piece: Piece, start: Future[Position], end: Future[Position], turn: Future[None]
        ) -> None:
            try:
                tagged = self._pipeline.tag(opened, piece, self._splitting)
                end.set_result(start.result().after(tagged.size))
                output = tagged.render(start.result())
            except BaseException as error:
                if not end.done():
                    end.set_exception(error)
                turn.result()  # an earlier piece's error comes first
                raise
            turn.result()
            self._write_up_to(end.result(), output)

        start: Future[Position] = Future()
        start.set_result(first)
        unwritten: deque[Future[None]] = deque([Future()])
        unwritten[0].set_result(None)
        with threads(self._jobs) as pool:
            try:
                for piece in opened.pieces:
                    end: Future[Position] = Future()
                    unwritten.append(pool.submit(work, piece, start, end, unwritten[-1]))
                    start = end
                    while len(unwritten) > 1 and (
                        unwritten[0].done() or len(unwritten) > self._jobs + 1
                    ):
                        unwritten.popleft().result()
            except InputError:
                unwritten[-1].result()
                raise
            unwritten[-1].result()

    def _write_up_to(self, position: Position, output: bytes) -> None:
        self._write(output)
        self._sentences = position.sentences
        piece_done()

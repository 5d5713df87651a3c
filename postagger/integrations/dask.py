"""The same pipeline on a Dask cluster: over folders, and over bags."""

import asyncio
import logging
import os
import pickle
import threading
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import lru_cache, partial, reduce
from importlib.metadata import version
from itertools import groupby, islice
from operator import add
from pathlib import Path
from typing import Any

from postagger.basics.errors import InputError, needs_extra
from postagger.basics.files import PathLike
from postagger.basics.progress import progress_bar
from postagger.formats.paths import Paths, path_list
from postagger.pipeline.files import report
from postagger.pipeline.jobs import job_count, threads
from postagger.pipeline.memory import reuse_freed_memory
from postagger.pipeline.plan import Plan, Route, plan, size_of
from postagger.pipeline.resume import Outcome, remove_partial_files, tag_unfinished
from postagger.pipeline.steps import Names, Pipeline
from postagger.taggers import Counts, Tagger, as_tagger
from postagger.taggers.loading import files_of
from postagger.text.given import is_words

with needs_extra("dask"):
    import distributed
    from dask.bag.core import Bag
    from dask.delayed import delayed

_CONNECT_SECONDS = 4
_TASK_BYTES, _TASK_FILES = 8 << 20, 500  # small files share a task, which costs a millisecond
_TASKS_PER_THREAD = 4
_ITEMS_AT_ONCE = 2000

_log = logging.getLogger("postagger")
_loading = threading.Lock()


def tag_folder(
    paths: Paths,
    output: PathLike,
    tagger: Tagger | PathLike | None = None,
    *,
    scheduler: str | distributed.Client,
    jobs: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Outcome:
    """`postagger.tag_files`, with its settings, to a folder that the workers see at the same path.

    Files that an earlier run finished are skipped if their input, output, model and settings are
    unchanged. `jobs` is the number of threads for each task: 1 by default.
    """
    model = files_of(tagger)
    folder = os.path.join(output, "")  # noqa: PTH118
    planned = plan(path_list(paths), folder, model, settings.get("target_format"))
    pipeline = Pipeline.of(as_tagger(tagger), **settings)
    return run_on_cluster(pipeline, planned, scheduler, jobs, progress=progress)


def tag_bag(
    bag: Bag, tagger: Tagger | PathLike | None = None, *, columns: Names | None = None
) -> Bag:
    """Tag each item, in order: a string as `tag_text` does, and a list of words as `tag` does.

    columns: which of `lemma`, `upos`, `xpos` and `feats` a string's tokens get; by default all.
    """
    pipeline = Pipeline.of(as_tagger(tagger), columns=columns)
    shipped = delayed(pickle.dumps(pipeline), pure=True, traverse=False)
    tagged: Bag = bag.map_partitions(_tag_partition, shipped)
    return tagged


def count_bag(bag: Bag) -> Counts:
    """The counts of a bag of `(words, tags)`, each partition counted where it lies."""
    counts: Counts = bag.reduction(Counts.of, _sum_counts).compute()
    return counts


def run_on_cluster(
    pipeline: Pipeline,
    planned: Plan,
    scheduler: str | distributed.Client,
    jobs: int | None,
    *,
    progress: bool = False,
) -> Outcome:
    """Carry out a plan on a cluster."""
    if planned.folder is None:
        raise InputError("A cluster writes to a folder. Name one with -o, such as -o tagged/.")
    routes = [route.absolute() for route in planned.routes]
    sizes = {route: size_of(route.source) or 0 for route in routes}
    folder, plugin = str(Path(planned.folder).absolute()), _Shipment(pipeline)
    work = partial(_tag_routes, name=plugin.name, folder=folder, jobs=job_count(jobs or 1))
    tagged, skipped, failures = 0, 0, list[str]()
    with (
        _connected(scheduler) as client,
        _shipped(client, plugin),
        progress_bar("Tagging", sum(sizes.values()), "B", shown=progress) as advance,
    ):
        if not (slots := sum(client.nthreads().values())):
            _log.warning("The cluster has no workers yet. Waiting for one.")
        shares = list(_shares(sizes, max(slots, 1)))
        futures = [client.submit(work, share, pure=False) for share in shares]
        share_of = dict(zip(futures, shares, strict=True))
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                outcome = _outcome(future, share_of[future])
                tagged, skipped = tagged + outcome.tagged, skipped + outcome.skipped
                failures += outcome.failures
                advance(sum(sizes[route] for route in share_of[future]))
        finally:
            for future in futures:
                future.release()
    remove_partial_files(routes)
    _log.info(f"Files tagged: {tagged:,}. Already finished: {skipped:,}.")
    report(failures)
    return Outcome(tagged, skipped)


class _Shipment(distributed.WorkerPlugin):
    """Takes a pipeline to every worker, including those that join or restart later."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.name = f"postagger-{uuid.uuid4().hex}"
        self.pickled = pickle.dumps(pipeline)
        self.version = version("postagger")

    def setup(self, worker: distributed.Worker) -> None:
        reuse_freed_memory(True)

    def teardown(self, worker: distributed.Worker) -> None:
        reuse_freed_memory(False)


@contextmanager
def _connected(scheduler: str | distributed.Client) -> Iterator[distributed.Client]:
    if not isinstance(scheduler, str):
        yield scheduler
        return
    # A Client waits for ever on a port that accepts and stays silent, such as the dashboard's.
    with threads(1) as pool:  # this thread may already run an event loop, as in Jupyter
        if not pool.submit(asyncio.run, _is_scheduler(scheduler)).result():
            raise InputError(
                f"{scheduler}: no Dask scheduler answers there. Check the address, which is like "
                "tcp://HOST:8786, and that `dask scheduler` is running."
            )
    client = distributed.Client(scheduler, set_as_default=False)
    try:
        yield client
    finally:
        client.close()


async def _is_scheduler(address: str) -> bool:
    security = distributed.Security().get_connection_args("client")
    with suppress(OSError, ValueError, TypeError):  # TimeoutError is an OSError
        async with distributed.rpc(address, connection_args=security) as server:
            identity = await asyncio.wait_for(server.identity(), _CONNECT_SECONDS)
            return "workers" in identity
    return False


@contextmanager
def _shipped(client: distributed.Client, plugin: _Shipment) -> Iterator[None]:
    try:
        client.register_plugin(plugin)
    except ModuleNotFoundError as error:
        raise InputError(
            f"The cluster lacks {error.name}. Install postagger on its scheduler and workers."
        ) from error
    try:
        yield
    except CancelledError:
        raise InputError(
            "The scheduler went away or cancelled the work. Run again: finished files are skipped."
        ) from None
    except BaseException:
        client.unregister_worker_plugin(plugin.name)
        raise
    client.unregister_worker_plugin(plugin.name)


def _shares(sizes: dict[Route, int], slots: int) -> Iterator[list[Route]]:
    """The files of each task, largest first so that the workers finish together."""
    enough = min(_TASK_BYTES, sum(sizes.values()) // (_TASKS_PER_THREAD * slots))
    share: list[Route] = []
    size = 0
    for route in sorted(sizes, key=sizes.__getitem__, reverse=True):
        share.append(route)
        size += sizes[route]
        if size >= enough or len(share) == _TASK_FILES:
            yield share
            share, size = [], 0
    if share:
        yield share


def _outcome(future: distributed.Future[Outcome], routes: list[Route]) -> Outcome:
    try:
        return future.result()
    except distributed.KilledWorker:
        cause = "workers kept dying on the task with this file. See their logs, then run again."
        return Outcome(failures=tuple(f"{route.source}: {cause}" for route in routes))


def _tag_routes(routes: list[Route], name: str, folder: str, jobs: int) -> Outcome:
    shipment: Any = distributed.get_worker().plugins[name]
    if shipment.version != version("postagger"):
        raise InputError(
            f"A worker has postagger {version('postagger')}, which may tag otherwise than this "
            f"{shipment.version}. Install the same version everywhere."
        )
    return tag_unfinished(_loaded(shipment.pickled), routes, folder, jobs)


def _tag_partition(items: Iterable[Any], pickled: bytes) -> list[Any]:
    pipeline, tagged = _loaded(pickled), list[Any]()
    for are_words, alike in groupby(items, is_words):
        while some := list(islice(alike, _ITEMS_AT_ONCE)):
            if are_words:
                tagged += pipeline.tagger.tag_sents(some)
            else:
                tagged += pipeline.tagger.annotate(some, columns=pipeline.columns).by_document()
    return tagged


def _sum_counts(shards: Iterable[Counts]) -> Counts:
    return reduce(add, shards, Counts.of([]))


def _loaded(pickled: bytes) -> Pipeline:
    """Each process loads a model once, and keeps its caches of words from task to task."""
    with _loading:
        return _unpickled(pickled)


@lru_cache(maxsize=2)
def _unpickled(pickled: bytes) -> Pipeline:
    pipeline: Pipeline = pickle.loads(pickled)
    return pipeline

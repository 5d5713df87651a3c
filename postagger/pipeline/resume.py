"""Receipts for finished files, so that a rerun skips exactly those that would come out the same."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from postagger.pipeline.folders import tag_to_folder
from postagger.pipeline.plan import Route
from postagger.pipeline.steps import Pipeline

_RECEIPTS = ".postagger"  # hidden, so our readers pass over it
_PARTIAL = f".*.{'[0-9a-f]' * 8}.partial"  # as `atomic_write` names an unfinished file


class Outcome(NamedTuple):
    """What became of some files."""

    tagged: int = 0
    skipped: int = 0
    failures: tuple[str, ...] = ()


def _settings_of(pipeline: Pipeline) -> str:
    """All but the input that the output depends on."""
    return repr((version("postagger"), pipeline.tagger.fingerprint, pipeline))


def tag_unfinished(pipeline: Pipeline, routes: list[Route], folder: str, jobs: int) -> Outcome:
    """Tag those files that have no valid receipt in the output folder."""
    settings, receipts = _settings_of(pipeline), Path(folder, _RECEIPTS)
    unfinished = {}
    for route in routes:
        name = os.fsencode(Path(route.target).relative_to(folder))
        receipt = receipts / hashlib.sha256(name).hexdigest()[:32]
        states = _state(route.source), _state(route.target)
        inputs = settings, route.given, _digest(route.source)
        with suppress(FileNotFoundError):
            if receipt.read_bytes() == repr((inputs, states[1])).encode():
                continue
        unfinished[route] = receipt, inputs, states
    failures = tag_to_folder(pipeline, list(unfinished), jobs, lambda count: None)
    for route, (receipt, inputs, (source, old_target)) in unfinished.items():
        # A failure leaves the target alone; the digest of a changed source is not of what was read.
        if (target := _state(route.target)) != old_target and _state(route.source) == source:
            receipts.mkdir(exist_ok=True)
            # A torn receipt only fails to match, so this need not be atomic.
            receipt.write_bytes(repr((inputs, target)).encode())
    return Outcome(len(unfinished) - len(failures), len(routes) - len(unfinished), tuple(failures))


def remove_partial_files(routes: Iterable[Route]) -> None:
    """Clear away what killed processes were writing."""
    for folder in {Path(route.target).parent for route in routes}:
        for partial in folder.glob(_PARTIAL):
            partial.unlink(missing_ok=True)


def _state(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = Path(path).stat()
        return status.st_size, status.st_mtime_ns
    return None


def _digest(path: str) -> str | None:
    with suppress(OSError), Path(path).open("rb") as file:  # tagging says what is wrong with it
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None

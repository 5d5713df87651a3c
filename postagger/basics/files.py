"""Writing a file so that it is either whole or not there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from postagger.basics.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that takes the name `path` only when the block ends without an error."""
    if Path(path).exists() and not Path(path).is_file():
        with Path(path).open("wb") as device:  # a pipe or /dev/null must not be replaced
            yield device
        return
    target = Path(path).resolve()  # write through a link, not over it
    partial = target.with_name(f".{target.name[:48]}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        if error.filename == str(partial):
            error.filename = os.fspath(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def check_output(output: PathLike, *inputs: PathLike) -> None:
    """Refuse, before any long work, an output file that cannot be made or that is an input."""
    target = Path(output)
    if target.is_dir():
        raise InputError(f"{output}: this is a folder. Name a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"{output}: there is no folder {target.parent}. Make it first.")
    if target.is_file() and any(Path(path).exists() and target.samefile(path) for path in inputs):
        raise InputError(
            f"{output}: this is also an input, and would be lost. Choose another name."
        )

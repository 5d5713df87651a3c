"""Fetching a file whose hash is known."""

import hashlib
from pathlib import Path

lazy import requests

from postagger.basics.errors import InputError
from postagger.basics.files import atomic_write
from postagger.basics.progress import progress_bar

_PATIENCE = 30  # seconds of silence from the server
_MOST_BYTES = 500_000_000  # GitHub holds no file of over 100 MB


def blob_hash(data: bytes | bytearray) -> str:
    """As `git hash-object` gives it."""
    digest = hashlib.sha1(b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()


def download(address: str, digest: str, target: Path, progress: bool) -> None:
    """Unless the target has this hash already. A failure leaves nothing behind."""
    if target.is_file() and blob_hash(target.read_bytes()) == digest:
        return

    data, cause = bytearray(), "the file does not have the expected hash"
    try:
        with (
            requests.get(address, stream=True, timeout=_PATIENCE) as response,
            progress_bar(target.name, None, "B", shown=progress) as advance,
        ):
            response.raise_for_status()
            for piece in response.iter_content(1 << 16):
                data += piece
                advance(len(piece))
                if len(data) > _MOST_BYTES:
                    break
    except requests.HTTPError:
        cause = f"the server answered {response.status_code}"
    except requests.exceptions.ChunkedEncodingError:
        cause = "the transfer was cut off"
    except requests.RequestException as error:
        cause = f"it cannot be reached ({type(error).__name__})"
    if blob_hash(data) != digest:
        raise InputError(
            f"{address}: {cause}, so nothing was saved. Try again, or download it yourself and "
            f"save it as {target}"
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(target) as file:
        file.write(data)

"""The one model file: data only, versioned and checksummed. docs/model-files.md has the layout."""

import hashlib
import json
import math
import struct
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from postagger.basics.errors import ModelError
from postagger.basics.files import EVERYONE, PathLike, Readers, atomic_write, readers_of

Array = NDArray[Any]
FORMAT_VERSION = 2
_MAGIC = b"postagger model\n"
# How a model of this or any later format starts. The version's zero byte tells it from a text.
MODEL_STARTS = tuple(_MAGIC + bytes([version, 0]) for version in range(1, 256))
_PREAMBLE = struct.Struct("<16sQ32s")  # magic, format version, SHA-256 of all that follows
_HEADER_SIZE = struct.Struct("<Q")
_ALIGNMENT = 64
_DTYPES = {"|b1", "|i1", "|u1", "<i2", "<i4", "<u4", "<i8", "<f4", "<f8"}


@dataclass(frozen=True)
class ModelFile:
    """A model as data: its kind, fields that JSON can hold, and named numeric arrays.

    Its parts are the models that travel with it, such as a tagger's tokenizer.
    """

    kind: str
    fields: Mapping[str, Any]
    arrays: Mapping[str, Array]
    source: str = "model"  # for messages
    parts: Mapping[str, ModelFile] = field(default_factory=dict)
    version: int = FORMAT_VERSION  # one that is saved again keeps its format
    readers: Readers = EVERYONE  # of the files that it came from: it holds their words

    def with_part(self, name: str, part: ModelFile) -> ModelFile:
        return replace(self, parts={**self.parts, name: part}, version=FORMAT_VERSION)

    def to_bytes(self) -> bytes:
        """The same model always gives the same bytes."""
        arrays: list[Array] = []
        header = json.dumps(self._header(arrays), sort_keys=True, separators=(",", ":")).encode()
        body = bytearray(_HEADER_SIZE.pack(len(header)) + header)
        for array in arrays:
            body += bytes(-(_PREAMBLE.size + len(body)) % _ALIGNMENT) + array.tobytes()
        return _PREAMBLE.pack(_MAGIC, self.version, hashlib.sha256(body).digest()) + body

    def _header(self, stored: list[Array]) -> dict[str, Any]:
        """Describe the model, and append its arrays and then its parts' to `stored`."""
        arrays = sorted(self.arrays.items())
        stored += [array for _, array in arrays]
        layout = [[name, array.dtype.str, array.shape] for name, array in arrays]
        header: dict[str, Any] = {"kind": self.kind, "fields": self.fields, "arrays": layout}
        if self.parts:
            header["parts"] = {
                name: self.parts[name]._header(stored) for name in sorted(self.parts)
            }
        return header

    def save(self, path: PathLike, readers: Readers = EVERYONE) -> None:
        with atomic_write(path, self.readers | readers) as file:
            file.write(self.to_bytes())

    @classmethod
    def read(cls, path: PathLike) -> ModelFile:
        with Path(path).open("rb") as file:
            data = file.read(len(_MAGIC))
            if data == _MAGIC:  # a huge file of another kind is refused unread
                data += file.read()
        return replace(cls.from_bytes(data, str(path)), readers=readers_of([Path(path)]))

    @classmethod
    def from_bytes(cls, data: bytes, source: str = "model") -> ModelFile:
        if not data.startswith(_MAGIC):
            raise ModelError(f"{source}: not a postagger model. `postagger train` makes one.")
        with _blamed_on(source):
            _, version, checksum = _PREAMBLE.unpack_from(data)
            if version > FORMAT_VERSION:
                raise ModelError(
                    f"{source}: the model has format {version}, and this postagger reads up to "
                    f"format {FORMAT_VERSION}. Upgrade postagger."
                )
            if (
                version < 1
                or hashlib.sha256(memoryview(data)[_PREAMBLE.size :]).digest() != checksum
            ):
                raise ValueError("its checksum is wrong, so it was cut short or altered")
            (header_size,) = _HEADER_SIZE.unpack_from(data, _PREAMBLE.size)
            place = _PREAMBLE.size + _HEADER_SIZE.size + header_size

            def next_array(name: str, dtype: str, shape: list[int]) -> Array:
                nonlocal place
                if dtype not in _DTYPES or min(shape, default=0) < 0:
                    raise ValueError(f"array {name} has type {dtype} and shape {shape}")
                place += -place % _ALIGNMENT
                stored = np.frombuffer(data, dtype, math.prod(shape), place)
                place += stored.nbytes
                return stored.reshape(shape).copy()  # kernels take writable arrays

            def next_model(header: Mapping[str, Any]) -> ModelFile:
                arrays = {layout[0]: next_array(*layout) for layout in header["arrays"]}
                parts = {name: next_model(part) for name, part in header.get("parts", {}).items()}
                kind, fields = str(header["kind"]), dict(header["fields"])
                return cls(kind, fields, arrays, source, parts, version)

            return next_model(json.loads(data[place - header_size : place]))

    def require_kind(self, *kinds: str, wanted: str) -> None:
        """Refuse a model of another kind; `wanted` reads like "a tagger"."""
        if self.kind not in kinds:
            raise ModelError(
                f"{self.source}: this is a {self.kind!r} model, but {wanted} is needed."
            )

    def array(
        self, name: str, dtype: DTypeLike, *shape: int | None, below: int | None = None
    ) -> Array:
        """An array checked for type, shape (None is any size), NaN, and ids in [0, below)."""
        with self.checking():
            array = self.arrays[name]
            sizes_fit = array.ndim == len(shape) and all(
                wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
            )
            if array.dtype != dtype or not sizes_fit:
                raise ValueError(f"array {name} does not fit the others")
            if array.dtype.kind == "f" and not np.isfinite(array).all():
                raise ValueError(f"array {name} is not finite")
            if below is not None and array.size and not 0 <= array.min() <= array.max() < below:
                raise ValueError(f"array {name} points outside the model")
            return array

    def counts(self, name: str, size: int) -> Array:
        """A checked array of one or more positive counts."""
        counts = self.array(name, np.int64, size, below=1 << 48)
        with self.checking():
            if not (size and counts.all()):
                raise ValueError(f"array {name} counts nothing")
        return counts

    def checking(self) -> AbstractContextManager[None]:
        """A block that builds a model from this file: a fault in its content is a ModelError."""
        return _blamed_on(self.source)


@contextmanager
def _blamed_on(source: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
        struct.error,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise ModelError(
            f"{source}: the model is damaged: {cause}. Copy or train it again."
        ) from error

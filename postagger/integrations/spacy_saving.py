"""How spaCy saves and loads the parts of a pipeline that hold a tagger."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from postagger.basics.files import PathLike
from postagger.taggers import Tagger, load

_MODEL_FILE = "model"


class SavedTagger:
    """It saves the model itself, not its path.

    The model is opened late: `spacy.load` makes each part first, and reads its files afterwards.
    """

    def __init__(self, model: str) -> None:
        self._model = model
        self._tagger: Tagger | None = None

    @property
    def tagger(self) -> Tagger:
        if self._tagger is None:
            self.use(self._open())
        assert self._tagger is not None
        return self._tagger

    def use(self, tagger: Tagger) -> Self:
        self._tagger = tagger
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.tagger.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self.use(Tagger.from_bytes(data))

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.tagger.save(Path(path) / _MODEL_FILE)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        return self.use(load(Path(path) / _MODEL_FILE))

    def _open(self) -> Tagger:
        return load(self._model)

"""Opening a tagger by a bundled model's name, or by a file."""

from pathlib import Path

from postagger.basics.errors import ModelError
from postagger.basics.files import PathLike
from postagger.basics.modelfile import ModelFile
from postagger.taggers.tagger import Tagger

BUNDLED = ("english", "english-hmm", "english-simple")


def model_path(model: PathLike) -> Path:
    """The file of a bundled model's name, or else the path itself, if it exists."""
    if model in BUNDLED:
        return Path(__file__).parent.parent / "models" / f"{model}.model"
    if not Path(model).exists():
        raise ModelError(
            f"{model}: there is no such model file. The bundled models are {', '.join(BUNDLED)}."
        )
    return Path(model)


def files_of(model: Tagger | PathLike | None) -> list[Path]:
    """What `as_tagger` would read, which no output may replace."""
    return [] if isinstance(model, Tagger | None) else [model_path(model)]


def load(model: PathLike = "english", tagset: str | None = None) -> Tagger:
    """Open a bundled model by name, or a model file. It answers in UPOS by default, if it can."""
    return Tagger(ModelFile.read(model_path(model)), tagset)


def as_tagger(model: Tagger | PathLike | None) -> Tagger:
    """A tagger, a model's name or file, or None for the default."""
    return model if isinstance(model, Tagger) else load(model or "english")

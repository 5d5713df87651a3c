"""Drawing a plot into a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

lazy import matplotlib.style
lazy from matplotlib.figure import Figure

from postagger.basics.errors import InputError, needs_extra
from postagger.basics.files import Output, PathLike, atomic_write, check_output

_FORMATS = ("png", "svg", "pdf")
_STYLE = {
    "text.parse_math": False,  # a user's label may hold $
    "date.converter": "concise",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def check_plot(path: PathLike, *inputs: PathLike | None, extra: str = "report") -> Output:
    """Refuse, before any long work, a plot that could not be drawn. `extra` brings matplotlib."""
    if Path(path).suffix[1:].lower() not in _FORMATS:
        raise InputError(f"{path}: a plot's name must end in .png, .svg or .pdf.")
    with needs_extra(extra):
        import_module("matplotlib")
    return check_output(path, *inputs)


@contextmanager
def plot_file(path: PathLike, width: float, height: float) -> Iterator[Figure]:
    """A figure of this size in inches, saved when the block ends."""
    check_plot(path)

    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure((width, height), layout="constrained")
        yield figure
        with atomic_write(path) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower())

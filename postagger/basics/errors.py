"""Errors whose message gives the place, the cause and the way out, in one line."""

from collections.abc import Iterator
from contextlib import contextmanager

from postagger.basics.terminal import harmless


class PostaggerError(Exception):
    """A fault that the user can mend. The command line prints it without a traceback."""

    def __str__(self) -> str:
        return harmless(super().__str__())


class InputError(PostaggerError, ValueError):
    """A text, corpus, table, option or argument that cannot be used."""


class ModelError(PostaggerError, ValueError):
    """A model file that is damaged, too new, or of the wrong kind."""


class MissingExtraError(PostaggerError, ImportError):
    """An optional dependency is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency, so that its absence says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, which is not installed. "
            f"In postagger's folder, run: pip install '.[{extra}]'"
        ) from error

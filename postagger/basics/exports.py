"""A package's public names, imported on first use."""

import sys
from importlib import import_module


class LazyExports:
    """Its two methods serve as a package's `__getattr__` and `__dir__`."""

    def __init__(self, package: str, homes: dict[str, str]) -> None:
        """`homes` has the module of each name, inside the package."""
        self._package, self._homes = package, homes

    def find(self, name: str) -> object:
        if name not in self._homes:
            raise AttributeError(f"module {self._package!r} has no attribute {name!r}")
        value = getattr(import_module(f"{self._package}.{self._homes[name]}"), name)
        setattr(sys.modules[self._package], name, value)
        return value

    def names(self) -> list[str]:
        return sorted({*vars(sys.modules[self._package]), *self._homes})

"""What tags and features mean, in plain words."""

import difflib
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from postagger.basics.errors import InputError
from postagger.text import tagsets

_NO_FEATURES = "no features, or no tag"


def explain(name: str) -> str:
    """The meaning of a UPOS, Penn or universal tag, or of features such as "Tense=Past".

    It also takes a feature's name alone, and several with bars between them, in any letter case.
    """
    if not isinstance(name, str):
        raise TypeError(f"explain takes a tag or features as a string, not {name!r}.")
    parts = [part.strip() for part in name.split("|")]
    if len(parts) == 1:
        return _meaning(parts[0])
    return "; ".join(f"{part}: {_meaning(part)}" for part in parts)


def names() -> dict[str, list[str]]:
    """Everything that `explain` knows, by kind."""
    glossary = _glossary()
    features = [f"{name}={x}" for name, values in glossary["features"].items() for x in values]
    listed = {kind: list(glossary[kind]) for kind in ("upos", "penn", "universal")}
    return listed | {"features": [name.removesuffix("=_") for name in features]}


@cache
def _glossary() -> dict[str, Any]:
    return tomllib.loads(files("postagger.text").joinpath("glossary.toml").read_text("utf-8"))


@cache
def _meanings() -> dict[str, str]:
    """By name in capitals. A tag comes before a feature that is spelt alike."""
    glossary, meanings = _glossary(), {tagsets.UNTAGGED: _NO_FEATURES}
    for feature, values in glossary["features"].items():
        meanings |= {f"{feature}={x}".removesuffix("=_"): text for x, text in values.items()}
    meanings |= glossary["universal"] | glossary["penn"] | glossary["upos"]
    return {name.upper(): meaning for name, meaning in meanings.items()}


def _meaning(name: str) -> str:
    feature, equals, values = name.partition("=")
    feature, _, layer = feature.removesuffix("]").partition("[")
    keys = [f"{feature}{equals}{value}".upper() for value in values.split(",")] if equals else []
    try:
        meaning = ", or ".join(_meanings()[key] for key in keys or [feature.upper()])
        return f"{meaning}, {_glossary()['layers'][layer.lower()]}" if layer else meaning
    except KeyError:
        known = {each.upper(): each for some in names().values() for each in some}
        close = [known[x] for x in difflib.get_close_matches(name[:40].upper(), known)]
        hint = f"Did you mean {' or '.join(close)}? " if close else ""
        raise InputError(
            f"{name[:40]!r} is no UPOS tag, Penn tag or feature that is known here. {hint}"
            "`postagger explain` lists them; a treebank's own are in its documentation."
        ) from None

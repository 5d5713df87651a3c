"""Emissions as the fields and arrays of a model file."""

from typing import Any

from postagger.basics.modelfile import ModelFile
from postagger.hmm.emissions.base import Emissions
from postagger.hmm.emissions.categorical import Categorical
from postagger.hmm.emissions.gaussian import GaussianMixture
from postagger.hmm.emissions.poisson import Poisson
from postagger.hmm.emissions.product import Product, parts_of
from postagger.kernels.arrays import Array

_FAMILIES = {family.kind: family for family in (Categorical, GaussianMixture, Poisson)}


def to_data(emissions: Emissions) -> tuple[dict[str, Any], dict[str, Array]]:
    parts = parts_of(emissions)
    fields = {"emissions": [part.kind for part in parts], "product": isinstance(emissions, Product)}
    return fields, {
        f"emissions.{number}.{name}": array
        for number, part in enumerate(parts)
        for name, array in part.arguments().items()
    }


def from_file(file: ModelFile) -> Emissions:
    parts: list[Emissions] = []
    for number, kind in enumerate(file.fields["emissions"]):
        prefix = f"emissions.{number}."
        own = {name: array for name, array in file.arrays.items() if name.startswith(prefix)}
        arguments: dict[str, Any] = {name.removeprefix(prefix): own[name] for name in own}
        parts.append(_FAMILIES[kind](**arguments))
    return Product(parts) if file.fields["product"] else parts[0]

"""Emissions as the fields and arrays of a model file."""

from dataclasses import fields
from typing import Any

from postagger.basics.errors import InputError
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
    arrays = {}
    for number, part in enumerate(parts):
        if part.kind not in _FAMILIES:
            raise InputError(f"A model file cannot hold emissions of type {type(part).__name__}.")
        for field in fields(_FAMILIES[part.kind]):  # they are its constructor's arguments
            if (array := getattr(part, field.name)) is not None:
                arrays[f"emissions.{number}.{field.name}"] = array
    kinds = [part.kind for part in parts]
    return {"emissions": kinds, "product": isinstance(emissions, Product)}, arrays


def from_file(file: ModelFile) -> Emissions:
    parts: list[Emissions] = []
    for number, kind in enumerate(file.fields["emissions"]):
        prefix = f"emissions.{number}."
        own = {name: array for name, array in file.arrays.items() if name.startswith(prefix)}
        arguments: dict[str, Any] = {name.removeprefix(prefix): own[name] for name in own}
        parts.append(_FAMILIES[kind](**arguments))
    return Product(parts) if file.fields["product"] else parts[0]

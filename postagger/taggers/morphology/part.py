"""The part of a tagger's file that holds its lemmas and features."""

from typing import NamedTuple

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.kernels.arrays import Array, Indices
from postagger.taggers.morphology.dictionary import NO_FEATURES, NOT_GIVEN, Dictionary
from postagger.taggers.morphology.neighbours import Neighbours

PART = "morphology"
_MORE = "more_"


class Morphology(NamedTuple):
    dictionary: Dictionary
    more_lemmas: Dictionary | None  # they only make the guesses that lead to them likelier
    dotless: bool  # whether the small letter of I is ı
    attribute_keys: Indices  # of the rows of the network's attributes, and of the runs' weights
    run_weights: Array
    neighbours: Neighbours | None  # if the tagger has no network

    @classmethod
    def read(cls, tagger: ModelFile, labels: int) -> Morphology:
        part = tagger.parts[PART]
        attribute_keys = part.array("attribute_keys", np.int64, None)
        run_weights = part.array("run_weights", np.int8, None)
        places = len(run_weights) - len(attribute_keys)
        if places < 1 or places.bit_count() != 1:
            raise ValueError("its weights for runs of letters do not fit its attributes")
        neighbours, vectors = None, tagger.arrays.get("attributes", ())
        if "neighbour_keys" in part.arrays:
            keys = part.array("neighbour_keys", np.int64, None)
            neighbours = Neighbours(keys, part.array("neighbour_weights", np.float32, len(keys)))
        elif tagger.kind != "crf" or len(vectors) != len(attribute_keys):
            raise ValueError("its network does not fit its features")
        more = Dictionary.read(part, labels, _MORE) if f"{_MORE}labels" in part.arrays else None
        dictionary, dotless = Dictionary.read(part, labels), bool(part.fields["dotless"])
        return cls(dictionary, more, dotless, attribute_keys, run_weights, neighbours)

    def as_part(self) -> ModelFile:
        arrays = self.dictionary.arrays()
        arrays |= {"attribute_keys": self.attribute_keys, "run_weights": self.run_weights}
        if self.more_lemmas is not None and len(self.more_lemmas.labels):
            arrays |= self.more_lemmas.arrays(_MORE)
        if self.neighbours is not None:
            arrays["neighbour_keys"], arrays["neighbour_weights"] = self.neighbours
        return ModelFile(PART, {"dotless": self.dotless}, arrays)

    @property
    def columns(self) -> tuple[str, ...]:
        has_features = set(self.dictionary.feats.names()) - {NOT_GIVEN, NO_FEATURES}
        given = {"lemma": self.dictionary.has_lemma.any(), "feats": has_features}
        return tuple(name for name in given if given[name])

"""The simple, HMM and CRF taggers, and their trainers."""

# Names load on first use: --help reads the table of kinds, and tagging needs no trainer.
from typing import TYPE_CHECKING

from postagger.basics.exports import LazyExports

if TYPE_CHECKING:
    from postagger.decoding.decoder import Decoded as Decoded
    from postagger.taggers.counts import Counts as Counts
    from postagger.taggers.description import describe as describe
    from postagger.taggers.loading import BUNDLED as BUNDLED
    from postagger.taggers.loading import as_tagger as as_tagger
    from postagger.taggers.loading import load as load
    from postagger.taggers.loading import model_path as model_path
    from postagger.taggers.tagger import Tagger as Tagger
    from postagger.taggers.training import train as train

_HOMES = {
    **dict.fromkeys(["BUNDLED", "as_tagger", "load", "model_path"], "loading"),
    **dict.fromkeys(["Decoded", "Tagger"], "tagger"),
    "Counts": "counts",
    "describe": "description",
    "train": "training",
}
__all__ = list(_HOMES)
_exports = LazyExports(__name__, _HOMES)
__getattr__, __dir__ = _exports.find, _exports.names

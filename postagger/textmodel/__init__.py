"""An HMM over the words of a text, which generates and continues text in its style."""

from postagger.textmodel.fitting import fit, fit_file
from postagger.textmodel.model import TextModel, describe

__all__ = ["TextModel", "describe", "fit", "fit_file"]

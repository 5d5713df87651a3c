"""A transformer's encoder in 8 bits, which is twice as fast on a processor."""

import tempfile

import ctranslate2
import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer


class Encoder:
    """CTranslate2 scales each subword apart. Torch's dynamic quantisation does not, and lost half
    a point on the dev file.
    """

    def __init__(self, model: str) -> None:
        self.subwords = AutoTokenizer.from_pretrained(model, add_prefix_space=True)
        with tempfile.TemporaryDirectory() as scratch:
            AutoModel.from_pretrained(model).save_pretrained(scratch)
            self.subwords.save_pretrained(scratch)
            converter = ctranslate2.converters.TransformersConverter(scratch)
            converted = converter.convert(f"{scratch}/8")
            # A process for each core is faster than threads.
            self._encoder = ctranslate2.Encoder(converted, compute_type="int8", intra_threads=1)

    def states(self, ids: list[list[int]]) -> torch.Tensor:
        """The last layer, as (sentences, subwords, units)."""
        return torch.tensor(np.asarray(self._encoder.forward_batch(ids).last_hidden_state))

"""Label sentences with the teacher, a shard at a time. A rerun skips the shards that are done."""

from pathlib import Path

import click
import numpy as np
import torch
from teacher import Words, batches_by_length, word_logits
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from postagger.basics.arrays import starts_of, take_rows
from postagger.basics.files import atomic_write

SHARD_SENTENCES, TOP_LABELS = 2000, 4


class Rescaled(torch.nn.Module):
    """A linear layer whose outlying inputs are shrunk, and their weights grown, before rounding.

    Without this a few huge activations take the whole 8-bit range (Xiao et al.'s SmoothQuant).
    """

    def __init__(self, linear: torch.nn.Linear, input_peaks: torch.Tensor) -> None:
        super().__init__()
        self.shrink = (linear.weight.abs().amax(0) / input_peaks.clamp(min=1e-2)).sqrt()
        linear.weight /= self.shrink
        self.linear = linear

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.linear(inputs * self.shrink)


def in_eight_bits(
    model: PreTrainedModel, subwords: PreTrainedTokenizerBase, sample: list[Words]
) -> None:
    """Make the encoder twice as fast on a processor."""
    encoder, peaks = model.base_model.encoder, {}
    linears = {name: m for name, m in encoder.named_modules() if isinstance(m, torch.nn.Linear)}
    hooks = [
        linear.register_forward_pre_hook(
            lambda layer, inputs: peaks.update({layer: inputs[0].abs().amax((0, 1))})
        )
        for linear in linears.values()
    ]
    word_logits(model, subwords, sample)
    for hook, (name, linear) in zip(hooks, linears.items(), strict=True):
        hook.remove()
        encoder.set_submodule(name, Rescaled(linear, peaks[linear]))
    by_channel = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    torch.ao.quantization.quantize_dynamic(encoder, by_channel, inplace=True)


@click.command(help=__doc__)
@click.argument("teacher")
@click.argument("queue", type=click.Path(exists=True, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--shards", type=int, help="Stop after this many shards. [default: all]")
@click.option("--part", nargs=2, default=(0, 1), help="I N: do shards I, I + N, ... of them.")
def main(
    teacher: str, queue: Path, output: Path, shards: int | None, part: tuple[int, int]
) -> None:
    torch.set_num_threads(1)  # a process for each core is faster than threads
    torch.set_grad_enabled(False)
    lines = [line.split("\t")[1] for line in queue.read_text("utf-8").rstrip("\n").split("\n")]
    subwords = AutoTokenizer.from_pretrained(teacher)
    model = AutoModelForTokenClassification.from_pretrained(teacher).eval()
    in_eight_bits(model, subwords, [line.split(" ") for line in lines[:40]])
    tags = [model.config.id2label[label] for label in range(model.config.num_labels)]
    output.mkdir(parents=True, exist_ok=True)

    for first in range(0, len(lines), SHARD_SENTENCES)[part[0] : shards : part[1]]:
        path = output / f"{first // SHARD_SENTENCES:04}.npz"
        if path.exists():
            continue
        shard = lines[first : first + SHARD_SENTENCES]
        sentences = [line.split(" ") for line in shard]
        starts = starts_of(list(map(len, sentences)))
        labels = np.empty((starts[-1], TOP_LABELS), np.uint8)
        shares = np.empty((starts[-1], TOP_LABELS), np.float16)
        for batch in batches_by_length(sentences, 500):
            logits = word_logits(model, subwords, [sentences[number] for number in batch])
            top = logits.softmax(1).topk(TOP_LABELS)
            words, _ = take_rows(starts, np.array(batch))
            labels[words], shares[words] = top.indices, top.values
        with atomic_write(path) as file:
            text = np.frombuffer("\n".join(shard).encode(), np.uint8)
            np.savez(file, text=text, labels=labels, shares=shares, tags=tags)
        print(f"{path}: {starts[-1]:,} words", flush=True)


if __name__ == "__main__":
    main()

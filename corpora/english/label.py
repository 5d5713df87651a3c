"""Label sentences with the teacher, a shard at a time. A rerun skips the shards that are done."""

import tempfile
from pathlib import Path

import click
import ctranslate2
import numpy as np
import torch
from teacher import Words, batches_by_length, first_subwords
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer

from postagger.basics.files import atomic_write
from postagger.kernels.arrays import starts_of, take_rows

SHARD_SENTENCES, TOP_LABELS = 2000, 4


class Teacher:
    """The teacher with its encoder in 8 bits, which is twice as fast on a processor.

    CTranslate2 scales each subword apart. Torch's dynamic quantisation does not, and lost half a
    point on the dev file.
    """

    def __init__(self, folder: str) -> None:
        model = AutoModelForTokenClassification.from_pretrained(folder)
        self.tags = [model.config.id2label[label] for label in range(model.config.num_labels)]
        self._classifier = model.classifier.requires_grad_(False)
        self._subwords = AutoTokenizer.from_pretrained(folder)
        with tempfile.TemporaryDirectory() as scratch:
            AutoModel.from_pretrained(folder).save_pretrained(scratch)
            self._subwords.save_pretrained(scratch)
            converted = ctranslate2.converters.TransformersConverter(scratch).convert(
                f"{scratch}/8"
            )
            # A process for each core is faster than threads.
            self._encoder = ctranslate2.Encoder(converted, compute_type="int8", intra_threads=1)

    def probabilities(self, sentences: list[Words]) -> torch.Tensor:
        encoded = self._subwords(sentences, is_split_into_words=True)
        states = np.asarray(self._encoder.forward_batch(encoded.input_ids).last_hidden_state)
        return self._classifier(torch.tensor(states[first_subwords(encoded, sentences)])).softmax(1)


@click.command(help=__doc__)
@click.argument("teacher")
@click.argument("queue", type=click.Path(exists=True, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--shards", type=int, help="Stop after this many shards. [default: all]")
@click.option("--part", nargs=2, default=(0, 1), help="I N: do shards I, I + N, ... of them.")
def main(
    teacher: str, queue: Path, output: Path, shards: int | None, part: tuple[int, int]
) -> None:
    torch.set_num_threads(1)
    lines = [line.split("\t")[1] for line in queue.read_text("utf-8").rstrip("\n").split("\n")]
    model = Teacher(teacher)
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
        for batch in batches_by_length(sentences, 400):
            top = model.probabilities([sentences[number] for number in batch]).topk(TOP_LABELS)
            words, _ = take_rows(starts, np.array(batch))
            labels[words], shares[words] = top.indices, top.values
        with atomic_write(path) as file:
            text = np.frombuffer("\n".join(shard).encode(), np.uint8)
            np.savez(file, text=text, labels=labels, shares=shares, tags=model.tags)
        print(f"{path}: {starts[-1]:,} words", flush=True)


if __name__ == "__main__":
    main()

"""Label sentences with the teacher, a shard at a time. A rerun skips the shards that are done."""

from pathlib import Path

import click
import numpy as np
import torch
from encoder import Encoder
from marks import mark_of, unmarked
from queues import read_queue
from teacher import Words, batches_by_length, first_subwords, output_columns
from transformers import AutoModelForTokenClassification

from postagger.basics.files import atomic_write
from postagger.kernels.arrays import starts_of, take_rows

SHARD_SENTENCES = 2000
KEPT = {"tag": 4, "feats": 3, "lemma": 1}  # how many of each output's likeliest classes
# Added to the scores of a marked word's tags. Finite, since a rewording can make a mark wrong.
MARK_WEIGHT = 9.0


class Teacher:
    def __init__(self, folder: str) -> None:
        model = AutoModelForTokenClassification.from_pretrained(folder)
        self.classes = [model.config.id2label[label] for label in range(model.config.num_labels)]
        self._classifier = model.classifier.requires_grad_(False)
        self._encoder = Encoder(folder)

    def logits(self, marked: list[Words]) -> torch.Tensor:
        sentences = [list(map(unmarked, words)) for words in marked]
        encoded = self._encoder.subwords(sentences, is_split_into_words=True)
        states = self._encoder.states(encoded.input_ids)
        logits = self._classifier(states[first_subwords(encoded, sentences)])
        for row, word in enumerate(word for words in marked for word in words):
            if upos := mark_of(word):
                agreeing = np.char.startswith(self.classes, f"tag:{upos}|")
                logits[row, agreeing] += MARK_WEIGHT
        return logits

    def label(self, sentences: list[Words]) -> dict[str, np.ndarray]:
        """For each output: its classes' names, and each word's likeliest with their shares."""
        starts = starts_of(list(map(len, sentences)))
        logits = torch.empty(starts[-1], len(self.classes))
        for batch in batches_by_length(sentences, 500):
            words, _ = take_rows(starts, np.array(batch))
            logits[words] = self.logits([sentences[number] for number in batch])
        arrays = {}
        for output, columns in output_columns(self.classes).items():
            top = logits[:, columns].softmax(1).topk(KEPT[output])
            names = [name.partition(":")[2] for name in self.classes[columns]]
            arrays[f"{output}_names"] = np.array(names)
            arrays[f"{output}_ids"] = top.indices.numpy().astype(np.int16)
            arrays[f"{output}_shares"] = top.values.numpy().astype(np.float16)
        return arrays


def label_shard(teacher: Teacher, rows: list[list[str]]) -> dict[str, np.ndarray]:
    """A command is read after "Please", without which the teacher often takes it for a noun."""
    sentences, own_words = [], []
    for _, kind, line in rows:
        words = line.split(" ")
        polite = kind == "command"
        sentences.append(["Please", words[0].lower(), *words[1:]] if polite else words)
        own_words += [False] * polite + [True] * len(words)
    arrays = {
        name: array if name.endswith("names") else array[own_words]
        for name, array in teacher.label(sentences).items()
    }
    text = "\n".join(unmarked(line) for _, _, line in rows)
    return arrays | {"text": np.frombuffer(text.encode(), np.uint8)}


@click.command(help=__doc__)
@click.argument("teacher")
@click.argument("queue", type=click.Path(exists=True, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--part", nargs=2, default=(0, 1), help="I N: do shards I, I + N, ... of them.")
def main(teacher: str, queue: Path, output: Path, part: tuple[int, int]) -> None:
    torch.set_num_threads(1)
    lines = read_queue(queue)
    model = Teacher(teacher)
    output.mkdir(parents=True, exist_ok=True)

    for first in range(0, len(lines), SHARD_SENTENCES)[part[0] :: part[1]]:
        path = output / f"{first // SHARD_SENTENCES:04}.npz"
        if path.exists():
            continue
        arrays = label_shard(model, lines[first : first + SHARD_SENTENCES])
        with atomic_write(path) as file:
            np.savez(file, **arrays)
        print(f"{path}: {len(arrays['tag_ids']):,} words", flush=True)


if __name__ == "__main__":
    main()

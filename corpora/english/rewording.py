"""Queue sentences for the teacher, or new ones in which a transformer has swapped some words.

SOURCE is a corpus, or a folder of marked text.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import click
import torch
from encoder import Encoder
from marks import lines_of, mark_of, marked_words, unmarked
from queues import Gate, write_queue
from teacher import HAS_BFLOAT16, PRETRAINED, batches_by_length
from transformers import AutoModelForMaskedLM

import postagger

# The shares of words that are swapped. Short words hold the grammar; marked ones are the lesson.
LONG_SHARE, SHORT_SHARE, MARKED_SHARE, ADDED_SHARE = 0.6, 0.12, 0.3, 0.02
LONGEST_SHORT = 3
TEMPERATURE = 1.3  # above 1, rarer words are drawn
DRAWS = 3  # sentences from each reading: a draw costs far less


def gaps_in(words: list[str]) -> list[tuple[str, bool]]:
    """Each word, and whether to swap it. No two gaps touch, since each is filled apart."""
    gapped: list[tuple[str, bool]] = []
    for word in words:
        is_free = not (gapped and gapped[-1][1])
        share = LONG_SHARE if len(word) > LONGEST_SHORT else SHORT_SHARE
        share = MARKED_SHARE if mark_of(word) else share
        if is_free and gapped and random.random() < ADDED_SHARE:
            gapped += [("", True), (word, False)]
        else:
            gapped.append((word, is_free and unmarked(word).isalpha() and random.random() < share))
    return gapped


def cased_like(old: str, new: str) -> str:
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new[0].upper() + new[1:] if old.istitle() and old != "I" else new


class Reworder:
    def __init__(self) -> None:
        self._encoder = Encoder(PRETRAINED)
        subwords = self._encoder.subwords
        texts = subwords.batch_decode([[number] for number in range(len(subwords))])
        whole = [number for number, text in enumerate(texts) if re.fullmatch(" [A-Za-z]+", text)]
        self._words = [texts[number].strip() for number in whole]
        self._dtype = torch.bfloat16 if HAS_BFLOAT16 else torch.float32
        self._head = AutoModelForMaskedLM.from_pretrained(PRETRAINED).lm_head.to(self._dtype)
        for name, weights in list(self._head.decoder.named_parameters()):
            setattr(self._head.decoder, name, torch.nn.Parameter(weights[whole]))

    def __call__(self, sentences: list[list[str]]) -> Iterator[list[str]]:
        subwords, gapped = self._encoder.subwords, list(map(gaps_in, sentences))
        masked = [[subwords.mask_token if gap else word for word, gap in some] for some in gapped]
        ids = subwords([unmarked(" ".join(words)) for words in masked], padding=False).input_ids
        padded = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, ids)), batch_first=True)
        states = self._encoder.states(ids)[padded == subwords.mask_token_id]
        totals = (self._head(states.to(self._dtype)).float() / TEMPERATURE).softmax(1).cumsum(1)
        drawn = torch.searchsorted(totals, torch.rand(len(totals), DRAWS) * totals[:, -1:])
        for numbers in drawn.T.tolist():
            new = map(self._words.__getitem__, numbers)
            for some in gapped:
                yield [cased_like(unmarked(old), next(new)) if gap else old for old, gap in some]


def reworded(sentences: list[list[str]], readings: int) -> Iterator[list[str]]:
    reword = Reworder()
    for batch in list(batches_by_length(sentences, 500)) * readings:
        yield from reword([sentences[number] for number in batch])


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
@click.argument("held_out", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--readings", default=0, help=f"Each gives {DRAWS} new sentences; 0 gives the old.")
def main(source: Path, output: Path, held_out: tuple[Path, ...], readings: int) -> None:
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    if source.is_dir():
        lines = (line for path in sorted(source.glob("*.txt")) for line in lines_of(path))
        sentences = [list(marked_words(line)) for line in lines]
    else:
        sentences = [list(words) for words, _ in postagger.read_corpus(source)]
    gate = Gate(held_out)
    sentences = list(filter(gate.admits, sentences))
    chosen = filter(gate.admits, reworded(sentences, readings)) if readings else sentences
    distinct = dict.fromkeys(map(" ".join, chosen))
    write_queue(output, ((source.stem, "plain", line) for line in distinct))


if __name__ == "__main__":
    main()

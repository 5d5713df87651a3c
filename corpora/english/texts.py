"""Gather openly licensed sentences for the teacher, those with most to teach first."""

import re
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from queues import Gate, write_queue

import postagger
from postagger.kernels.arrays import split_rows
from postagger.kernels.numbering import Numbering
from postagger.text.text import Text
from postagger.text.typography import normalise
from postagger.tokenize import tokenize
from postagger.tokenize.english.words import OPENERS

# Informal text and commands are what users find hardest; encyclopedias are plentiful.
FAVOUR = {
    "masc": 1.6,
    "stackexchange": 1.5,
    "recipes": 2.0,
    "wikinews": 1.4,
    "fiction": 1.2,
    "tldr-howto": 1.6,
    "casino-chat": 1.2,
    "questions": 1.2,
    "verse": 0.6,
    "gutenberg": 0.8,
    "wikipedia-general": 0.75,
    "wikipedia-longform": 0.75,
    "oanc-plos": 0.7,
    "rust-rfcs": 0.7,
    "snips-commands": 0.65,
}
BOOKS = [
    "austen-emma",
    "bible-kjv",
    "bryant-stories",
    "carroll-alice",
    "chesterton-brown",
    "edgeworth-parents",
    "melville-moby_dick",
]
VERSE = ["blake-poems", "milton-paradise", "whitman-leaves"]
COMMANDING = ("recipes", "snips-commands", "tldr-howto")


def sources(folder: Path, nltk_data: Path) -> Iterator[tuple[str, str]]:
    """Each source's name and text, with a blank line after each paragraph."""

    def read(pattern: str, encoding: str = "latin-1") -> str:
        paths = sorted((nltk_data / "corpora").glob(pattern))
        if not paths:
            raise click.ClickException(f"{nltk_data} has no corpora/{pattern}")
        return "\n".join(path.read_text(encoding) for path in paths)

    for path in sorted(folder.glob("*.txt")):
        yield path.stem, path.read_text("utf-8").replace("\n", "\n\n")
    masc = re.sub(r"_[^\s_]*(?=\s)", "", read("masc_tagged/*/*.txt", "utf-8"))  # only its words
    yield "masc", re.sub(r" ('(?:s|m|d|re|ve|ll)|n't)\b", r"\1", masc).replace("\n", "\n\n")
    books = "\n\n".join(read(f"gutenberg/{book}.txt")[20_000:220_000] for book in BOOKS)
    yield "gutenberg", re.sub(r"\d+:\d+ ", "", books)  # verse numbers
    verse = "\n\n".join(read(f"gutenberg/{book}.txt")[2_000:150_000] for book in VERSE)
    yield "verse", re.sub(r"(?<=[a-z]{3})'d\b", "ed", verse)  # the teacher cannot read pass'd


def commands(source_of: dict[str, str]) -> set[str]:
    """The sentences that open with a verb, in the sources where that makes them orders."""
    verb_in_use = r"\b(?:to|can|will|should|n't) ([a-z]+) (?:the|an?|it|them|your) "
    verbs = set(re.findall(verb_in_use, "\n".join(source_of))) - OPENERS
    opening = re.compile(r"(\w+) (?!(?:is|are|was|will|can|should|of|:|-) )")
    return {
        line
        for line, name in source_of.items()
        if name in COMMANDING
        and (found := opening.match(line))
        and (found[1].lower() in verbs or (name == "tldr-howto" and not found[1].endswith("ly")))
    }


def lessons(sentences: list[list[str]]) -> np.ndarray:
    """Each sentence's doubt over its cost, discounted where a pair of words recurs."""
    batch = Text.of(sentences)
    doubt = 1.02 - postagger.load("english-hmm", "both").decode(batch, True).confidence
    ids = Numbering().add(batch.words).astype(np.int64)
    _, pair, repeats = np.unique(
        ids << 32 | np.roll(ids, 1), return_inverse=True, return_counts=True
    )
    starts = batch.sentence_starts
    subwords = 1 + np.maximum(batch.words.ends - batch.words.starts - 10, 0) / 3
    costs = np.add.reduceat(subwords, starts[:-1]) + 3
    return np.add.reduceat(doubt * repeats[pair] ** -0.25, starts[:-1]) / costs


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("nltk_data", type=click.Path(exists=True, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
@click.argument("held_out", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(folder: Path, nltk_data: Path, output: Path, held_out: tuple[Path, ...]) -> None:
    gate = Gate(held_out)
    source_of: dict[str, str] = {}
    for name, text in sources(folder, nltk_data):
        batch = tokenize(normalise(text))
        for words in split_rows(batch.words.strings(), batch.sentence_starts):
            line = " ".join(words)
            english = len(line.encode("ascii", "ignore")) >= 0.9 * len(line)
            if english and gate.admits(words):
                source_of.setdefault(line, name)

    lines = list(source_of)
    merit = lessons([line.split(" ") for line in lines])
    merit *= [FAVOUR.get(name, 1.0) for name in source_of.values()]
    merit *= np.random.default_rng(0).lognormal(0, 0.3, len(lines))  # some easy sentences too
    orders = commands(source_of)
    ranked = map(lines.__getitem__, np.argsort(-merit))
    write_queue(output, ((source_of[x], "command" if x in orders else "plain", x) for x in ranked))


if __name__ == "__main__":
    main()

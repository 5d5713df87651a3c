"""Train the model that decides where English sentences start when the rules are unsure.

    python corpora/sentence_model.py en_ewt-ud-train.conllu EDITED_PROSE.txt ...

The treebank is web text, where many sentences have no full stop. Edited prose, a paragraph a line,
teaches the opposite: there, no sentence starts without one, or in lower case after
an exclamation ("Alas! who is safe?").
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from postagger.basics.modelfile import ModelFile
from postagger.kernels.spans import to_utf8
from postagger.tokenize import sentences
from postagger.tokenize.chunks import find_chunks
from postagger.tokenize.english.splitter import EnglishSplitter

PROSE_CHARACTERS = 700_000  # from each file
INVERSE_REGULARISATION = 0.5


def treebank_text(path: Path) -> tuple[str, list[int]]:
    """The text with a blank line before each paragraph, and the byte where each sentence starts."""
    text, starts = bytearray(), []
    for block in path.read_text("utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        if any(line.startswith(("# newpar", "# newdoc")) for line in lines):
            text += b"\n\n"
        starts.append(len(text))
        text += next(line for line in lines if line.startswith("# text = "))[9:].encode()
        text += b"" if "SpaceAfter=No" in lines[-1] else b" "
    return text.decode(), starts


def tokens_of(text: str) -> sentences.FlaggedTokens:
    chunks, line_breaks = find_chunks(to_utf8(text))
    gaps = np.where(line_breaks[:-1], sentences.BREAK, sentences.SPACED).astype(np.uint8)
    return EnglishSplitter().split(chunks, gaps)


def examples(treebank: Path, prose: list[Path]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    text, starts = treebank_text(treebank)
    tokens = tokens_of(text)
    is_start = np.isin(tokens.spans.starts, starts).astype(np.uint8)
    features, unsure = sentences.training_examples(tokens, is_start)
    yield features, is_start[unsure]
    for path in prose:
        tokens = tokens_of(path.read_text("utf-8")[:PROSE_CHARACTERS])
        never = np.zeros(len(tokens.gaps), np.uint8)
        features, unsure = sentences.training_examples(tokens, never)
        ending = sentences.STOP | sentences.ELLIPSIS | sentences.CLOSES
        before, after = tokens.traits[unsure - 1], tokens.traits[unsure]
        exclamation = before & (sentences.STOP | sentences.FULL_STOP) == sentences.STOP
        known = (before & ending == 0) | (exclamation & (after & sentences.LOWER > 0))
        yield features[known], never[unsure[known]]


def main(treebank: Path, *prose: Path) -> None:
    features, answers = map(np.concatenate, zip(*examples(treebank, list(prose)), strict=True))
    rows = np.arange(0, features.size + 1, sentences.FEATURES, dtype=np.int32)
    table = csr_array(
        (np.ones(features.size), features.ravel(), rows), shape=(len(answers), sentences.WEIGHTS)
    )
    table.sum_duplicates()
    model = LogisticRegression(
        C=INVERSE_REGULARISATION, fit_intercept=False, solver="liblinear", random_state=0
    )
    weights = model.fit(table, answers).coef_[0]
    rounded = np.round(weights * 127 / np.abs(weights).max()).astype(np.int8)
    ModelFile("sentences", {}, {"weights": rounded}).save(sentences.WEIGHTS_FILE)
    print(f"{sentences.WEIGHTS_FILE}: {len(answers):,} examples, {answers.sum():,} of them starts")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

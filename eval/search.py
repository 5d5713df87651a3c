"""Searching: `Text.search` beside spaCy's Matcher, and `postagger search` beside `postagger tag`.

python eval/search.py     # about a minute
"""

import subprocess
import sys
import tempfile
from functools import partial
from itertools import pairwise
from pathlib import Path

from common import print_table, seconds, unrepeated_text

import postagger

WORDS = 1_000_000
# Each with the same pattern as the Matcher takes it.
PATTERNS = {
    "ADJ+ NOUN": [{"POS": "ADJ", "OP": "+"}, {"POS": "NOUN"}],
    '[lemma="be"] ADV? [xpos="VBN"]': [{"LEMMA": "be"}, {"POS": "ADV", "OP": "?"}, {"TAG": "VBN"}],
    'ADJ [lemma="service"]': [{"POS": "ADJ"}, {"LEMMA": "service"}],
    '"the"%c ".*ing"': [{"LOWER": "the"}, {"TEXT": {"REGEX": "ing$"}}],
}
COMMANDS = [
    ["ADJ+ NOUN"],
    ['[lemma="be"] ADV? [xpos="VBN"]', "--count", "--by", "file"],
    ['"the"%c ".*ing"', "--count"],
]


def as_docs(text):
    """A Doc for each sentence, with our annotation, so that both sides seek the same matches."""
    import numpy as np
    import spacy
    from spacy.tokens import Doc

    vocab, words = spacy.blank("en").vocab, text.words.strings()
    columns = [text.columns[name] for name in ("upos", "xpos", "lemma")]
    hashes = [np.array(list(map(vocab.strings.add, x.names())), np.uint64)[x.ids] for x in columns]
    values, bounds = np.column_stack(hashes), text.sentence_starts.tolist()
    return vocab, [
        Doc(vocab, words[start:end]).from_array(["POS", "TAG", "LEMMA"], values[start:end])
        for start, end in pairwise(bounds)
    ]


def beside_matcher(prose, model):
    from spacy.matcher import Matcher

    text = postagger.load(model).annotate(prose)
    vocab, docs = as_docs(text)
    for pattern, theirs in PATTERNS.items():
        matcher = Matcher(vocab)
        matcher.add("match", [theirs], greedy="FIRST")

        def count(matcher=matcher):
            return sum(map(len, map(matcher, docs)))

        ours, peer = seconds(partial(text.search, pattern), 5), seconds(count)
        found = f"{len(text.search(pattern)):,}", f"{count():,}"
        rates = (f"{text.word_count / time / 1e6:.1f}M" for time in (ours, peer))
        yield f"`{pattern}`", *found, *rates, f"{peer / ours:.0f}x"


def beside_tag(path, model):
    def run(*arguments):
        command = [sys.executable, "-m", "postagger", *arguments, path, "-m", model, "-j", "1"]
        return seconds(partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True), 3)

    plain, with_lemmas = run("tag"), run("tag", "--columns", "upos,lemma")
    for arguments in COMMANDS:
        search = run("search", *arguments)
        alike = with_lemmas if "lemma" in arguments[0] else plain
        ratios = (f"{tag / search:.2f}x" for tag in (plain, alike))
        yield f"`{' '.join(arguments)}`", f"{search:.2f} s", f"{plain:.2f} s", *ratios


def main(model="english"):
    prose = unrepeated_text(WORDS)
    header = ["Pattern", "Matches", "Matcher's", "Words/s", "Matcher's", "Ratio"]
    print_table(header, beside_matcher(prose, model))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "prose.txt").write_text(prose, "utf-8")
        print_table(
            [
                "`postagger search`",
                "Time",
                "`postagger tag`",
                "Ratio",
                "To `tag` of the same columns",
            ],
            beside_tag(path, model),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])

"""How long it takes to read corpora and to score on them.

python eval/reports.py                   # every section
python eval/reports.py commands --scale 0.1
"""

import argparse
import os
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

from common import print_table, seconds, treebank, unrepeated_text
from files import peak_megabytes, run

import postagger
from postagger.taggers import BUNDLED

POSTAGGER = [sys.executable, "-m", "postagger"]
FORMATS = ("conllu", "columns", "slash", "pairs", "jsonl")
WORDS_A_MEGABYTE = 23_500  # of the CoNLL-U that `write_gold` makes, counted at whitespace


def write_gold(path, words):
    """Unrepeated text. The simple tagger's tags stand in for gold ones, so errors are plenty."""
    path.with_suffix(".txt").write_text(unrepeated_text(int(words)), "utf-8")
    postagger.tag_files(path.with_suffix(".txt"), path, postagger.load("english-simple"))
    return path


def reading(folder, scale):
    gold = postagger.read_corpus(write_gold(folder / "gold.conllu", 1e6 * scale))
    words = sum(text.word_count for text in gold.batches())

    def row(format):
        postagger.write_corpus(gold, folder / format, format)
        corpus = postagger.read_corpus(folder / format)
        calls = (
            lambda: deque(corpus.batches(), 0),
            lambda: deque(corpus, 0),
            lambda: deque(corpus.records(), 0),
            lambda: postagger.write_corpus(corpus, os.devnull, "slash"),
            lambda: postagger.train(corpus, "hmm"),
        )
        return format, *(f"{words / seconds(call, repeats=2) / 1e6:.1f}M" for call in calls)

    header = ["`batches`", "Iterating", "`records`", "Converting to `slash`", "Training `hmm`"]
    print_table([f"Words/s, {words:,} words", *header], map(row, FORMATS))


def scoring(folder, scale):
    corpus = list(postagger.read_corpus(write_gold(folder / "gold.conllu", 1e6 * scale)))
    sentences = [words for words, _ in corpus]

    def row(model):
        def freshly_loaded(work):
            taggers = [postagger.load(model) for _ in range(3)]
            return seconds(lambda: work(taggers.pop()), repeats=3)

        postagger.evaluate(model, corpus[:2]).to_dict()
        tagging = freshly_loaded(lambda tagger: tagger.predict(sentences))
        accuracy = freshly_loaded(lambda tagger: postagger.evaluate(tagger, corpus).word_accuracy)
        whole = freshly_loaded(lambda tagger: postagger.evaluate(tagger, corpus).to_dict())
        times = (f"{x:.2f} s ({x / tagging:.1f}x)" for x in (accuracy, whole))
        return model, f"{tagging:.2f} s", *times

    header = [f"{sum(map(len, sentences)):,} words", "`predict`", "Accuracy", "Every figure"]
    print_table(header, map(row, ["english-hmm", "english"]))


def commands(folder, scale):
    sizes = {f"{size * scale:g} MB": size * scale * WORDS_A_MEGABYTE for size in (10, 100)}
    golds = [write_gold(folder / f"{words}.conllu", words) for words in sizes.values()]
    golds.insert(0, folder / "sentence.conllu")
    golds[0].write_text("\n\n".join(golds[1].read_text("utf-8").split("\n\n", 2)[:2]), "utf-8")
    ways = {
        "Tables": ["-m", "english-hmm"],
        "`--json`": ["-m", "english-hmm", "--json"],
        "`--html`": ["-m", "english-hmm", "--html", folder / "report.html"],
        "`--raw`": ["-m", "english-hmm", "--raw"],
        "`--predictions`": ["--predictions", None],
        "`--folds 2`": ["--tagger", "hmm", "--folds", 2],
    }

    def cell(gold, options):
        began = time.perf_counter()
        peak = peak_megabytes(*POSTAGGER, "evaluate", gold, *(option or gold for option in options))
        return f"{time.perf_counter() - began:.1f} s, {peak:.0f} MB"

    def row(way):
        cell(golds[0], ways[way])  # compiles
        return way, *(cell(gold, ways[way]) for gold in golds)

    print_table(["`evaluate` with `hmm`, whole process", "Two sentences", *sizes], map(row, ways))


def pages(folder, scale):
    def trained(name):
        files = [treebank(name, "test"), "--train", treebank(name, "train")]
        return [*files, "--tagger=hmm", "--tagset=xpos"]

    cases = {
        "EWT test, the three bundled models": [treebank("en_ewt", "test")]
        + [f"--model={model}" for model in BUNDLED],
        "Brown, training an `hmm` on 12 tags": trained("brown"),
        "Korean XPOS, training an `hmm` on 1,067 tags": trained("ko_gsd"),
    }

    def row(case):
        ways = (["--details"], ["--html", folder / "report.html"])
        command = [*POSTAGGER, "evaluate", *cases[case]]
        return case, *(f"{run(*command, *way, repeats=2):.1f} s" for way in ways)

    print_table(["Whole process", "`--details`", "`--html`"], map(row, cases))


SECTIONS = {section.__name__: section for section in (reading, scoring, commands, pages)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on every text's size")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    for name in options.sections or SECTIONS:
        with tempfile.TemporaryDirectory() as folder:
            SECTIONS[name](Path(folder), options.scale)


if __name__ == "__main__":
    main()

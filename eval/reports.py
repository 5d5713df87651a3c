"""How long reports take: the full HTML page, and scoring beside the tagging that it scores.

python eval/reports.py [--words 1000000] [--model english-hmm ...]
"""

import argparse
import subprocess
import sys
import tempfile

from common import print_table, seconds, treebank, unrepeated_text

import postagger
from postagger.taggers import BUNDLED

WARM_UP = [(["Time", "flies"], ["NOUN", "VERB"])]


def page_seconds(models):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "postagger", "evaluate", treebank("en_ewt", "test")]
        command += [f"--model={model}" for model in models] + ["--html", f"{folder}/report.html"]
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats=2)


def scoring_rows(models, words):
    # The simple tagger's tags stand in for gold ones, so the others have plenty of errors.
    found = postagger.load("english-simple").tag_text(unrepeated_text(words))
    corpus = [([x.text for x in tokens], [x.tag for x in tokens]) for tokens in found]
    del found
    sentences = [sentence for sentence, _ in corpus]

    def freshly_loaded(model, work):
        taggers = [postagger.load(model) for _ in range(2)]
        return seconds(lambda: work(taggers.pop()), repeats=2)

    for model in models:
        postagger.evaluate(model, WARM_UP).to_dict()
        tagging, accuracy, whole = (
            freshly_loaded(model, work)
            for work in (
                lambda tagger: tagger.predict(sentences),
                lambda tagger: postagger.evaluate(tagger, corpus).word_accuracy,
                lambda tagger: postagger.evaluate(tagger, corpus).to_dict(),
            )
        )
        times = [f"{x:.2f} s ({x / tagging:.1f}x)" for x in (accuracy, whole, whole - tagging)]
        yield model, f"{sum(map(len, sentences)):,}", f"{tagging:.2f} s", *times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--model", action="append", help="default: every bundled model")
    arguments = parser.parse_args()
    models = arguments.model or BUNDLED
    print_table(
        ["HTML report on EWT test", "Whole process"],
        [[", ".join(models), f"{page_seconds(models):.1f} s"]],
    )
    print_table(
        [
            "Model",
            "Words",
            "`predict`",
            "`evaluate`",
            "With every figure",
            "That, less the tagging",
        ],
        scoring_rows([model for model in models if model != "english-simple"], arguments.words),
    )


if __name__ == "__main__":
    main()

"""The text model's perplexity on Frankenstein, beside n-grams, and the speed of its commands.

    python eval/text_model.py [--states 12 75 256] [--megabytes 1 10 100]

Every tenth sentence is the test set, which the fit never sees, not even to decide when to stop.
All models learn from the same sentences with the same vocabulary. Perplexity is for each token.
The HMM and the bigrams also pay for ending each sentence, which the unigrams are spared.
All pay the same for spelling out the rare words.
"""

import argparse
import math
import sys
import time
from collections import Counter
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from common import DATA, print_table, seconds
from files import peak_megabytes, write_megabytes

# isort: split
import numpy as np
from nltk.lm import KneserNeyInterpolated
from nltk.lm.preprocessing import pad_both_ends, padded_everygram_pipeline

from postagger import textmodel
from postagger.kernels.spans import from_utf8
from postagger.textmodel.fitting import split
from postagger.textmodel.words import UNKNOWN, CodedText
from postagger.tokenize import tokenize

DISCOUNTS = 0.1, 0.75  # NLTK's default, and the usual, much better one


def parts(book):
    """The text to fit, and the test text, with a sentence to a paragraph."""
    text = tokenize(book)
    (data, starts, ends), bounds = text.words, text.sentence_starts
    sentences = [from_utf8(data[starts[a] : ends[b - 1]]) for a, b in pairwise(bounds) if a < b]
    rest = (sentence for number, sentence in enumerate(sentences) if number % 10 != 9)
    return "\n\n".join(rest), "\n\n".join(sentences[9::10])


def as_lists(sentences):
    return [list(map(str, part)) for part in np.split(sentences.values, sentences.starts[1:-1])]


def unigram_perplexity(training, test):
    counts = Counter(word for sentence in training for word in sentence)
    logs = np.log([counts[word] / counts.total() for sentence in test for word in sentence])
    return math.exp(-logs.mean())


def kneser_ney_perplexity(training, test, discount):
    model = KneserNeyInterpolated(2, discount=discount)
    model.fit(*padded_everygram_pipeline(2, training))
    # NLTK scans every bigram for each score of a single word, so those are remembered.
    model.estimator.unigram_score = cache(model.estimator.unigram_score)
    pairs = [pair for sentence in test for pair in pairwise(pad_both_ends(sentence, 2))]
    total = sum(math.log(model.score(word, (before,))) for before, word in pairs)
    return math.exp(-total / sum(map(len, test)))


def perplexities(book, sizes):
    fitted_text, test_text = parts(book)
    reader = textmodel.fit(fitted_text, states=1, iterations=1)  # also compiles the kernels
    training = as_lists(split(reader.sentences(fitted_text))[0])
    test = as_lists(reader.sentences(test_text))
    coded = CodedText.of(test_text, "en", "text")
    log_spellings = reader.vocabulary.log_spellings(coded.keys, coded.forms)
    spelling = math.exp(-log_spellings / len(coded.forms))
    unigram = unigram_perplexity(training, test) * spelling
    rare = np.mean(reader.sentences(test_text).values == UNKNOWN)

    def row(name, perplexity, *rest):
        return name, f"{perplexity:.1f}", f"{perplexity / unigram:.3f}", *(rest or ("", ""))

    yield row("Unigrams", unigram)
    for discount in DISCOUNTS:
        perplexity = kneser_ney_perplexity(training, test, discount) * spelling
        yield row(f"Kneser-Ney bigrams (nltk.lm), discount {discount}", perplexity)
    for states in sizes:
        began = time.perf_counter()
        model = textmodel.fit(fitted_text, states)
        costs = len(model.training.perplexities), f"{time.perf_counter() - began:.1f}"
        yield row(f"HMM, {states} states", model.perplexity(test_text), *costs)
    print(f"\n{rare:.1%} of the test tokens are rare. Spelling them is a factor of {spelling:.2f}.")


def command(name, *arguments):
    began = time.perf_counter()
    peak = peak_megabytes(sys.executable, "-m", "postagger", *arguments)
    return name, f"{time.perf_counter() - began:.2f}", f"{peak:.0f}"


def interfaces(folder, sizes):
    book, path = folder / "book.txt", folder / "book.model"
    for megabytes in sizes:
        write_megabytes(book, megabytes)
        fit = "text", "fit", book, "-o", path, "--iterations", 1
        yield command(f"text fit, {megabytes:g} MB, 75 states, one iteration", *fit)
    model, text = textmodel.TextModel.load(path), write_megabytes(book, 1).read_text("utf-8")
    calls = {
        "generate(30)": partial(model.generate, 30),
        "continue_text": partial(model.continue_text, "The man"),
        "continue_text(viterbi=True)": partial(model.continue_text, "The man", viterbi=True),
        "next_words": partial(model.next_words, "The man"),
        "perplexity, 1 MB": partial(model.perplexity, text),
    }
    for name, call in calls.items():
        yield name, f"{seconds(call, 3):.3f}", ""
    for words in (50, 100_000):
        yield command(f"text generate, {words:,} words", "text", "generate", path, "--words", words)
    yield command("text continue", "text", "continue", path, "The man")
    yield command("info", "info", path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", type=int, nargs="*", default=[12, 75, 256])
    parser.add_argument("--megabytes", type=float, nargs="*", default=[1, 10])
    options = parser.parse_args()
    book = (DATA / "text" / "frankenstein.txt").read_text("utf-8")
    header = "Model", "Test perplexity", "Over unigrams", "Iterations", "Seconds"
    print_table(header, perplexities(book, options.states))
    if options.megabytes:
        with TemporaryDirectory() as folder:
            print_table(["", "Seconds", "Peak MB"], interfaces(Path(folder), options.megabytes))


if __name__ == "__main__":
    main()

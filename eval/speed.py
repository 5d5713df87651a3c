"""Tagging and training speed beside the peers, from Python, on one thread.

python eval/speed.py                        # all sections: about 5 minutes
python eval/speed.py calls --words 100000
python eval/speed.py peers --plot docs/accuracy-and-speed.png
"""

import argparse
import time
from functools import partial

from common import print_table, seconds, treebank, unrepeated_text
from peers import TRAINERS, accuracy, spacy_small

import postagger
from postagger.kernels.arrays import split_rows
from postagger.text.text import Text
from postagger.tokenize import tokenize, tokenizer

SLOW_PEERS_SHARE = 10  # those under 0.2M words a second are timed on every tenth sentence


def sentences_of(text):
    batch = tokenize(text)
    return split_rows(batch.words.strings(), batch.sentence_starts)


def read(name, split, tagset):
    return list(postagger.read_corpus(treebank(name, split), tagset))


def rate(work, sentences):
    return sum(map(len, sentences)) / seconds(lambda: work(sentences))


def fresh_rate(tagger, work, sentences, repeats=3):
    """The best of some runs, each with a newly loaded model and tokenizer, which know no words."""
    work(tagger, sentences[:50])  # so that no compiling is timed
    rates = []
    for _ in range(repeats):
        tokenizer._lender.cache_clear()
        fresh = postagger.Tagger.from_bytes(tagger.to_bytes(), tagger.tagset)
        rates.append(rate(partial(work, fresh), sentences))
    return max(rates)


def peers(sentences, options):
    """`predict`, for taggers trained on EWT and for ready-made ones."""
    for kind in ("hmm", "crf"):
        postagger.train(read("en_ewt", "dev", "upos")[:50], kind, epochs=1)  # compile
    for tagset in ("upos", "xpos"):
        train, test = read("en_ewt", "train", tagset), read("en_ewt", "test", tagset)
        results = {}
        for name in TRAINERS if tagset == "upos" else ("hmm", "rustling HMM"):
            began = time.perf_counter()
            predict = TRAINERS[name](train)
            training = f"{time.perf_counter() - began:.2f}"
            if name in ("simple", "hmm", "crf"):
                speed = fresh_rate(predict.__self__, postagger.Tagger.predict, sentences)
            elif name == "rustling HMM":
                speed = max(rate(predict.timed, sentences) for _ in range(2))
            else:
                speed = rate(predict, sentences[:: 1 if name == "CRFsuite" else SLOW_PEERS_SHARE])
            results[name] = accuracy(predict, test)[0], speed, training
        for name in ("english-hmm", "english"):
            tagger = postagger.load(name, tagset)
            speed = fresh_rate(tagger, postagger.Tagger.predict, sentences)
            results[name] = accuracy(tagger.predict, test)[0], speed, "-"
        predict = spacy_small("pos_" if tagset == "upos" else "tag_")
        speed = rate(spacy_small("tag_"), sentences[::SLOW_PEERS_SHARE])  # its tagger alone
        results["spaCy sm"] = accuracy(predict, test)[0], speed, "-"
        print_table(
            ["Tagger", f"EWT test {tagset}", "Words/s", "Training, s"],
            ((name, f"{a:.2f}", f"{s:,.0f}", t) for name, (a, s, t) in results.items()),
        )
        if options.plot and tagset == "upos":
            plot(results, options.plot)


def calls(sentences, options):
    """Every Python call, in words a second."""
    lexicon = {"Python": ["PROPN"], "like": ["ADP", "VERB"]}
    some = sentences[::20]
    text = "\n\n".join(map(" ".join, sentences))
    work = {
        "predict": (postagger.Tagger.predict, sentences),
        "tag_sents": (postagger.Tagger.tag_sents, sentences),
        "tag_text": (lambda t, s: t.tag_text(text if s is sentences else "A b."), sentences),
        "tag_text, each sentence": (lambda t, s: [t.tag_text(" ".join(w)) for w in s], some),
        "predict with a lexicon": (lambda t, s: t.with_lexicon(lexicon).predict(s), sentences),
        "decode with confidence": (lambda t, s: t.decode(Text.of(s), True), sentences),
        "tag, each sentence": (lambda t, s: list(map(t.tag, s)), some),
        "probabilities": (lambda t, s: list(map(t.probabilities, s)), some),
        "nbest, 10": (lambda t, s: [t.nbest(words, 10) for words in s], some),
        "log_probability": (lambda t, s: [t.log_probability(w, ["X"] * len(w)) for w in s], some),
    }
    taggers = {name: postagger.load(name) for name in ("english-simple", "english-hmm", "english")}
    print_table(
        ["Call", *taggers],
        (
            (call, *(f"{fresh_rate(tagger, *timed):,.0f}" for tagger in taggers.values()))
            for call, timed in work.items()
        ),
    )


def sizes(sentences, options):
    """The calls for many sentences, up to 100 MB, where the text repeats."""
    tagger, everything = postagger.load(), unrepeated_text(6_400_000)
    texts = [unrepeated_text(options.words // 10), unrepeated_text(options.words), everything * 3]

    def row(text):
        words = sentences_of(text)
        calls = [postagger.Tagger.predict, postagger.Tagger.tag_sents]
        calls.append(lambda tagger, some: tagger.tag_text(text if some is words else "A b."))
        rates = (fresh_rate(tagger, call, words, repeats=1) for call in calls)
        return f"{len(text) / 1e6:.1f} MB", *(f"{speed:,.0f}" for speed in rates)

    print_table(["english, words/s", "predict", "tag_sents", "tag_text"], map(row, texts))


def tagsets(sentences, options):
    """Few tags and many, in Latin and other scripts. The text is each corpus's dev and test."""

    def rows():
        for name, tagset in [
            ("brown", None),
            ("vi_vtb", "upos"),
            ("ko_gsd", "upos"),
            ("ko_gsd", "xpos"),
        ]:
            train = read(name, "train", tagset)
            text = [words for split in ("dev", "test") for words, _ in read(name, split, tagset)]
            taggers = [postagger.train(train, kind, epochs=4) for kind in ("hmm", "crf")]
            speeds = [fresh_rate(tagger, postagger.Tagger.predict, text) for tagger in taggers]
            yield name, f"{len(taggers[0].tags):,}", *(f"{speed:,.0f}" for speed in speeds)

    print_table(["Corpus", "Tags", "hmm", "crf, 4 epochs"], rows())


def plot(results, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, (right, speed, _) in results.items():
        if name != "english-hmm":
            mine = name in ("simple", "hmm", "crf", "english")
            axes.scatter(speed, right, color="tab:blue" if mine else "tab:grey")
            label = f"postagger {name}" if mine else name
            offset = (0, -14 if name == "hmm" else 6)  # it lies close to crf
            axes.annotate(label, (speed, right), offset, textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Words a second, one thread", ylabel="UPOS right on EWT test, %")
    axes.margins(0.12)
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)


def main():
    sections = {section.__name__: section for section in (peers, calls, sizes, tagsets)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(sections))
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--plot", help="Draw accuracy against speed in this file.")
    options = parser.parse_args()
    sentences = sentences_of(unrepeated_text(options.words))
    print(f"{sum(map(len, sentences)):,} words in {len(sentences):,} sentences")
    for name in options.sections or sections:
        sections[name](sentences, options)


if __name__ == "__main__":
    main()

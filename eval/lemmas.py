"""Lemmas and features: accuracy on gold words with our own tags, and what they cost in time.

python eval/lemmas.py trained                 # Portuguese, French and Turkish: about a minute
python eval/lemmas.py trained --part dev --languages tr_imst --kind hmm
python eval/lemmas.py english speed

eval/languages.py has UDPipe 1 on the same treebanks.
"""

import argparse
import time
from dataclasses import replace

from common import print_table, treebank, unrepeated_text

import postagger
from postagger.evaluation.morphology import universal_features
from postagger.kernels.arrays import split_rows
from postagger.taggers import Counts
from postagger.text.joining import concatenate

LANGUAGES = {"pt_bosque": "Portuguese", "fr_sequoia": "French", "tr_imst": "Turkish"}
MEASURES = ("UPOS", "Lemmas", "All features", "Universal features")
SPACY_SHARE = 40  # it is timed on every fortieth sentence
ROUNDS = 3


def cpu_seconds(work):
    began = time.process_time()
    result = work()
    return result, time.process_time() - began


def percent(found, gold):
    return f"{100 * sum(a == b for a, b in zip(found, gold, strict=True)) / len(gold):.2f}"


def scores(tagger, name, part):
    """As in UD's scorer, a word whose gold lemma is `_` is right with any."""
    texts = postagger.read_corpus(treebank(name, part)).batches()
    gold = concatenate(texts, ("upos", "lemma", "feats"), ())
    found = tagger.annotate(split_rows(gold.words.strings(), gold.sentence_starts))
    row = [percent(*(text.columns["upos"].strings() for text in (found, gold)))]
    if "lemma" in tagger.columns:
        ours, theirs = (text.columns["lemma"].strings() for text in (found, gold))
        row.append(
            percent([b if b == "_" else a for a, b in zip(ours, theirs, strict=True)], theirs)
        )
        feats = [text.columns["feats"] for text in (found, gold)]
        row.append(percent(*(column.strings() for column in feats)))
        row.append(percent(*(universal_features(column).strings() for column in feats)))
    return row


def trained(options):
    def row(name):
        corpus = Counts.of(postagger.read_corpus(treebank(name, "train")))
        full, with_them = cpu_seconds(lambda: corpus.tagger(options.kind))
        bare, without = cpu_seconds(lambda: corpus.tagger(options.kind, morphology=False))
        found = *scores(bare, name, options.part), *scores(full, name, options.part)
        return LANGUAGES[name], *found, f"{with_them:.1f}", f"{with_them / without:.2f}x"

    few = Counts.of(postagger.read_corpus(treebank("tr_imst", "dev")))
    for morphology in (True, False):  # so that no compiling is timed
        few.tagger(options.kind, epochs=1, morphology=morphology)
    header = (f"{options.kind}, {options.part}", "UPOS without them", *MEASURES)
    print_table((*header, "Training, s", "Over that without"), map(row, options.languages))


def english(options):
    parts = {f"EWT {options.part}": ("en_ewt", options.part), "GUM dev": ("en_gum", "dev")}
    taggers = {model: postagger.load(model) for model in options.models}
    rows = (
        (model, title, *scores(tagger, *part))
        for model, tagger in taggers.items()
        for title, part in parts.items()
    )
    print_table(("Model", "Corpus", *MEASURES), rows)


def speed(options):
    """From lists of words. Each round has a newly loaded model, which has built no tables."""
    import spacy
    from spacy.tokens import Doc

    tagger = postagger.load(options.models[0])
    text = tagger.annotate(unrepeated_text(options.words), columns=())
    sentences = split_rows(text.words.strings(), text.sentence_starts)
    tagger.annotate(sentences[:500])
    file = tagger.file
    parts = {name: part for name, part in file.parts.items() if name != "morphology"}
    bare = replace(file, parts=parts)

    def rate(file, columns):
        fresh = postagger.Tagger(file)
        return text.word_count / cpu_seconds(lambda: fresh.annotate(sentences, columns=columns))[1]

    runs = {"all": (file, None), "tags": (file, ["upos"]), "bare": (bare, ["upos"])}
    rounds = [{name: rate(*run) for name, run in runs.items()} for _ in range(ROUNDS)]
    best = {name: max(rates[name] for rates in rounds) for name in runs}

    pipes = ["tok2vec", "tagger", "attribute_ruler", "lemmatizer"]
    nlp, some = spacy.load("en_core_web_sm", enable=pipes), sentences[::SPACY_SHARE]
    nlp("Loading is not tagging.")
    seconds = cpu_seconds(lambda: list(nlp.pipe(Doc(nlp.vocab, words) for words in some)))[1]
    theirs = sum(map(len, some)) / seconds
    rows = [
        ("spaCy sm's tagger and lemmatizer", theirs, ""),
        ("All columns", best["all"], f"{best['all'] / theirs:.0f}x spaCy's speed"),
        ("Tags, by the network with no lemmas or features", best["bare"], ""),
        ("Tags alone", best["tags"], f"{best['bare'] / best['tags']:.2f} of that time"),
    ]
    print_table(("One core", "Words/s", "Ratio"), ((a, f"{b:,.0f}", c) for a, b, c in rows))


def main():
    sections = {section.__name__: section for section in (trained, english, speed)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", help=f"Of {', '.join(sections)}; by default all.")
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--kind", default="crf")
    parser.add_argument("--models", nargs="+", default=["english", "english-hmm"])
    parser.add_argument("--words", type=int, default=1_000_000)
    options = parser.parse_args()
    for name in options.sections or sections:
        sections[name](options)


if __name__ == "__main__":
    main()

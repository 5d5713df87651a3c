"""The bundled English models beside spaCy's: tags, lemmas, features, everyday text and speed.

python eval/english.py                                    # to report
python eval/english.py accuracy typed --split dev -m my.model --no-peers     # to choose
"""

import argparse
import json
import re
from collections import defaultdict
from functools import partial
from pathlib import Path

from common import DATA, ROOT, print_table, treebank, unrepeated_text
from peers import accuracy, spacy_small
from speed import fresh_rate, rate, sentences_of

import postagger

TAGSETS = ("upos", "xpos")
TIMED_WORDS, SPACY_SHARE = 2_000_000, 40  # spaCy is timed on every fortieth sentence
MARK = re.compile(r"\{([A-Z]+)\}")


def paths_of(options):
    return {
        f"EWT {options.split}": treebank("en_ewt", options.split),
        "GUM dev": treebank("en_gum", "dev"),
    }


def read(path):
    return [list(postagger.read_corpus(path, tagset)) for tagset in TAGSETS]


def predictors_of(model):
    return [postagger.load(model, tagset).predict for tagset in TAGSETS]


def both(predictors, corpora):
    pairs = zip(predictors, corpora, strict=True)
    return " / ".join(f"{accuracy(predict, corpus)[0]:.2f}" for predict, corpus in pairs)


def on_tweets(predict):
    """UPOS, without the words tagged X and the placeholders for handles and addresses."""
    corpus = list(postagger.read_corpus(treebank("en_tweebank", "dev"), "upos"))
    right = [
        found == gold
        for (words, tags), given in zip(corpus, predict([w for w, _ in corpus]), strict=True)
        for word, gold, found in zip(words, tags, given, strict=True)
        if gold != "X" and not word.startswith(("@USER", "URL"))
    ]
    return f"{100 * sum(right) / len(right):.2f}"


def accuracy_table(options):
    paths = paths_of(options)
    gold = {name: read(path) for name, path in paths.items()}
    ewt = next(iter(paths))
    for casing, change in (("lower", str.lower), ("upper", str.upper)):
        gold[f"{ewt}, {casing} case"] = [
            [(list(map(change, words)), tags) for words, tags in corpus] for corpus in gold[ewt]
        ]
    predictors = {model: predictors_of(model) for model in options.model}
    if not options.no_peers:
        predictors["spaCy sm"] = [spacy_small("pos_"), spacy_small("tag_")]
    blanks = ["-"] * (len(predictors) - len(options.model))

    def rows():
        for name, corpora in gold.items():
            yield name, *(both(pair, corpora) for pair in predictors.values())
        yield "Tweebank dev, UPOS", *(on_tweets(upos) for upos, _ in predictors.values())
        reports = [
            [postagger.evaluate(postagger.load(model, t), paths[ewt], raw=True) for t in TAGSETS]
            for model in options.model
        ]
        figures = {
            "F1 from raw text": lambda report: next(iter(report.raw.values())).tags.f1,
            "calibration error": lambda report: report.scores[0].calibration.error,
        }
        for name, figure in figures.items():
            cells = (" / ".join(f"{100 * figure(x):.2f}" for x in pair) for pair in reports)
            yield f"{ewt}, {name}", *cells, *blanks
        for name, path in paths.items():
            scores = [postagger.evaluate(model, path).scores[0] for model in options.model]
            for column in ("lemmas", "features"):
                found = [getattr(some, column) for some in scores]
                cells = (f"{100 * some.accuracy:.2f}" if some else "-" for some in found)
                yield f"{name}, {column}", *cells, *blanks

    print_table(["UPOS / XPOS, %", *predictors], rows())


def genre_table(options):
    predictors = predictors_of(options.model[0])

    def rows():
        for name, path in paths_of(options).items():
            # Both treebanks put a sentence's genre first in its id.
            genres = re.findall(r"(?m)^# sent_id = (?:GUM_)?([a-z]+)", path.read_text("utf-8"))
            gold, places = read(path), defaultdict(list)
            for place, genre in enumerate(genres):
                places[genre].append(place)
            for genre, some in sorted(places.items()):
                corpora = [[corpus[place] for place in some] for corpus in gold]
                words = sum(len(words) for words, _ in corpora[0])
                yield f"{name}: {genre}", f"{words:,}", both(predictors, corpora)

    print_table(["Genre", "Words", f"{options.model[0]}, UPOS / XPOS"], rows())


def passes(tagger, case):
    """Whether all that a case names is right."""
    text = case["text"]
    sentences = tagger.tag_text(text)
    tokens = [token for sentence in sentences for token in sentence]
    if "words" in case:
        return [token.text for token in tokens] == case["words"]
    if "sentences" in case:
        return [text[some[0].start : some[-1].end] for some in sentences] == case["sentences"]
    if "not_upos" in case:
        return not any(token.upos in case["not_upos"].get(token.text, ()) for token in tokens)
    return all(
        {(token.text, getattr(token, field, None)) for token in tokens} >= set(case[key].items())
        for key, field in (("upos", "upos"), ("penn", "xpos"), ("lemmas", "lemma"))
        if key in case
    )


def share(results):
    return f"{sum(results)} of {len(results)} ({sum(results) / len(results):.0%})"


def case_table(options):
    """Only to report: nothing is chosen by these."""
    taggers = list(map(postagger.load, options.model))
    kinds = {"tags": ("upos", "not_upos"), "tokens and sentences": ("words", "sentences")}

    def rows():
        for name in ("english.jsonl", "everyday.jsonl"):
            cases = list(map(json.loads, (DATA / "cases" / name).read_text("utf-8").splitlines()))
            for kind, keys in (kinds | {"lemmas": ("lemmas",)}).items():
                if some := [case for case in cases if case.keys() & keys]:
                    yield f"{name}: {kind}", *(share([passes(t, c) for c in some]) for t in taggers)

    print_table(["Cases", *options.model], rows())


def is_right(tagger, line):
    """Whether the token that ends at each {TAG} has that tag."""
    pieces, end = MARK.split(line), 0
    found = {t.end: t.upos for sentence in tagger.tag_text("".join(pieces[::2])) for t in sentence}
    marks = zip(pieces[::2], pieces[1::2], strict=False)
    return all(found.get(end := end + len(before)) == tag for before, tag in marks)


def typed_table(options):
    """The recipe's own model-labelled sentences, by which it was chosen."""
    taggers = list(map(postagger.load, options.model))
    text = (ROOT / "corpora" / "english" / "typed-dev.txt").read_text("utf-8")
    sections = [section.strip().splitlines() for section in text.split("\n## ")[1:]]
    sections.append(["All", *(line for _, *lines in sections for line in lines)])
    rows = (
        (kind, *(share([is_right(tagger, line) for line in lines]) for tagger in taggers))
        for kind, *lines in sections
    )
    print_table(["Typed text", *options.model], rows)


def speed_table(options):
    import spacy
    from spacy.tokens import Doc

    sentences = sentences_of(unrepeated_text(TIMED_WORDS))
    # Its lemmatizer reads the UPOS tags that the attribute ruler makes from the tagger's.
    parts = ["tok2vec", "tagger", "attribute_ruler", "lemmatizer"]
    nlp = spacy.load("en_core_web_sm", enable=parts)
    jobs = {
        "`predict`, over spaCy sm's tagger": (postagger.Tagger.predict, spacy_small("tag_")),
        "All columns, over its tagger and lemmatizer": (
            postagger.Tagger.annotate,
            lambda some: list(nlp.pipe(Doc(nlp.vocab, words) for words in some)),
        ),
    }

    def rows():
        for name, (ours, theirs) in jobs.items():
            theirs(sentences[:50])
            peer = rate(theirs, sentences[::SPACY_SHARE])
            timed = partial(fresh_rate, work=ours, sentences=sentences)
            speeds = [timed(postagger.load(model)) for model in options.model]
            yield name, *(f"{speed / peer:.0f}x ({speed / 1e6:.1f}M words/s)" for speed in speeds)
        bundled = (ROOT / "postagger" / "models" / f"{model}.model" for model in options.model)
        files = (x if x.exists() else Path(y) for x, y in zip(bundled, options.model, strict=True))
        yield "The model file", *(f"{file.stat().st_size / 1e6:.1f} MB" for file in files)

    print_table(["Speed and size", *options.model], rows())


TABLES = {
    "accuracy": accuracy_table,
    "cases": case_table,
    "typed": typed_table,
    "genres": genre_table,
    "speed": speed_table,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(TABLES)}; by default all")
    parser.add_argument("-m", "--model", action="append")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    arguments.model = arguments.model or ["english", "english-hmm", "english-simple"]
    for table in arguments.tables or TABLES:
        TABLES[table](arguments)

"""The bundled English models beside spaCy's: accuracy, casing, raw text, calibration and genres.

python eval/english.py                        # to report
python eval/english.py --split dev -m my.model --no-peers     # to choose
"""

import argparse
import json
import re
from collections import defaultdict

from common import DATA, print_table, treebank
from peers import accuracy, spacy_small

import postagger

TAGSETS = ("upos", "xpos")


def genres(path):
    """The genre of each sentence, which both treebanks put first in its id."""
    return re.findall(r"^# sent_id = (?:GUM_)?([a-z]+)", path.read_text("utf-8"), re.MULTILINE)


def recased(corpus, change):
    return [(list(map(change, words)), tags) for words, tags in corpus]


def hard_cases(model):
    """How many of the tagging cases have every named word right, in both tagsets."""
    lines = (DATA / "cases" / "english.jsonl").read_text("utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if "upos" in case]
    taggers = {tagset: postagger.load(model, tagset) for tagset in ("upos", "penn")}

    def passes(case, tagset):
        found = {(t.text, t.tag) for s in taggers[tagset].tag_text(case["text"]) for t in s}
        return found >= set(case[tagset].items())

    return f"{sum(passes(c, 'upos') and passes(c, 'penn') for c in cases)} of {len(cases)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-m", "--model", action="append")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    models = options.model or ["english", "english-hmm", "english-simple"]
    paths = {f"EWT {options.split}": treebank("en_ewt", options.split)}
    paths["GUM dev"] = treebank("en_gum", "dev")
    gold = {n: [list(postagger.read_corpus(p, t)) for t in TAGSETS] for n, p in paths.items()}
    ewt = next(iter(paths))
    for casing, change in (("lower", str.lower), ("upper", str.upper)):
        gold[f"{ewt}, {casing} case"] = [recased(corpus, change) for corpus in gold[ewt]]

    taggers = {model: [postagger.load(model, tagset) for tagset in TAGSETS] for model in models}
    predictors = {model: [tagger.predict for tagger in pair] for model, pair in taggers.items()}
    if not options.no_peers:
        predictors["spaCy sm"] = [spacy_small("pos_"), spacy_small("tag_")]

    def both(pair, corpora):
        scores = (
            accuracy(predict, corpus)[0] for predict, corpus in zip(pair, corpora, strict=True)
        )
        return " / ".join(f"{score:.2f}" for score in scores)

    def rows():
        for name, corpora in gold.items():
            yield name, *(both(pair, corpora) for pair in predictors.values())
        reports = [
            [postagger.evaluate(t, paths[ewt], raw=True) for t in p] for p in taggers.values()
        ]
        figures = {
            "F1 from raw text": lambda report: next(iter(report.raw.values())).tags.f1,
            "calibration error": lambda report: report[next(iter(report.raw))].calibration.error,
        }
        blanks = ["-"] * (len(predictors) - len(taggers))
        for name, figure in figures.items():
            cells = (
                " / ".join(f"{100 * figure(report):.2f}" for report in pair) for pair in reports
            )
            yield f"{ewt}, {name}", *cells, *blanks
        if options.split == "test":  # the cases are never used to choose
            yield "Hard cases", *map(hard_cases, models), *blanks

    def genre_rows():
        for name, path in paths.items():
            places = defaultdict(list)
            for place, genre in enumerate(genres(path)):
                places[genre].append(place)
            for genre, some in sorted(places.items()):
                corpora = [[corpus[place] for place in some] for corpus in gold[name]]
                words = sum(len(words) for words, _ in corpora[0])
                yield f"{name}: {genre}", f"{words:,}", both(predictors[models[0]], corpora)

    print_table(["UPOS / XPOS, %", *predictors], rows())
    print_table(["Genre", "Words", f"{models[0]}, UPOS / XPOS"], genre_rows())


if __name__ == "__main__":
    main()

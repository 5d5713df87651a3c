"""Word / sentence accuracy of taggers trained on the same data, with default settings.

python eval/accuracy.py                                   # all: about 15 minutes
python eval/accuracy.py --corpus brown --tagger hmm --tagger "NLTK TnT" --split dev
"""

import argparse

from common import print_table, treebank
from peers import TRAINERS, accuracy

import postagger

CORPORA = {
    "brown": ("brown", None),
    "ewt-upos": ("en_ewt", "upos"),
    "ewt-xpos": ("en_ewt", "xpos"),
    "portuguese": ("pt_bosque", "upos"),
    "irish": ("ga_idt", "upos"),
    "korean": ("ko_gsd", "upos"),
    "vietnamese": ("vi_vtb", "upos"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", action="append", choices=CORPORA)
    parser.add_argument("--tagger", action="append", choices=TRAINERS)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    options = parser.parse_args()
    taggers = options.tagger or [name for name in TRAINERS if name != "CRFsuite"]

    def rows():
        for name in options.corpus or CORPORA:
            folder, tagset = CORPORA[name]
            train, test = (
                list(postagger.read_corpus(treebank(folder, split), tagset))
                for split in ("train", options.split)
            )
            scores = [accuracy(TRAINERS[tagger](train), test) for tagger in taggers]
            yield name, *(f"{words:.2f} / {sentences:.1f}" for words, sentences in scores)

    print_table(["Corpus", *taggers], rows())


if __name__ == "__main__":
    main()

"""The `hmm` tagger beside rustling's HMM, both trained on EWT, on text that neither has seen.

python eval/hmm_tagger.py [--words N]
"""

import argparse

from common import print_table, seconds, treebank, unrepeated_text
from peers import rustling_hmm

import postagger

ROUNDS = 3


def row(sentences, tagset):
    corpus = list(postagger.read_corpus(treebank("en_ewt", "train"), tagset))
    model, peer = postagger.train(corpus, "hmm").to_bytes(), rustling_hmm(corpus).timed
    postagger.Tagger.from_bytes(model).predict(sentences[:50])  # so that no compiling is timed
    ours, theirs = [], []
    for _ in range(ROUNDS):  # in turns, each time with a model that has analysed no word yet
        tagger = postagger.Tagger.from_bytes(model)
        ours.append(seconds(lambda tagger=tagger: tagger.predict(sentences)))
        theirs.append(seconds(lambda: peer(sentences)))
    words = sum(map(len, sentences))
    speeds = (f"{words / min(times):,.0f}" for times in (ours, theirs))
    return tagset, *speeds, f"{min(theirs) / min(ours):.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=1_000_000)
    text = postagger.load("english-simple").tag_text(unrepeated_text(parser.parse_args().words))
    sentences = [[token.text for token in sentence] for sentence in text]
    del text
    print_table(["Words/s", "hmm", "rustling", "Ratio"], [row(sentences, "upos")])

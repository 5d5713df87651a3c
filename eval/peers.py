"""Other taggers behind one interface: a function from lists of words to lists of tags."""

import random
import tempfile
from pathlib import Path

import postagger


def _through_nltk(tagger):
    return lambda sentences: [[tag for _, tag in pairs] for pairs in tagger.tag_sents(sentences)]


def _as_pairs(corpus):
    return [list(zip(words, tags, strict=True)) for words, tags in corpus]


def tnt(corpus):
    from nltk.tag import TnT

    tagger = TnT(C=True)
    tagger.train(_as_pairs(corpus))
    return _through_nltk(tagger)


def perceptron(corpus):
    from nltk.tag import PerceptronTagger

    random.seed(0)  # its trainer shuffles with the global generator
    tagger = PerceptronTagger(load=False)
    tagger.train(_as_pairs(corpus))
    return _through_nltk(tagger)


def crfsuite(corpus):
    import nltk
    from nltk.tag import CRFTagger

    tagger = CRFTagger()
    with tempfile.TemporaryDirectory() as folder:
        nltk.data.path.append(folder)  # NLTK writes models only inside its data folders
        tagger.train(_as_pairs(corpus), str(Path(folder) / "model"))
    return _through_nltk(tagger)


def rustling_hmm(corpus):
    from rustling.hmm import HiddenMarkovModel

    sentences, labels = map(list, zip(*corpus, strict=True))
    tags = sorted({tag for each in labels for tag in each})
    model = HiddenMarkovModel(n_states=len(tags), gamma=0.01)
    model.fit(sentences, labels)

    def predict(sentences):
        return [[tags[state] for state in states] for states in model.predict(sentences)]

    predict.timed = model.predict  # it is not charged for our turning its numbers into tags
    return predict


def spacy_small(attribute):
    """en_core_web_sm on given words. `attribute` is tag_, or pos_, which needs its parser too."""
    import spacy
    from spacy.tokens import Doc

    parsing = ["parser", "attribute_ruler"] if attribute == "pos_" else []
    nlp = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger", *parsing])

    def predict(sentences):
        docs = nlp.pipe(Doc(nlp.vocab, words) for words in sentences)
        return [[getattr(token, attribute) for token in doc] for doc in docs]

    return predict


def ours(kind):
    return lambda corpus: postagger.train(corpus, kind).predict


TRAINERS = {
    "simple": ours("simple"),
    "hmm": ours("hmm"),
    "crf": ours("crf"),
    "rustling HMM": rustling_hmm,
    "CRFsuite": crfsuite,
    "NLTK TnT": tnt,
    "NLTK perceptron": perceptron,
}


def accuracy(predict, corpus):
    """The percentages of words and of whole sentences that are right."""
    found = predict([words for words, _ in corpus])
    right = [
        [a == b for a, b in zip(tags, gold, strict=True)]
        for tags, (_, gold) in zip(found, corpus, strict=True)
    ]
    words = sum(map(sum, right)) / sum(map(len, right))
    return 100 * words, 100 * sum(map(all, right)) / len(right)

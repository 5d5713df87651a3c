"""What the bundled English models must know. The sentences are model-labelled."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import postagger

MODELS = Path(postagger.__file__).parent / "models"


@pytest.mark.parametrize(
    "marked",
    [
        "Rinse{VERB} lentils and drain{VERB} well",
        "Book{VERB} tickets for Saturday",
        "Senate blocks{VERB} tax bill{NOUN}",
        "The payment server stores{VERB} every receipt.",
        "Does the boiler leak{VERB}?",
        "Mark{PROPN} said that Will{PROPN} was late.",
        "Mark{VERB} the date in your diary.",
        "i told bill{PROPN} about it",
        "O{INTJ} death, thou{PRON} hast{AUX} pass'd{VERB} by.",
        "It was -8{NUM}°C{NOUN} at dawn.",
        "RT{X} @ana_b{PROPN}: u{PRON} r{AUX} right 🙌{SYM} #truth{PROPN}",
        "Our #garden{NOUN} is full of #bees{NOUN} today",
        "We didn&#39;t{PART} buy salt &amp;{CCONJ} pepper.",
    ],
)
def test_typed_text(marked):
    pieces = re.split(r"\{(\w+)\}", marked)
    [sentence] = postagger.load("english").annotate("".join(pieces[::2]))
    found, end = {token.end: token.upos for token in sentence}, 0
    assert [found.get(end := end + len(piece)) for piece in pieces[:-1:2]] == pieces[1::2]


def test_words_as_other_tokenizers_give_them():
    words = ["I", "think", "it's", "fine", "-LRB-", "really", "-RRB-", ",", "don't", "you", "?"]
    tags = dict(postagger.load("english", "penn").tag(words))
    assert [tags[word] for word in ("it's", "-LRB-", "-RRB-")] == ["PRP", "-LRB-", "-RRB-"]
    assert tags["don't"].startswith("VB")


@pytest.mark.parametrize("model", ["english", "english-hmm", "english-simple"])
def test_lemmas_and_features(model):
    [sentence] = postagger.load(model).annotate("The children were eating our apples.")
    assert [token.lemma for token in sentence] == ["the", "child", "be", "eat", "our", "apple", "."]
    assert "Number=Plur" in str(sentence[1].feats)


def test_context_chooses_a_lemma():
    first, second = postagger.load("english").annotate("She's been ill. She's a nurse.")
    assert (first[1].lemma, second[1].lemma) == ("have", "be")


def test_irregular_forms_that_the_treebank_lacks():
    [sentence] = postagger.load("english").annotate("The geese swam past the oxen.")
    assert [sentence[place].lemma for place in (1, 2, 5)] == ["goose", "swim", "ox"]


def test_the_default_model_is_at_most_15_megabytes():
    assert (MODELS / "english.model").stat().st_size <= 15_000_000


def test_accuracy_on_the_dev_file(shared):
    report = postagger.evaluate("english", shared / "corpora/en_ewt/en_ewt-ud-dev.conllu")
    [scores] = report.scores
    assert scores.word_accuracy > 0.971
    assert scores.lemmas.accuracy > 0.979
    assert scores.features.accuracy > 0.97


def test_the_grammar_gives_only_the_treebanks_labels(shared, samples):
    script = """
import sys, postagger
from collections import Counter
from grammar import Grammar
from labelled import CodedCorpus, WordList
from words import Usage
gold = CodedCorpus.of(postagger.read_corpus(sys.argv[1], "both"))
known = WordList(gold.tags)
sentences = list(known.sure_sentences(known.treebank(gold), 1, 35))
usage = Usage(Counter(word for sentence in sentences for word in sentence))
made = [word for sentence in Grammar(sentences, usage).sentences(50_000) for word in sentence]
print(len(made) >= 50_000, {word.label for word in [*made, *usage.lexicon()]} - set(gold.tags))
"""
    train = shared / "corpora/en_ewt/en_ewt-ud-train.conllu"
    command = [sys.executable, "-c", script, train]
    output = subprocess.check_output(command, cwd=samples / "english", text=True)
    assert output == "True set()\n"

import pytest
from click.testing import CliRunner

import postagger
from postagger.basics.errors import InputError
from postagger.cli.main import cli
from postagger.text import tagsets


def test_every_known_tag_has_a_meaning_of_its_own():
    assert all(map(postagger.explain, tagsets.KNOWN))
    named = [tag for tag in tagsets.PENN if tag.isalpha()]
    assert len(set(map(postagger.explain, named))) == len(named)
    assert len(set(map(postagger.explain, tagsets.UPOS))) == 17


@pytest.mark.parametrize(
    "name, words",
    [
        ("VBZ", "present tense, third person singular"),
        ("sconj", "subordinating"),
        ("Tense=Past", "past tense"),
        ("Case", "role in the clause"),
        ("Number[psor]=Plur", "plural (dogs, they), of the possessor"),
        ("PronType=Int,Rel", "interrogative (who?), or relative"),
        ("NOUN|NNS", "; NNS: noun, plural"),
        ("Mood=Imp|VerbForm=Fin", "a command (go!); VerbForm=Fin: finite"),
    ],
)
def test_meanings(name, words):
    assert words in postagger.explain(name)


def test_the_features_of_english_are_all_explained(shared):
    for text in postagger.read_corpus(shared / "corpora/en_ewt/en_ewt-ud-train.conllu").batches():
        assert all(map(postagger.explain, text.columns["feats"].compact().names()))


@pytest.mark.parametrize("name", ["VBX", "Tense=Soon", "", "Number[x]=Plur", "Tense="])
def test_an_unknown_name_is_refused(name):
    with pytest.raises(InputError, match="is no UPOS tag"):
        postagger.explain(name)


def test_the_command():
    def run(*names):
        return CliRunner().invoke(cli, ["explain", *names], catch_exceptions=False)

    assert run("-LRB-", "NN").stdout == "-LRB-  opening bracket\nNN     " + (
        postagger.explain("NN") + "\n"
    )
    assert run("upos").stdout.count("\n") == 17
    assert run().stdout.count("\nVBZ ") == run().stdout.count("\nTense=Past ") == 1
    assert (run("Tense=Pst").exit_code, "Tense=Past" in run("Tense=Pst").stderr) == (1, True)

import pytest

import postagger

SENTENCES = """\
The the DET DT Definite=Def
mice mouse NOUN NNS Number=Plur
went go VERB VBD Mood=Ind|Tense=Past
home home ADV RB _
. . PUNCT . _

Birds bird NOUN NNS Number=Plur
sang sing VERB VBD Mood=Ind|Tense=Past
loudly loudly ADV RB odd|Degree=Pos
. . PUNCT . _
"""


@pytest.fixture(scope="package")
def lemma_model(tmp_path_factory):
    """The file of a small model that has lemmas and features."""
    folder, rows = tmp_path_factory.mktemp("lemmas"), []
    for sentence in SENTENCES.split("\n\n") * 5:
        for number, line in enumerate(sentence.splitlines(), 1):
            rows.append("\t".join([str(number), *line.split(), *"____"]))
        rows.append("")
    (folder / "a.conllu").write_text("\n".join(rows) + "\n")
    postagger.train(postagger.read_corpus(folder / "a.conllu", "both"), "hmm").save(
        folder / "model"
    )
    return str(folder / "model")

"""What is read is written again."""

import json

import pytest

import postagger
from postagger import read_corpus, write_corpus
from postagger.basics.errors import InputError

TREEBANK = (
    "# newdoc id = x\n# sent_id = x-1\n# text = Fui à praia\n# odd comment\n"
    "1\tFui\tir\tVERB\t_\tMood=Ind\t0\troot\t_\t_\n"
    "2-3\tà\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n"
    "2\ta\ta\tADP\t_\t_\t4\tcase\t_\t_\n"
    "3\ta\to\tDET\tart\t_\t4\tdet\t_\t_\n"
    "3.1\tboa\tbom\tADJ\t_\t_\t_\t_\t4:amod\t_\n"
    "4\tpraia\tpraia\tNOUN\t_\t_\t1\tobl\t_\tNote=a b\n\n"
)
PLUS = (
    "# global.columns = FORM NER ID UPOS\n# sent_id = 1\n"
    "#\tO\t1\tSYM\ncan't\t_\t2-3\t_\nca\tO\t2\tX\nn't\tO\t3\tX\n\nAnn\tB-PER\t1\tX\n\n"
)


@pytest.mark.parametrize("read_size", [7, 1 << 19])
@pytest.mark.parametrize("content", [TREEBANK * 3, TREEBANK.replace("\n", "\r\n") * 2, PLUS])
def test_conllu_to_conllu_gives_the_same_bytes(saved, tmp_path, monkeypatch, content, read_size):
    monkeypatch.setattr("postagger.formats.pieces.READ_SIZE", read_size)
    write_corpus(read_corpus(saved("a.conllu", content)), tmp_path / "b.conllu")
    assert (tmp_path / "b.conllu").read_bytes() == content.encode()


def test_real_treebanks_give_the_same_bytes(shared, tmp_path):
    paths = sorted(shared.glob("corpora/*/*dev.conllu"))
    for path in paths:
        write_corpus(read_corpus(path), tmp_path / "a.conllu")
        assert (tmp_path / "a.conllu").read_bytes().rstrip() == path.read_bytes().rstrip(), path
    assert paths


def test_a_named_tagset_drops_the_other_column(saved, tmp_path):
    write_corpus(read_corpus(saved("a", TREEBANK), "upos"), tmp_path / "b.conllu")
    assert (tmp_path / "b.conllu").read_text("utf-8") == TREEBANK.replace("art", "_")


def test_the_columns_that_conllu_gives(saved):
    (text,) = read_corpus(saved("a", TREEBANK)).batches()
    assert text.columns["lemma"].strings() == ["ir", "a", "o", "praia"]
    assert text.columns["space_after"].strings() == [" ", "", "", " "]
    assert (text.multiwords.starts.tolist(), text.multiwords.forms.strings()) == ([1], ["à"])


def test_conllu_plus_gains_the_columns_that_it_lacks(saved, tagged):
    assert next(iter(read_corpus(saved("a", PLUS)))) == (["#", "ca", "n't"], ["SYM", "X", "X"])
    lines = tagged(saved("a", PLUS), "b", columns="upos,xpos").read_text().splitlines()
    assert lines[0] == "# global.columns = FORM NER ID UPOS XPOS"
    assert lines[3:6] == ["can't\t_\t2-3\t_\t_", "ca\tO\t2\tAUX\tMD", "n't\tO\t3\tPART\tRB"]


def test_conllu_plus_names_its_columns_once(saved, tagged):
    written = tagged([saved("a", "Hi"), saved("b", "Bye")], "c.conllup").read_text()
    assert written.startswith("# global.columns = ID FORM LEMMA") and written.count("global") == 1
    with pytest.raises(InputError, match="different columns"):
        tagged([saved("a", PLUS), saved("b", TREEBANK)], "c.conllu")


def test_a_corpus_keeps_its_lemmas_unless_they_are_asked_for(saved, tagged):
    def rows(*analyses):
        return "".join(
            f"1\tdogs\t{lemma}\tNOUN\t_\t{feats}\t_\t_\t_\t_\n\n" for lemma, feats in analyses
        )

    model = postagger.train(read_corpus(saved("train", rows(("dog", "Number=Plur")) * 9)), "hmm")
    given = saved("a", rows(("DOG", "_"), ("_", "_"), ("_", "Own=Yes")))
    kept = rows(("DOG", "_"), ("dog", "Number=Plur"), ("dog", "Own=Yes"))
    assert tagged(given, "b", model).read_text() == kept
    replaced = rows(("dog", "_"), ("dog", "_"), ("dog", "Own=Yes"))
    assert tagged(given, "b", model, columns="lemma").read_text() == replaced


def test_json_lines_keep_their_other_keys(saved, tagged, tmp_path):
    lines = [
        {"id": 7, "tokens": ["The", "dog"], "tags": ["a", "b"], "meta": {"k": [1, None, "é"]}},
        {"tokens": ["It"], "tags": ["c"], "confidence": [0.5], "ner": ["O"]},
    ]
    path = saved("a.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    write_corpus(read_corpus(path), tmp_path / "b.jsonl")
    assert list(map(json.loads, (tmp_path / "b.jsonl").open(encoding="utf-8"))) == lines
    del lines[1]["confidence"]  # it was the old tags'
    lines[0]["tags"], lines[1]["tags"] = ["DET", "NOUN"], ["PRON"]
    assert list(map(json.loads, tagged(path, "c.jsonl").open(encoding="utf-8"))) == lines

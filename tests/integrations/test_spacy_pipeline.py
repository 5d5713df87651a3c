import multiprocessing
import pickle
import random
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc

import postagger
from postagger.integrations.spacy import pipeline

TEXT = "Mr. Lee can't come.  She _sings_ well-known songs.\n\nDogs barked"
PIECES = ["Dogs", "don't", "U.S.", ".", "?", "_it_", "é", "👍", "\0", "\ufeff", "\u200b", '"']
PIECES += [" "] * 8 + ["\n", "\n\n", "\r\n", "\t", "\u00a0", "\u2029"]


def facts(doc):
    names = ["ORTH", "SPACY", "SENT_START", "TAG", "POS", "MORPH", "LEMMA"]
    return doc.to_array(names).tolist(), doc.user_data


@pytest.fixture(scope="module")
def nlp():
    return pipeline("english-hmm", confidence=True)


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(0)
    return [TEXT, "", " ", *("".join(rng.choices(PIECES, k=rng.randrange(12))) for _ in range(300))]


def test_docs_have_our_words_sentences_and_tags(nlp, texts):
    expected = postagger.load("english-hmm").annotate(texts).by_document()
    for text, doc, sentences in zip(
        texts, nlp.pipe(iter(texts), batch_size=64), expected, strict=True
    ):
        assert doc.text == text
        found = [
            [
                (token.text, token.idx, token.pos_, token.tag_)
                for token in span
                if not token.is_space
            ]
            for span in doc.sents
        ]
        wanted = [[(t.text, t.start, t.upos, t.xpos) for t in tokens] for tokens in sentences]
        assert found == (wanted or [[]] * bool(text))


@pytest.mark.parametrize("text", ["  a  b \n c\td ", "a\n\nb  ", " ", "\na\u00a0b"])
def test_whitespace_is_as_in_spacy(nlp, text):
    ours, theirs = ([(t.text, t.whitespace_) for t in n(text)] for n in (nlp, spacy.blank("xx")))
    assert ours == theirs
    assert {(t.tag_, t.pos_) for t in nlp(text) if t.is_space} == {("_SP", "SPACE")}


def test_pipe_agrees_with_single_calls(nlp, texts):
    assert list(map(facts, nlp.pipe(texts))) == [facts(nlp(text)) for text in texts]


def test_pipe_splits_in_batches_and_streams(nlp, monkeypatch):
    calls, split = [], postagger.Tagger.split
    monkeypatch.setattr(postagger.Tagger, "split", lambda *a: calls.append(1) or split(*a))
    endless = iter(lambda: "Dogs bark.", None)
    assert len(list(zip(range(100), nlp.pipe(endless, batch_size=50), strict=False))) == 100
    assert len(calls) == 2


def test_pipe_takes_docs_contexts_and_disable(nlp):
    items = [("Dogs bark", 1), (Doc(nlp.vocab, ["can't", "go"]), 2), ("can't", 3), ("", 4)]
    found = [(len(d), d.has_annotation("TAG"), n) for d, n in nlp.pipe(items, as_tuples=True)]
    assert found == [(2, True, 1), (2, True, 2), (2, True, 3), (0, True, 4)]
    for doc in (nlp.make_doc(TEXT), *nlp.pipe([TEXT], disable=["postagger"])):
        assert not doc.has_annotation("TAG") and len(list(doc.sents)) == 3
    with pytest.raises(ValueError, match="E1041"):
        list(nlp.pipe(["Fine", None]))
    with pytest.raises(ValueError, match="E088"):
        list(nlp.pipe(["a " * nlp.max_length]))


@pytest.mark.parametrize(("first", "entities"), [(True, []), (False, ["Dogs barked"])])
def test_other_components_run_in_their_order(first, entities):
    nlp = pipeline("english-hmm")
    ruler = nlp.add_pipe("entity_ruler", **({"first": True} if first else {}))
    ruler.add_patterns([{"label": "NAME", "pattern": "Mr. Lee"}])
    if not first:
        ruler.add_patterns([{"label": "ACT", "pattern": [{"TEXT": "Dogs"}, {"POS": "VERB"}]}])
    (doc,) = nlp.pipe([TEXT])
    assert [span.text for span in doc.ents] == ["Mr. Lee", *entities]
    assert doc[-1].pos_ == "VERB"


def test_it_is_saved_with_its_model(tmp_path):
    tagger = postagger.train([(["Cães", "ladram"], ["N", "V"])], "hmm", language="pt")
    nlp = pipeline(tagger, lexicon={"ladram": ["N"]})
    assert nlp.lang == "pt" and [token.tag_ for token in nlp("Cães ladram")] == ["N", "N"]
    expected = facts(nlp("Cães ladram"))
    rebuilt = type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (rebuilt, pickle.loads(pickle.dumps(nlp))):
        assert facts(next(copy.pipe(["Cães ladram"]))) == expected
    nlp.to_disk(tmp_path)
    script = "import spacy, sys; print(*(t.tag_ for t in spacy.load(sys.argv[1])('Cães ladram')))"
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert output == "N N\n"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_two_processes(nlp, texts, method, monkeypatch):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system cannot {method}")
    monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context(method))
    docs = nlp.pipe(texts[:20], n_process=2, batch_size=3)
    assert list(map(facts, docs)) == list(map(facts, nlp.pipe(texts[:20])))


def test_memory_zones(nlp):
    for _ in range(2):
        with nlp.memory_zone():
            assert next(nlp.pipe(["Zyzzyvas flew"]))[0].text == "Zyzzyvas"
    assert "Zyzzyvas" not in nlp.vocab.strings


def test_lemmas_and_features(lemma_model, texts):
    nlp = pipeline(lemma_model)
    (doc,) = nlp.pipe(["Birds  went."])
    assert [token.lemma_ for token in doc] == ["bird", " ", "go", "."]
    assert doc[2].morph.get("Mood") == ["Ind"]
    assert list(map(facts, nlp.pipe(texts[:60]))) == [facts(nlp(text)) for text in texts[:60]]
    assert not pipeline(lemma_model, columns=["feats"])("Birds").has_annotation("LEMMA")


CONTRACTED = """\
# text = Vou ao rio.
1 Vou ir VERB _ Person=1
2-3 ao _ _ _ _
2 a a ADP _ _
3 o o DET _ Gender=Masc
4 rio rio NOUN _ Gender=Masc
5 . . PUNCT _ _

# text = Dar-lho quero.
1-3 Dar-lho _ _ _ _
1 Dar dar VERB _ VerbForm=Inf
2 lhe ele PRON _ Case=Dat
3 o ele PRON _ Case=Acc|Gender=Masc
4 quero querer VERB _ Person=1
5 . . PUNCT _ _

"""


def test_a_contraction_is_one_token_with_the_analyses_of_its_words(tmp_path):
    rows = [
        line if not line[:1].isdigit() else "\t".join([*line.split(), *"____"])
        for line in (CONTRACTED * 20).splitlines()
    ]
    (tmp_path / "a.conllu").write_text("\n".join(rows) + "\n")
    tagger = postagger.train(postagger.read_corpus(tmp_path / "a.conllu"), "hmm", language="pt")
    nlp, text = pipeline(tagger), "Vou ao rio. Dar-lho quero."
    given = Doc(nlp.vocab, [token.text for token in nlp.make_doc(text)])
    for doc in (nlp(text), next(nlp.pipe([text])), nlp(given)):
        assert [(t.text, t.pos_, t.lemma_, str(t.morph)) for t in (doc[1], doc[2], doc[4])] == [
            ("ao", "ADP", "a o", "Gender=Masc"),
            ("rio", "NOUN", "rio", "Gender=Masc"),
            ("Dar-lho", "VERB", "dar ele ele", "Case=Dat|Gender=Masc|VerbForm=Inf"),
        ]
    assert nlp(text).text == text

import multiprocessing
import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.matcher import Matcher
from spacy.tokens import Doc
from spacy.training import Example

import postagger
from postagger.basics.errors import InputError, ModelError

TEXT = "The dogs came back. She sings better songs."
TAGS = ["DT", "NNS", "VBD", "RB", ".", "PRP", "VBZ", "JJR", "NNS", "."]
POS = ["DET", "NOUN", "VERB", "ADV", "PUNCT", "PRON", "VERB", "ADJ", "NOUN", "PUNCT"]


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("postagger", config={"model": "english-hmm", **config})
    return nlp


def tags(doc):
    return [token.tag_ for token in doc]


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("postagger")
    return nlp


@pytest.fixture
def position_model(tmp_path):
    """A model that shows sentences: it tags the first word of each FIRST, and the rest LATER."""
    corpus = [(["a"] * size, ["FIRST"] + ["LATER"] * (size - 1)) for size in range(1, 9)] * 20
    postagger.train(corpus, "hmm").save(tmp_path / "position.model")
    return str(tmp_path / "position.model")


def test_the_entry_point_is_found_and_light():
    script = (
        "import spacy, sys; nlp = spacy.blank('en');"
        "assert nlp.has_factory('postagger') and 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_it_sets_tags_and_morphology_but_no_boundaries(nlp):
    doc = nlp(TEXT)
    assert tags(doc) == TAGS
    assert [token.pos_ for token in doc] == POS
    assert doc[1].morph.to_dict() == {"Number": "Plur"}
    assert doc[2].morph.get("Tense") == ["Past"]
    assert doc[7].morph.get("Degree") == ["Cmp"]
    assert not doc.has_annotation("SENT_START")
    assert set(TAGS) < set(nlp.pipe_labels["postagger"])


def test_the_tokenizers_cache_grows_unless_the_user_chose_its_size(nlp):
    assert nlp.tokenizer.max_cache_size > spacy.blank("en").tokenizer.max_cache_size
    chosen = spacy.blank("en")
    chosen.tokenizer.max_cache_size = 5
    chosen.add_pipe("postagger")
    assert chosen.tokenizer.max_cache_size == 5


def test_matcher_patterns(nlp):
    matcher = Matcher(nlp.vocab)
    matcher.add(
        "rule", [[{"POS": "NOUN"}, {"TAG": "VBD", "MORPH": {"IS_SUPERSET": ["Tense=Past"]}}]]
    )
    assert [span.text for span in matcher(nlp(TEXT), as_spans=True)] == ["dogs came"]


def test_whitespace_and_italics_are_hidden(nlp):
    doc = nlp("  The dogs\ncame \t back.\n\nShe _sings_ better\u00a0songs. ")
    assert [token.tag_ for token in doc if token.text.strip("_ \t\n\u00a0")] == TAGS
    assert {(token.tag_, token.pos_) for token in doc if token.is_space} == {("_SP", "SPACE")}


@pytest.mark.parametrize("batch_size", [1, 2, 100])
def test_pipe_agrees_with_single_calls(nlp, batch_size):
    texts = ["", TEXT, " ", "Book", "it", "", "Zoë’s café 👍\0 opens", "\n\n"]
    docs = nlp.pipe(texts, batch_size=batch_size)
    assert list(map(tags, docs)) == [tags(nlp(text)) for text in texts]


@pytest.mark.parametrize(
    ("marks", "firsts"),
    [
        (None, [0, 4]),
        ([True, False, True, False, False, False], [0, 2]),
        ([True, False, False, True, False, False], [0, 4]),  # the start is whitespace
        ([True, True, None, None, None, None], [0, 1, 4]),
    ],
)
def test_boundaries_are_kept_or_found(position_model, marks, firsts):
    nlp = pipeline(model=position_model)
    doc = Doc(nlp.vocab, ["Go", "home", "!", "\n", "Stay", "here"], sent_starts=marks)
    before = [token.is_sent_start for token in doc]
    assert [token.i for token in nlp(doc) if token.tag_ == "FIRST"] == firsts
    assert [token.is_sent_start for token in doc] == before


def test_other_tags_set_tag_only(position_model):
    doc = pipeline(model=position_model)("Go home")
    assert tags(doc) == ["FIRST", "LATER"]
    assert not doc.has_annotation("POS") and not doc.has_annotation("MORPH")


def test_a_upos_model_sets_both(tmp_path):
    postagger.train([(["dogs", "bark"], ["NOUN", "VERB"])], "hmm").save(tmp_path / "upos.model")
    doc = pipeline(model=str(tmp_path / "upos.model"))("dogs bark")
    assert tags(doc) == [token.pos_ for token in doc] == ["NOUN", "VERB"]


@pytest.mark.parametrize(
    ("overwrite", "expected"), [(True, ("NNS", "Number=Plur")), (False, ("NN", ""))]
)
def test_overwrite(overwrite, expected):
    nlp = pipeline(overwrite=overwrite, confidence=True)
    doc = nlp.make_doc(TEXT)
    doc[1].tag_ = "NN"
    nlp(doc)
    assert (doc[1].tag_, str(doc[1].morph)) == expected
    assert (doc[1]._.tag_confidence is not None) == overwrite
    assert doc[2].tag_ == "VBD"


def test_confidence_is_the_tags_probability():
    doc = pipeline(confidence=True)("Time flies like an arrow")
    table = postagger.load("english-hmm", "penn").probabilities([token.text for token in doc])
    expected = [row[token.tag_] for row, token in zip(table, doc, strict=True)]
    assert [token._.tag_confidence for token in doc] == pytest.approx(expected, abs=1e-5)


def test_a_lexicon_takes_either_kind_of_tag(tmp_path):
    (tmp_path / "words.txt").write_text("dogs PROPN\ncame VBN\n")
    for lexicon in (str(tmp_path / "words.txt"), {"dogs": ["PROPN"], "came": "VBN"}):
        doc = pipeline(lexicon=lexicon)(TEXT)
        assert (doc[1].pos_, doc[2].tag_) == ("PROPN", "VBN")
    with pytest.raises(InputError, match="NOM"):
        pipeline(lexicon={"dogs": ["NOM"]})(TEXT)


@pytest.mark.parametrize("in_file", [True, False])
def test_it_is_saved_with_its_model_and_lexicon(tmp_path, in_file):
    model, lexicon = tmp_path / "my.model", tmp_path / "words.txt"
    postagger.load("english-hmm").save(model)
    lexicon.write_text("dogs NNP\n")
    entries = {"dogs": ["NNP"], "Node.js": ["PROPN"], "C#": ["PROPN"], "US$": ["SYM"]}
    nlp = pipeline(model=str(model), lexicon=str(lexicon) if in_file else entries)
    nlp.initialize()
    expected = tags(nlp(TEXT))
    assert expected[1] == "NNP"
    nlp.to_disk(tmp_path / "pipeline")
    model.unlink()
    lexicon.unlink()
    assert tags(spacy.load(tmp_path / "pipeline")(TEXT)) == expected
    assert tags(pipeline(model=str(model)).from_bytes(nlp.to_bytes())(TEXT)) == expected
    assert tags(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected


def test_errors_go_to_the_handler():
    nlp, seen = pipeline(model="missing.model"), []
    with pytest.raises(ModelError, match="no such model"):
        list(nlp.pipe([TEXT]))
    nlp.set_error_handler(lambda name, component, docs, error: seen.append((name, len(docs))))
    assert list(nlp.pipe([TEXT, TEXT])) == []
    assert seen == [("postagger", 2)]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_two_processes(method, monkeypatch):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system cannot {method}")
    monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context(method))
    docs = list(pipeline(confidence=True).pipe([TEXT] * 4, n_process=2, batch_size=1))
    alone = pipeline(confidence=True)(TEXT)
    for doc in docs:
        for token, expected in zip(doc, alone, strict=True):
            assert (token.tag_, str(token.morph)) == (expected.tag_, str(expected.morph))
            assert token._.tag_confidence == expected._.tag_confidence


def test_labels_outlive_a_memory_zone():
    nlp = pipeline()
    with nlp.memory_zone():
        first = tags(nlp(TEXT))
    assert tags(nlp(TEXT)) == first


def test_evaluate(nlp):
    gold = {"tags": ["NN", *TAGS[1:]], "pos": POS}
    scores = nlp.evaluate([Example.from_dict(nlp.make_doc(TEXT), gold)])
    assert (scores["tag_acc"], scores["pos_acc"]) == pytest.approx((0.9, 1))


@pytest.mark.parametrize("exclude", [["ner"], ["ner", "attribute_ruler"]])
def test_it_replaces_the_tagger_of_a_trained_pipeline(exclude):
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's en_core_web_sm")
    nlp = spacy.load("en_core_web_sm", exclude=exclude)
    nlp.replace_pipe("tagger", "postagger")
    doc = nlp(TEXT)
    assert tags(doc) == TAGS
    assert [token.lemma_ for token in doc if token.pos_ in ("NOUN", "VERB")] == [
        "dog",
        "come",
        "sing",
        "song",
    ]
    assert [chunk.text for chunk in doc.noun_chunks] == ["The dogs", "She", "better songs"]


@pytest.mark.parametrize("copies", [1, 30])
def test_it_sets_the_models_lemmas_and_features(lemma_model, copies):
    doc = pipeline(model=lemma_model)("The mice\nsang loudly. " * copies)
    assert [(token.lemma_, str(token.morph)) for token in doc] == copies * [
        ("the", "Definite=Def"),
        ("mouse", "Number=Plur"),
        ("\n", ""),
        ("sing", "Mood=Ind|Tense=Past"),
        ("loudly", "Degree=Pos"),  # spaCy has no room for the rest
        (".", ""),
    ]


def test_columns_leaves_lemmas_to_others(lemma_model):
    doc = pipeline(model=lemma_model, columns=["xpos"])("Birds sang")
    assert not doc.has_annotation("LEMMA")
    assert str(doc[1].morph) == "Tense=Past|VerbForm=Fin"


def test_lemmas_are_pinned_kept_and_scored(lemma_model):
    nlp = pipeline(model=lemma_model, lexicon={"mice": {"NOUN": "rodent"}}, overwrite=False)
    doc = nlp.make_doc("The mice went home")
    doc[2].lemma_, doc[3].tag_ = "wend", "NN"
    assert [token.lemma_ for token in nlp(doc)] == ["the", "rodent", "wend", ""]
    gold = {"lemmas": ["the", "mouse"], "morphs": ["Definite=Def", "Number=Plur"]}
    scores = nlp.evaluate([Example.from_dict(nlp.make_doc("The mice"), gold)])
    assert (scores["lemma_acc"], scores["morph_acc"]) == (0.5, 1)


def test_a_saved_config_needs_no_newer_key(tmp_path):
    pipeline().to_disk(tmp_path)
    config = (tmp_path / "config.cfg").read_text()
    assert "columns = null\n" in config
    (tmp_path / "config.cfg").write_text(config.replace("columns = null\n", ""))
    assert tags(spacy.load(tmp_path)(TEXT)) == TAGS

import logging
import random
import tracemalloc

import numpy as np
import pytest

import postagger
from postagger.basics.errors import InputError
from postagger.decoding.spelling import Spellings
from postagger.kernels.arrays import starts_of
from postagger.network import hidden
from postagger.network.choices import Choices
from postagger.network.features import is_quote
from postagger.network.model import CrfModel
from postagger.network.network import Lesson, Network, Weights, loss_and_gradient


def test_the_gradient_is_the_slope_of_the_loss():
    rng, shape, words, labels = np.random.default_rng(0), hidden.Shape(64, 1), 12, 4
    network = Network.random(shape, 2, np.arange(3), labels, rng)
    network = network.with_attributes(4)
    # Two groups: options of the attributes {0}, {0, 1}, {} and of {2, 3}, {1}.
    choices = Choices.of(
        np.array([0, 0, 0, 1, 1], np.int32),
        np.log(np.array([0.5, 0.3, 0.2, 0.9, 0.1], np.float32)),
        starts_of([1, 2, 0, 2, 1]),
        np.array([0, 0, 1, 2, 3, 1], np.int32),
        4,
    )
    weights = Weights(*(rng.normal(0, 0.3, part.shape) for part in network.weights))
    lesson = Lesson(
        sentence_starts=starts_of([7, 1, 4]),
        vectors=rng.normal(size=(words, 2)),
        quotes=np.isin(np.arange(words), [1, 4, 5, 9, 11]),
        labels=rng.integers(labels, size=(words, 2), dtype=np.int32),
        shares=rng.dirichlet([1, 1], words),
        unit_noise=2.0 * rng.integers(2, size=(words, shape.units)),
        choices=choices,
        answers=rng.integers(-1, 5, size=(words, 2), dtype=np.int32),
    )
    _, gradient, d_vectors = loss_and_gradient(shape, weights, lesson)
    for part, slope in zip((*weights, lesson.vectors), (*gradient, d_vectors), strict=True):
        numerical = np.empty_like(part)
        for cell in np.ndindex(part.shape):
            losses, value = [], part[cell]
            for part[cell] in (value + 1e-6, value - 1e-6):
                losses.append(loss_and_gradient(shape, weights, lesson)[0])
            part[cell], numerical[cell] = value, (losses[0] - losses[1]) / 2e-6
        assert slope == pytest.approx(numerical, abs=1e-5)


def test_integer_tagging_agrees_with_the_float_loss(sample, monkeypatch):
    monkeypatch.setattr(CrfModel, "_odds", 1e99)
    monkeypatch.setattr(CrfModel, "_most_candidates", 200)
    monkeypatch.setattr(CrfModel, "_context_margin", 200.0)
    tagger = postagger.train(sample, "crf", epochs=12).with_tagset("both")
    model, words = tagger._model, ["He", "said", '"', "go", "home", '"', "to", "Ann", "."]
    (tags,) = tagger.predict([words])
    network, spellings = model.network(), Spellings.of("\0".join(words))
    lesson = Lesson(
        starts_of([len(words)]),
        network.vectors(model._features.find(spellings.keys)),
        is_quote(spellings),
        np.array([[tagger.label_tags().index(tag)] for tag in tags], np.int32),
        np.ones((len(words), 1), np.float32),
    )
    monkeypatch.setattr("postagger.network.network.LEXICAL_LOSS_WEIGHT", 0.0)
    loss = loss_and_gradient(network.shape, network.weights, lesson)[0]
    assert tagger.log_probability(words, tags) == pytest.approx(-loss, rel=0.03)


def test_a_seed_gives_the_same_file(sample):
    files = [postagger.train(sample[:30], "crf", epochs=2, seed=s).file for s in (1, 1, 2)]
    assert files[0].to_bytes() == files[1].to_bytes()
    assert not np.array_equal(files[0].arrays["output"], files[2].arrays["output"])


@pytest.mark.parametrize("tags", [["DET", "NOUN", "VERB"], ["X", "X", "X"]])
def test_one_sentence_trains(tags):
    words = ["the", "dog", "barks"]
    assert postagger.train([(words, tags)], "crf").predict([words]) == [tags]


def test_it_remembers_beyond_its_window():
    rng = random.Random(0)
    corpus = [
        ([cue, *["gap"] * gaps, "x"], ["CUE", *["GAP"] * gaps, cue.upper()])
        for cue, gaps in zip(rng.choices("ab", k=300), rng.choices(range(1, 8), k=300), strict=True)
    ]
    tagger = postagger.train(corpus, "crf", epochs=10)
    assert [tagger.tag([cue, *["gap"] * 7, "x"])[-1][1] for cue in "ab"] == ["A", "B"]


def test_dev_reports_each_epoch_and_keeps_the_best(sample, caplog):
    # The better the model learns, the worse it does on a dev corpus of one wrong tag.
    dev = [(words, ["NOUN|NN"] * len(words)) for words, _ in sample[40:60]]
    with caplog.at_level(logging.INFO, "postagger"):
        tagger = postagger.train(sample[:40], "crf", dev=dev, epochs=6)
    scores = [record.args[1] for record in caplog.records if record.msg.startswith("Epoch")]
    found = [tag for tags in tagger.with_tagset("both").predict(w for w, _ in dev) for tag in tags]
    assert len(scores) == 6
    assert 100 * found.count("NOUN|NN") / len(found) == pytest.approx(max(scores))
    assert max(scores) > scores[-1]


@pytest.mark.parametrize("tagset, tag", [("upos", "SYM"), ("both", "X|GENE")])
def test_english_adapts_to_a_field_and_forgets_little(samples, tagset, tag):
    english = postagger.load("english", tagset)
    sample = list(postagger.read_corpus(samples / "sample.conllu", tagset))
    general = [words for words, _ in sample[100:]]
    noun = "NOUN" if tagset == "upos" else "NOUN|NN"
    field = []
    for words, tags in sample[:100]:
        field.append((words, tags))
        if noun in tags:
            place = tags.index(noun)
            words, tags = list(words), list(tags)
            words[place], tags[place] = "hedgehog", tag
            field.append((words, tags))
    adapted = postagger.train(field, "crf", init=english).with_tagset(tagset)
    assert adapted.tag(["We", "found", "the", "hedgehog", "again", "."])[3][1] == tag
    assert adapted.tagsets[:2] == ("upos", "xpos")
    assert adapted.file.fields["credit"] == english.file.fields["credit"]
    before, after = (np.concatenate(t.predict(general)) for t in (english, adapted))
    assert (before == after).mean() > 0.96


def test_continuing_needs_a_crf_and_its_tagset(sample):
    with pytest.raises(InputError, match="only from a crf"):
        postagger.train(sample, "crf", init=postagger.load("english-hmm"))
    upos_only = postagger.train([(["a"], ["DET"])], "crf", epochs=1)
    with pytest.raises(InputError, match="cannot answer in xpos"):
        postagger.train([(["a"], ["DT"])], "crf", init=upos_only)


def test_a_corpus_with_no_sentence_breaks_trains_in_pieces():
    words, tags = ["the", "dog", "barks"] * 20_000, ["DET", "NOUN", "VERB"] * 20_000
    postagger.train([(words[:3], tags[:3])], "crf", epochs=1)  # so that no compiling is traced
    tracemalloc.start()
    tagger = postagger.train([(words, tags)], "crf", epochs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tagger.predict([words[:6]]) == [tags[:6]]
    assert peak < 50e6  # in one batch it takes 500 MB

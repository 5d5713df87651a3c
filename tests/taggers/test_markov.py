"""The count-based taggers against counts made by hand, and their distributions."""

from collections import Counter

import numpy as np
import pytest

import postagger
from postagger.decoding.spelling import Spellings
from postagger.taggers import Counts
from postagger.taggers.markov.smoothing import Backoff


def test_counts_match_a_tally(sample):
    counts = Counts.of(sample)
    boundary = len(counts.tags)
    names = [*counts.tags, "-"]
    runs, run_counts = counts.transitions(counts.tag_ids, boundary, order=2)
    expected = Counter()
    for _, tags in sample:
        padded = ["-", "-", *tags, "-"]
        expected.update(zip(padded, padded[1:], padded[2:], strict=False))
    found = {tuple(names[s] for s in run): n for run, n in zip(runs, run_counts, strict=True)}
    assert found == expected
    entries = counts.emissions
    the = (entries.words == counts.words.index("the")) & (entries.labels == names.index("DET|DT"))
    assert entries.counts[the] == sum(words.count("the") for words, _ in sample)


@pytest.mark.parametrize("kind", ["simple", "hmm"])
def test_shards_add_up_to_the_same_file_in_any_order(sample, kind):
    shards = Counts.of(sample[120:]) + Counts.of([]) + Counts.of(sample[:120])
    assert shards.tagger(kind).to_bytes() == postagger.train(sample, kind).to_bytes()


def test_witten_bell_by_hand():
    # In the general context: outcome 0 three times, 1 once. In the particular one: 1 once.
    keys, outcomes = np.array([[7, 8], [7, 9]]), np.array([0, 1], np.int32)
    backoff = Backoff(keys, outcomes, np.array([[3, 3], [1, 1]], "f"), np.ones(2))
    found = backoff.probabilities(np.array([[7, 9], [7, 5], [4, 5]]), np.full(4, 0.25, "f"))
    general = (np.array([3, 1, 0, 0]) + 2 * 0.25) / (4 + 2)
    assert found == pytest.approx(np.array([(general + np.eye(4)[1]) / 2, general, [0.25] * 4]))


@pytest.mark.parametrize("options", [{}, {"order": 1, "lexicalise": 0}, {"lexicalise": 5}])
def test_smoothed_distributions_sum_to_one(sample, options):
    model = postagger.train(sample, "hmm", **options)._model
    assert np.exp(model.chain.rows).sum(axis=1) == pytest.approx(1, abs=1e-5)
    unseen = model._word_tags.contexts(Spellings.of("zorblat\0Q-17\0\0a@b.org"))
    shares = model._word_tags.probabilities(unseen, np.ones(4, "f"))
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-5)

    # Each state emits the words seen, and one never seen for each that was seen once, and one.
    vocabulary = Counts.of(sample).emissions
    analysis = model.analyse(vocabulary.spellings, None)
    words, labels = np.indices(analysis.plausibility.shape).reshape(2, -1)
    states = model.candidates.states[analysis.classes[words], labels]
    scores = np.log(analysis.plausibility.ravel()) + model.candidates.state_scores[states]
    copies = np.where(vocabulary.frequencies == 1, 2, 1)[words]
    emitted = np.bincount(states, copies * np.exp(scores))
    prior = model._word_tags.prior
    emitted[: len(prior)] += prior / model._mass[: len(prior)]
    assert emitted == pytest.approx(1, abs=1e-4)


def test_the_textbook_model_has_a_state_for_each_tag(sample):
    tagger = postagger.train(sample, "hmm", order=1, lexicalise=0)
    chain = tagger._model.chain
    assert chain.rows.shape == (len(tagger.label_tags()) + 1,) * 2
    assert not chain.second_order


def test_the_end_state_counts():
    corpus = [(["x", "y", "z"], ["A", "B", "C"]), (["x", "y"], ["A", "D"])] * 20
    tagger = postagger.train(corpus, "hmm")
    assert tagger.predict([["x", "y"], ["x", "y", "z"]]) == [["A", "D"], ["A", "B", "C"]]


def test_only_second_order_sees_two_tags_back():
    corpus = [(["a", "m", "x"], ["A", "M", "X"])] * 90 + [(["b", "m", "x"], ["B", "M", "Y"])] * 60
    sentence = [["b", "m", "x"]]
    assert postagger.train(corpus, "hmm").predict(sentence) == [["B", "M", "Y"]]
    assert postagger.train(corpus, "hmm", order=1).predict(sentence) == [["B", "M", "X"]]


def test_the_prior_of_the_simple_tagger():
    # "run" is more often a noun, but a much larger share of the verbs.
    corpus = [(["run"], ["NOUN"])] * 30 + [(["run"], ["VERB"])] * 20 + [(["dog"], ["NOUN"])] * 300
    bayes = postagger.train(corpus, "simple")
    assert bayes.probabilities(["run"])[0] == pytest.approx({"NOUN": 0.6, "VERB": 0.4}, abs=0.01)
    assert bayes.log_probability(["run"], ["NOUN"]) == pytest.approx(np.log(30 / 350), abs=0.02)
    assert postagger.train(corpus, "simple", prior="uniform").tag(["run"]) == [("run", "VERB")]


def test_unknown_words_are_judged_by_spelling_in_any_language():
    stems = ["кол", "мар", "вет", "дум", "пис", "лет"]
    corpus = [([stem + "ать"], ["V"]) for stem in stems] + [
        ([stem + "ость"], ["N"]) for stem in stems
    ]
    corpus += [([stem.title()], ["P"]) for stem in stems] + [([f"{n}7"], ["D"]) for n in range(6)]
    tagger = postagger.train(corpus, "simple")
    assert tagger.predict([["гулять", "бегать", "радость", "Юг", "1984"]])[0][1:] == list("VNPD")


def test_a_thousand_tags_need_no_table_of_triples():
    rng = np.random.default_rng(0)
    tags = rng.integers(1254, size=(2000, 10))
    corpus = [([f"w{tag}" for tag in row], [f"T{tag}" for tag in row]) for row in tags]
    tagger = postagger.train(corpus, "hmm")
    assert tagger._model.chain.rows.nbytes < 50e6
    assert tagger.predict([corpus[0][0]]) == [corpus[0][1]]

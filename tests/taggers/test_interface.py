"""What every kind of tagger promises."""

import pickle
import random
import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

import postagger
from postagger.basics.errors import InputError
from postagger.decoding import word_cache
from postagger.kernels.spans import Spans
from postagger.text.text import Text

WORDS = ["The", "old", "zorblats", "run", "to", "Paris", "."]


@pytest.fixture(scope="module", params=["simple", "hmm", "crf"])
def small(request):
    """A tagger with so few tags that every labelling can be listed: two UPOS, three pairs."""
    rng = random.Random(0)
    tags = ["NOUN|NN", "VERB|VB", "VERB|VBP"]
    corpus = [
        (rng.choices(["a", "b", "Cc", "dd"], k=length), rng.choices(tags, [3, 1, 1], k=length))
        for length in rng.choices(range(1, 6), k=60)
    ]
    return postagger.train(corpus, request.param, epochs=2)


@pytest.mark.parametrize("tagset", ["both", "upos"])
def test_answers_agree_with_listing_every_labelling(small, tagset):
    tagger, words = small.with_tagset(tagset), ["a", "unseen", "Cc", "b"]
    scores = {tags: tagger.log_probability(words, tags) for tags in product(tagger.tags, repeat=4)}
    total = logsumexp(list(scores.values()))
    ranked = sorted(scores, key=scores.get, reverse=True)
    if tagger.kind == "crf":
        assert total == pytest.approx(0, abs=1e-5)
    if tagset == "both":
        assert tagger.predict([words]) == [list(ranked[0])]
    found = tagger.nbest(words, 16)
    assert [score for _, score in found] == pytest.approx(
        [scores[t] for t in ranked[:16]], abs=1e-5
    )
    assert all(score == pytest.approx(scores[tuple(tags)], abs=1e-5) for tags, score in found)
    for position, probabilities in enumerate(tagger.probabilities(words)):
        expected = Counter()
        for tags, score in scores.items():
            expected[tags[position]] += np.exp(score - total)
        assert probabilities == pytest.approx(expected, abs=1e-5)


def test_the_calls_agree_with_each_other(tagger):
    (tags,) = tagger.predict([WORDS])
    assert tagger.tag(iter(WORDS)) == list(zip(WORDS, tags, strict=True))
    assert tagger.tag_sents(s for s in ([], tuple(WORDS))) == [[], tagger.tag(WORDS)]
    confidence = tagger.decode(Text.of([WORDS]), confidence=True).confidence
    expected = [each[tag] for each, tag in zip(tagger.probabilities(WORDS), tags, strict=True)]
    assert confidence == pytest.approx(expected)
    (pairs,) = tagger.with_tagset("both").predict([WORDS])
    (penn,) = tagger.with_tagset("penn").predict([WORDS])
    assert pairs == [f"{upos}|{xpos}" for upos, xpos in zip(tags, penn, strict=True)]
    assert tagger.with_tagset("universal").tag(WORDS)[-1] == (".", ".")


def test_it_learns_its_training_data(tagger, sample):
    found = tagger.with_tagset("both").predict(words for words, _ in sample)
    pairs = [
        pair for a, (_, b) in zip(found, sample, strict=True) for pair in zip(a, b, strict=True)
    ]
    assert sum(a == b for a, b in pairs) / len(pairs) > 0.85


def test_any_labelling_has_a_finite_score_below_the_best(tagger):
    best = tagger.nbest(WORDS, 1)[0][1]
    for tag in tagger.tags:
        assert -np.inf < tagger.log_probability(WORDS, [tag] * len(WORDS)) < best


def test_empty_sentences(tagger):
    assert tagger.tag([]) == tagger.probabilities([]) == tagger.predict([]) == []
    assert tagger.predict([[], []]) == [[], []]
    assert tagger.tag_text(" \n") == []
    assert tagger.nbest([], 3) == [([], tagger.log_probability([], []))]


def test_odd_words_get_tags(tagger):
    words = ["", " ", "\0", "a\0b", "\ud800", "\ufeff", "İ", "x" * 100_000, "漢字", "👍🏽"]
    assert [word for word, _ in tagger.tag(words)] == words
    assert np.isfinite(tagger.log_probability(words, tagger.predict([words])[0]))


def test_typography_changes_no_tag(tagger):
    plain = ["He", "said", '"', "it", "is", "n't", "café", '"', "--", "twice", "..."]
    typeset = ["He", "said", "“", "it", "is", "n’t", unicodedata.normalize("NFD", "café"), "”"]
    assert tagger.probabilities([*typeset, "—", "twi\u00adce", "…"]) == tagger.probabilities(plain)


def test_markup_is_hidden_from_its_sentence(tagger):
    marked = Text.of([["_", "The", "_", *WORDS[1:]]]).replace(markup=np.array([0, 2]))
    found, plain = tagger.decode(marked, True), tagger.decode(Text.of([WORDS]), True)
    for with_markup, without in zip(found, plain, strict=True):
        assert np.delete(with_markup, [0, 2]).tolist() == without.tolist()


@pytest.mark.parametrize("call", ["tag", "predict", "tag_sents", "probabilities"])
def test_a_bare_string_is_refused(tagger, call):
    with pytest.raises(TypeError, match="list of words"):
        getattr(tagger, call)("Time flies")


def test_bad_arguments_are_named(tagger):
    with pytest.raises(InputError, match="2 words but 1 tags"):
        tagger.log_probability(["a", "b"], ["DET"])
    with pytest.raises(InputError, match="no upos tag 'NOPE'"):
        tagger.log_probability(["a"], ["NOPE"])
    with pytest.raises(InputError, match="n must be"):
        tagger.nbest(["a"], 0)
    with pytest.raises(InputError, match=r"'Python'.*'NOPE'"):
        tagger.with_lexicon({"Python": ["NOPE"]})
    with pytest.raises(InputError, match="Allow 1 to"):
        tagger.with_lexicon({"Python": []})


def test_a_lexicon_pins_words_in_a_new_tagger(tagger):
    before = tagger.tag(WORDS)
    pinned = tagger.with_lexicon({"The": ["INTJ"]}).with_lexicon({"run": ["sym", "NUM"]})
    for copy in (pinned, pickle.loads(pickle.dumps(pinned))):
        probabilities = copy.probabilities(WORDS)
        assert probabilities[0]["INTJ"] == pytest.approx(1)
        assert probabilities[3]["SYM"] + probabilities[3]["NUM"] == pytest.approx(1)
    assert tagger.tag(WORDS) == before
    assert pinned.fingerprint != tagger.fingerprint != tagger.with_tagset("xpos").fingerprint


def test_the_neighbours_of_a_pinned_word_adapt():
    corpus = [(["time", "flies"], ["NOUN", "VERB"])] * 9 + [
        (["time", "flies"], ["VERB", "NOUN"])
    ] * 4
    tagger = postagger.train(corpus, "hmm")
    assert tagger.predict([["time", "flies"]]) == [["NOUN", "VERB"]]
    assert tagger.with_lexicon({"time": ["VERB"]}).predict([["time", "flies"]]) == [
        ["VERB", "NOUN"]
    ]


def test_threads_batches_and_a_full_cache_change_nothing(tagger, sample, monkeypatch):
    sentences = [[*words, f"new{number}"] for number, (words, _) in enumerate(sample)]
    expected = tagger.predict(sentences)
    assert tagger.predict(sentences * 10) == expected * 10
    monkeypatch.setattr(word_cache, "MOST_BYTES", 20_000)
    fresh = pickle.loads(pickle.dumps(tagger))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda words: fresh.predict([words])[0], sentences)) == expected
        assert [[tag for _, tag in pairs] for pairs in pool.map(fresh.tag, sentences)] == expected
    assert all(not cache._is_full() for cache in fresh._decoder._caches.idle)
    assert fresh.probabilities(sentences[0]) == tagger.probabilities(sentences[0])


def test_a_full_cache_keeps_its_earliest_words(tagger, monkeypatch):
    words = [f"word{number}" for number in range(130)]
    expected = tagger.predict([words[:50], words[30:]])
    monkeypatch.setattr(word_cache, "capacity", lambda model: 100)
    fresh = pickle.loads(pickle.dumps(tagger))
    fresh.predict([words[:90], words[:5]])
    fresh.predict([words[110:]])
    (cache,) = fresh._decoder._caches.idle
    assert cache._numbering.spans().strings() == words[:50] + words[110:]
    # The second fits only in an empty cache.
    assert [fresh.predict([some])[0] for some in (words[:50], words[30:])] == expected


def test_a_sentence_of_100_000_words(tagger):
    (tags,) = tagger.predict([WORDS * 14_300])
    assert len(tags) == 100_100
    assert tags[700:707] == tags[70_000:70_007]


def test_training_tag_counts():
    corpus = [(["a", "a", "b", "b"], ["NOUN|NN", "VERB|VB", "VERB|VB", "VERB|VBP"])]
    tagger, words = postagger.train(corpus, "hmm"), Spans.of(["b", "z", "a", "b"])
    assert tagger.training_tag_counts(words).tolist() == [1, 0, 2, 1]
    assert tagger.with_tagset("xpos").training_tag_counts(words).tolist() == [2, 0, 2, 2]


def test_tag_text_gives_places_in_the_text(tagger):
    text = "Zoë isn’t here.  She left\nearly. \ud800"
    sentences = tagger.tag_text(text)
    assert [token.text for token in sentences[0]] == ["Zoë", "is", "n’t", "here", "."]
    assert all(text[t.start : t.end] == t.text for sentence in sentences for t in sentence)
    assert [token.tag for token in sentences[0]] == tagger.predict(
        [["Zoë", "is", "n't", "here", "."]]
    )[0]


def test_tag_text_with_the_callers_tokenizer(tagger):
    from nltk.tokenize import TreebankWordTokenizer

    def texts(text, tokenizer):
        return [[token.text for token in sentence] for sentence in tagger.tag_text(text, tokenizer)]

    assert texts("It rains. We stay.", str.split) == [["It", "rains."], ["We", "stay."]]
    assert texts("a b\nc", lambda text: map(str.split, text.split("\n"))) == [["a", "b"], ["c"]]
    assert texts('Say "hi" now', TreebankWordTokenizer().tokenize) == [
        ["Say", '"', "hi", '"', "now"]
    ]
    assert texts("", str.split) == []
    with pytest.raises(InputError, match="'HI', which is not in the text"):
        texts("hi", lambda text: [text.upper()])


def test_tag_text_works_out_an_analysis_once_it_is_asked_for(tagger, monkeypatch):
    def analyses(sentences):
        return [(t.lemma, t.upos, t.xpos, t.feats) for tokens in sentences for t in tokens]

    text, asked, annotate = "Dogs bark. The dogs bark.", [], postagger.Tagger.annotate
    expected = analyses(tagger.annotate(text))
    monkeypatch.setattr(
        postagger.Tagger,
        "annotate",
        lambda *a, **k: asked.extend(k["columns"]) or annotate(*a, **k),
    )
    sentences = tagger.tag_text(text)
    assert asked == []
    assert analyses(pickle.loads(pickle.dumps(sentences))) == analyses(sentences) == expected
    assert asked == ["upos", "xpos"]

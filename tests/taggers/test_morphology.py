"""Lemmas and features, on a small language whose rules are known."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

import postagger
from postagger.basics.errors import InputError, ModelError
from postagger.corpus import read_lexicon
from postagger.taggers import Counts, Tagger, annotator
from postagger.taggers.morphology import analyser, cache
from postagger.text.text import Text

NOUNS = ["dog", "cat", "bird", "lamp", "river", "pony", "city", "baby", "tulip", "robot", "lady"]
VERBS = ["walk", "jump", "paint", "visit", "lift", "pull", "kick", "watch"]
NAMES = ["Anna", "Oslo", "Maria", "Lagos", "McCoy", "NATO"]
SING, PLUR = "Number=Sing", "Number=Plur"
STOP, THE = (".", ".", "PUNCT", "_"), ("the", "the", "DET", "Definite=Def")


def plural(noun):
    return (noun[:-1] + "ies" if noun[-1] == "y" else noun + "s", noun, "NOUN", PLUR)


def past(verb, number):
    return (verb + "ed", verb, "VERB", f"{number}|Tense=Past")


def sentence(rng):
    """A past verb has the number of its subject, which its own spelling does not show."""
    noun, verb, name = rng.choice(NOUNS), rng.choice(VERBS), rng.choice(NAMES)
    she, named = ("she", "she", "PRON", SING), (name, name, "PROPN", SING)
    rows = rng.choice(
        [
            [she, past(verb, SING), THE, plural(noun)],
            [("they", "they", "PRON", PLUR), past(verb, PLUR), named],
            [she, ("'s", "be", "AUX", SING), ("here", "here", "ADV", "_")],
            [she, ("'s", "have", "AUX", SING), ("been", "be", "VERB", "VerbForm=Part")],
            [
                named,
                ("saw", "see", "VERB", f"{SING}|Tense=Past"),
                THE,
                ("saw", "saw", "NOUN", SING),
            ],
            [THE, (noun, noun, "NOUN", SING), ("went", "go", "VERB", f"{SING}|Tense=Past")],
            [she, past(verb, SING), ("1,000", "1000", "NUM", "_"), ("mice", "mouse", "NOUN", PLUR)],
        ]
    )
    return [(rows[0][0][0].upper() + rows[0][0][1:], *rows[0][1:]), *rows[1:], STOP]


def conllu(path, sentences):
    lines = [
        "".join(
            f"{n}\t{word}\t{lemma}\t{tag}\t_\t{feats}\t_\t_\t_\t_\n"
            for n, (word, lemma, tag, feats) in enumerate(rows, 1)
        )
        for rows in sentences
    ]
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return postagger.read_corpus(path)


def column(tagger, words, name="lemma"):
    return tagger.annotate([words.split(" ")]).columns[name].strings()


@pytest.fixture(scope="module")
def sentences():
    rng = random.Random(0)
    return [sentence(rng) for _ in range(300)]


@pytest.fixture(scope="module")
def corpus(sentences, tmp_path_factory):
    return conllu(tmp_path_factory.mktemp("toy") / "toy.conllu", sentences)


@pytest.fixture(scope="module")
def taggers(corpus):
    kinds = ("simple", "hmm", "crf")
    return {kind: postagger.train(corpus, kind, epochs=15, language="en") for kind in kinds}


@pytest.fixture(params=["simple", "hmm", "crf"])
def tagger(request, taggers):
    return taggers[request.param]


def test_known_and_unknown_words_get_their_lemmas(tagger):
    assert tagger.columns == ("lemma", "upos", "feats")
    assert column(tagger, "The dog went .") == ["the", "dog", "go", "."]
    assert column(tagger, "She zorbed the flurries") == ["she", "zorb", "the", "flurry"]
    assert column(tagger, "SHE LIFTED THE MICE")[::3] == ["she", "mouse"]
    assert column(tagger, "They kicked McCoy NATO Oslo")[2:] == ["McCoy", "NATO", "Oslo"]


def test_context_settles_what_the_tag_does_not(tagger):
    assert column(tagger, "She 's been .")[1] == "have"
    assert column(tagger, "She 's here .")[1] == "be"
    assert column(tagger, "She zorbed the dogs .", "feats")[1] == "Number=Sing|Tense=Past"
    assert column(tagger, "They zorbed Anna .", "feats")[1] == "Number=Plur|Tense=Past"


def test_the_tag_tells_homographs_apart(taggers):
    for kind in ("hmm", "crf"):
        assert column(taggers[kind], "Anna saw the saw .") == ["Anna", "see", "the", "saw", "."]


def test_features_fit_the_tag_that_is_given(tagger, sentences):
    seen = {(tag, feats) for rows in sentences for _, _, tag, feats in rows}
    words = [word for rows in sentences[:40] for word, *_ in rows] + ["xs", "zed", "Q"]
    random.Random(1).shuffle(words)
    pinned = tagger.with_lexicon({"the": ["VERB"], "mice": ["PUNCT"]})
    assert {(token.upos, token.feats) for token in pinned.annotate([words])[0]} <= seen


def test_addresses_numbers_and_emoji_come_through_whole(tagger):
    words = "1,000 3.50 Bob@Cities.org https://a.b/Ponies www.Dogs.ies #Ladies ❤️ 👩‍🔬 \u200b"
    pinned = tagger.with_lexicon({word: ["NOUN"] for word in words.split(" ")})
    assert column(tagger, words) == column(pinned, words) == words.split(" ")


def test_a_lemma_is_never_empty(tagger):
    rng = random.Random(2)
    pieces = [
        "s",
        "ed",
        "ies",
        "İ",
        "ß",
        "\0",
        "\ud800",
        "é",
        "\u00ad",
        "’",
        "Σ",
        "𐐀",
        "x" * 99,
        ".",
    ]
    words = ["".join(rng.choices(pieces, k=rng.randint(0, 3))) for _ in range(1500)]
    assert all(tagger.annotate([words, [], words[:1]]).columns["lemma"].strings())
    assert tagger.annotate([]).columns["lemma"].strings() == []


def test_batches_caches_and_threads_change_nothing(tagger, sentences, monkeypatch):
    rows = [[word.replace("a", "u") for word, *_ in each] for each in sentences[:60]]

    def analyses(tagger, rows):
        return [(t.lemma, t.feats) for tokens in tagger.annotate(rows) for t in tokens]

    whole = analyses(pickle.loads(pickle.dumps(tagger)), rows)
    monkeypatch.setattr(annotator, "_WORDS_AT_ONCE", 50)
    monkeypatch.setattr(cache, "_MOST_ANALYSES", 20)
    assert analyses(tagger, rows) == whole
    with ThreadPoolExecutor(4) as pool:
        assert list(chain(*pool.map(lambda row: analyses(tagger, [row]), rows))) == whole


def test_markup_is_no_context(tagger):
    text = Text.of([["They", "_", "zorbed", "_", "Anna", "."]]).replace(markup=np.array([1, 3]))
    found = tagger.annotate(text).columns["feats"].strings()
    assert found[::2] == column(tagger, "They zorbed Anna .", "feats")[:3]


def test_only_the_columns_asked_for_are_made(tagger):
    assert list(tagger.annotate("Dogs went", columns=["upos"]).columns) == ["tag", "upos"]
    assert list(tagger.annotate("Dogs went", columns="feats").columns) == ["tag", "feats"]


def test_tag_text_works_lemmas_out_when_they_are_wanted(tagger, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(analyser.Analyser, "analyse")
        ((_, lifted, _, mice),) = tagger.tag_text("She lifted the mice")
    assert (tuple(mice), mice.lemma, mice.feats) == (("mice", 15, 19, "NOUN"), "mouse", PLUR)
    assert len(pickle.dumps(lifted)) < 300
    assert pickle.loads(pickle.dumps(lifted)).lemma == "lift"


@pytest.mark.parametrize("kind", ["hmm", "crf"])
def test_a_corpus_may_lack_some_lemmas_or_all(sentences, tmp_path, kind):
    def trained(rows):
        return postagger.train(conllu(tmp_path / "c.conllu", rows), kind, epochs=8, language="en")

    bare = [[(word, "_", tag, "_") for word, _, tag, _ in rows] for rows in sentences]
    some = trained(sentences[:60] + bare)
    assert column(some, "The mice went") == ["the", "mouse", "go"]
    assert column(some, "She lifted the dogs", "feats")[3] == PLUR
    assert trained([[(*row[:3], "_") for row in x] for x in sentences[:30]]).columns[-1] == "upos"
    no_lemmas = trained([[(row[0], "_", *row[2:]) for row in x] for x in sentences[:30]])
    assert no_lemmas.columns == ("upos", "feats")
    with pytest.raises(InputError, match="has no lemmas: it learnt none"):
        trained(bare[:30]).annotate("x", columns=["lemma"])


def test_a_corpus_with_nothing_to_learn_edits_from_trains(tmp_path):
    corpus = conllu(tmp_path / "c.conllu", [[("dogs", "_", "NOUN", "_"), STOP]])
    assert column(postagger.train(corpus, "hmm"), "cats Dogs .") == ["cats", "Dogs", "."]


def test_names_and_dashes_stay_as_written(tmp_path):
    rows = [[(name.upper(), name, "PROPN", "_")] for name in ("Oslo", "Anna", "Lagos")]
    rows += [[("--", "--", "PUNCT", "_"), ("“", '"', "PUNCT", "_")]]
    rows += [[("with", "without", "ADP", "Typo=Yes"), ("out", "_", "X", "_")]]
    tagger = postagger.train(conllu(tmp_path / "c.conllu", rows), "hmm")
    tagger = tagger.with_lexicon({"AOL": ["PROPN"]})
    assert column(tagger, "OSLO AOL — ” with") == ["Oslo", "AOL", "—", '"', "with"]


def test_they_can_be_left_unlearnt(corpus):
    assert postagger.train(corpus, "hmm", morphology=False).columns == ("upos",)


def test_edits_at_the_front_and_the_dotless_i_are_learnt(tmp_path):
    stems = ["ılık", "ırmak", "ışık", "kapı", "bilet", "ipek", "kitap", "masa", "okul", "deniz"]
    rows = [[("ge" + stem + "t", stem, "VERB", "_")] for stem in stems[3:]]
    rows += [[(stem.capitalize(), stem, "NOUN", "_")] for stem in stems if stem != "ipek"]
    tagger = postagger.train(conllu(tmp_path / "c.conllu", rows), "hmm")
    tagger = tagger.with_lexicon({"gesokakt": ["VERB"], "Islak": ["NOUN"], "İncir": ["NOUN"]})
    assert column(tagger, "gesokakt Islak İncir") == ["sokak", "ıslak", "incir"]


def test_inner_letters_tell_features(tmp_path):
    rng = random.Random(3)

    def row(negative):
        stem = "".join(rng.choices("bdfgklprst", k=6))
        word = stem + "me" * negative + "yorlarmıştır"
        return (word, stem, "VERB", "Polarity=Neg" if negative else "Polarity=Pos")

    rows = [[row(n % 2)] for n in range(220)]
    tagger = postagger.train(conllu(tmp_path / "c.conllu", rows[:200]), "hmm")
    assert [column(tagger, x[0][0], "feats") for x in rows[200:]] == [[x[0][3]] for x in rows[200:]]


def test_shards_add_to_the_same_model(sentences, corpus, tmp_path):
    first = Counts.of(conllu(tmp_path / "a.conllu", sentences[:100]))
    second = Counts.of(conllu(tmp_path / "b.conllu", sentences[100:]))
    whole = Counts.of(corpus).tagger("hmm")
    assert "lemma" in whole.columns
    assert (second + Counts.of([]) + first).tagger("hmm").to_bytes() == whole.to_bytes()


def test_a_lexicon_pins_lemmas(tagger, tmp_path):
    lines = "saw\tNOUN\tlemma=hand saw\nsaw VERB\nmice lemma=Mus\nwent VERB\n"
    (tmp_path / "lexicon.txt").write_text(lines)
    lexicon = read_lexicon(tmp_path / "lexicon.txt", tagger.tags)
    assert lexicon == {
        "saw": {"NOUN": "hand saw", "VERB": None},
        "mice": {None: "Mus"},
        "went": ["VERB"],
    }
    pinned = Tagger.from_bytes(tagger.with_lexicon(lexicon).to_bytes())
    for token in pinned.annotate([["Anna", "saw", "the", "saw", "."]])[0][1:4:2]:
        assert token.lemma == {"NOUN": "hand saw", "VERB": "see"}[token.upos]
    assert column(pinned, "The mice went") == ["the", "Mus", "go"]
    assert column(pinned.with_lexicon({"mice": {"NOUN": "rodent"}}), "The mice")[1] == "rodent"
    with pytest.raises(InputError, match=r"'mice': .* is no lemma"):
        tagger.with_lexicon({"mice": {"NOUN": "a\tb"}})
    (tmp_path / "lexicon.txt").write_text("mice NOUN lemma=\n")
    with pytest.raises(InputError, match=r"lexicon\.txt:1: give one lemma"):
        read_lexicon(tmp_path / "lexicon.txt", tagger.tags)


def test_init_adapts_lemmas_and_features_and_keeps_the_rest(taggers, tmp_path):
    news = [
        [THE, ("geese", "goose", "NOUN", PLUR), ("went", "wend", "VERB", "Style=Arch"), STOP],
        [THE, ("oh", "oh", "INTJ", "Polarity=Pos")],
    ]
    adapted = postagger.train(conllu(tmp_path / "new.conllu", news * 10), init=taggers["crf"])
    assert column(adapted, "the geese went .") == ["the", "goose", "wend", "."]
    assert column(adapted, "the geese went .", "feats")[2] == "Style=Arch"
    tags_only = postagger.train([(["the", "dog"], ["DET", "NOUN"])] * 10, init=taggers["crf"])
    for tagger in (adapted, tags_only):
        assert column(tagger, "She 's been .")[1] == "have"
        assert column(tagger, "They zorbed Anna .", "feats")[1] == "Number=Plur|Tense=Past"


def test_a_format_1_model_has_none_until_it_is_adapted(tmp_path):
    old = postagger.load(Path(__file__).with_name("crf-format-1.model"))
    assert old.tag_text("Dogs bark")[0][0].lemma is None
    with pytest.raises(InputError, match="has no lemmas: it is in format 1"):
        old.annotate("Dogs bark", columns=["lemma"])
    with pytest.raises(InputError, match="has no lemmas"):
        old.with_lexicon({"mice": {"NOUN": "mouse"}})
    corpus = conllu(tmp_path / "c.conllu", [[THE, ("mice", "mouse", "NOUN", PLUR)]] * 9)
    assert column(postagger.train(corpus, init=old, epochs=2), "The mice")[1] == "mouse"


@pytest.mark.parametrize("kind", ["hmm", "crf"])
def test_the_released_format_2_still_opens(kind):
    tagger = postagger.load(Path(__file__).with_name(f"{kind}-format-2.model"))
    assert column(tagger, "She 's been .") == ["she", "have", "be", "."]
    assert column(tagger, "She zorbed the flurries")[1::2] == ["zorb", "flurry"]
    assert column(tagger, "They zorbed Anna .", "feats")[1] == "Number=Plur|Tense=Past"


def test_arrays_that_do_not_fit_are_refused(tagger):
    part = tagger.file.parts["morphology"]
    for name, array in part.arrays.items():
        faults = [array.astype(np.float64), array[None]]
        if array.dtype != np.uint8:
            faults.append(array[:-1])
        if array.dtype == np.int32:
            faults += [array + 100_000, -1 - array]
        for fault in faults:
            damaged = replace(part, arrays={**part.arrays, name: fault})
            with pytest.raises(ModelError, match="damaged"):
                Tagger(tagger.file.with_part("morphology", damaged))

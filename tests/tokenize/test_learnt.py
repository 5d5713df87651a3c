"""On made-up languages, whose right answers are known because the tests write them."""

import itertools
import pickle
import random
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import postagger
from postagger.basics.errors import InputError, ModelError
from postagger.kernels.arrays import split_rows
from postagger.kernels.spans import to_utf8
from postagger.taggers.description import describe
from postagger.text.text import Text
from postagger.tokenize.learnt import tokenizer as learnt

SYLLABLES = ["".join(pair) for pair in itertools.product("bgkmprtv", "aeiou")]
PIECES = "Lo L' zu al sr. san lu pax-ni Bako . ? \" 3.5 www.a.org"
IDEOGRAPHS = [chr(0x4E00 + 7 * number) for number in range(60)]


def spaced_sentence(chance):
    """(token, its tagged words, the space after it). `zu` is two words only after a verb."""

    def word(form, tag, space=" "):
        return [form, [(form, tag)], space]

    def stem():
        return "".join(chance.choices(SYLLABLES, k=3))

    verb = stem() + "x"
    tokens = [
        *chance.choice([[word("Lo", "DET")], [word("L'", "DET", "")], [word("Zu", "DET")]]),
        word(chance.choice([stem(), "san lu", stem()]), "NOUN"),
        chance.choice([word(verb, "VERB"), [verb + "-ni", [(verb, "VERB"), ("ni", "PRON")], " "]]),
        *chance.choice(
            [
                [["zu", [("za", "ADP"), ("lo", "DET")], " "]],
                [word("con", "ADP"), word("zu", "DET")],
                [["al", [("a", "ADP"), ("lo", "DET")], " "], word("sr.", "NOUN")],
            ]
        ),
        word(stem().title(), "PROPN", ""),
        word(chance.choice(".?"), "PUNCT"),
    ]
    return tokens


def unspaced_sentence(chance):
    words = [*IDEOGRAPHS[:10], *map("".join, zip(IDEOGRAPHS[10:35], IDEOGRAPHS[35:], strict=True))]
    forms = [*chance.choices(words, k=4), ",", *chance.choices(words, k=3), "."]
    return [[form, [(form, "PUNCT" if form in ",." else "NOUN")], ""] for form in forms]


def text_of(sentence):
    return "".join(token + space for token, _, space in sentence)


def words_of(sentence):
    return [word for _, words, _ in sentence for word, _ in words]


def write(path, sentences, texts=True):
    lines = []
    for sentence in sentences:
        lines += [f"# text={text_of(sentence).strip()}"] * texts
        number = 1
        for token, words, space in sentence:
            misc = "_" if space else "SpaceAfter=No"
            if len(words) > 1:
                lines.append(
                    f"{number}-{number + len(words) - 1}\t{token}" + "\t_" * 7 + f"\t{misc}"
                )
                misc = "_"
            for word, tag in words:
                lines.append(f"{number}\t{word}\t_\t{tag}" + "\t_" * 5 + f"\t{misc}")
                number += 1
        lines.append("")
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def draw(language, count, seed):
    chance = random.Random(seed)
    return [language(chance) for _ in range(count)]


def train(path, **options):
    return postagger.train(postagger.read_corpus(path), "hmm", **options)


@pytest.fixture(scope="module")
def taggers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages")
    return {
        "spaced": train(write(folder / "a.conllu", draw(spaced_sentence, 320, 0))),
        "unspaced": train(write(folder / "b.conllu", draw(unspaced_sentence, 200, 0))),
        "neutral": postagger.train([(["a"], ["X"])], "hmm"),
    }


def rows(tagger, text, mode="text"):
    found = tagger.split(Text.unsplit(to_utf8(text) if isinstance(text, str) else text), mode)
    return split_rows(found.words.strings(), found.sentence_starts)


def tokenizer_line(tagger):
    return next(line for line in describe(tagger.file) if line.startswith("Tokenizer"))


@pytest.mark.parametrize(
    ("name", "language"), [("spaced", spaced_sentence), ("unspaced", unspaced_sentence)]
)
def test_new_text_is_split_as_the_corpus_is(taggers, name, language):
    tagger, sentences = pickle.loads(pickle.dumps(taggers[name])), draw(language, 50, 1)
    text = "".join(map(text_of, sentences))
    assert rows(tagger, text) == list(map(words_of, sentences))
    assert "learnt" in tokenizer_line(tagger)


def test_multiword_tokens_share_a_span_and_get_range_rows(taggers, tmp_path):
    text = "Lo san\nlu pamix-ni AL sr. Bako."
    (tokens,) = taggers["spaced"].tag_text(text)
    assert [(token.text, text[token.start : token.end]) for token in tokens[1:6]] == [
        ("san lu", "san\nlu"),
        ("pamix", "pamix-ni"),
        ("ni", "pamix-ni"),
        ("A", "AL"),
        ("LO", "AL"),
    ]
    (tmp_path / "in.txt").write_text(text)
    postagger.tag_files(tmp_path / "in.txt", tmp_path / "out.conllu", taggers["spaced"])
    written = (tmp_path / "out.conllu").read_text()
    assert "# text = Lo san lu pamix-ni AL sr. Bako.\n" in written
    assert re.findall(r"(?m)^(\d-\d)\t(\S+)", written) == [("3-4", "pamix-ni"), ("5-6", "AL")]


@pytest.mark.parametrize("name", ["spaced", "unspaced", "neutral"])
def test_addresses_numbers_emoji_and_marks_stay_whole(taggers, name):
    whole = (
        "https://a.org/x_(y)?q=1,2&r=é-ni jo.b@mail.fr lemonde.fr/a-b 1,250.50 9:30 @jo 👩🏽‍🚀 🇮🇪"
    )
    for piece in [*whole.split(), "ke\u0301\u0323to", "किताब"]:
        for text in (f"Lo {piece}, al", f"({piece})", f"{IDEOGRAPHS[0]}{piece}{IDEOGRAPHS[1]}"):
            if name != "spaced" or IDEOGRAPHS[0] not in text:
                assert any(piece in word for row in rows(taggers[name], text) for word in row)
    assert rows(taggers[name], "https://a.org/x.") == [["https://a.org/x", "."]]


@pytest.mark.parametrize("name", ["spaced", "unspaced", "neutral"])
def test_any_text_comes_back_as_written(taggers, name):
    marks = [
        *"aZ9 .,'\"’_-…@:/(\n\r\0é\u0301\u200d\ufeff\ud800\u00a0👍🏽🇮ﬁİ。一",
        "al ",
        "x-ni",
        "www.",
    ]
    chance = random.Random(1)
    for mode in ["text", "lines"] * 100:
        text = "".join(chance.choices(marks, k=chance.randrange(20)))
        found = taggers[name].split(Text.unsplit(to_utf8(text)), mode)
        spans = dict.fromkeys(zip(*found.offsets(), strict=True))
        assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())
        assert all(found.words.strings()) and np.diff(found.sentence_starts).all()


def test_wraps_typography_and_neighbours_change_nothing(taggers):
    text = "".join(map(text_of, draw(spaced_sentence, 20, 2))).replace("e", "é")
    plain = rows(taggers["spaced"], text)
    typeset = unicodedata.normalize("NFD", text).replace("'", "’").replace(" ", " \r\n")
    assert list(map(len, rows(taggers["spaced"], typeset))) == list(map(len, plain))
    among = taggers["spaced"].annotate(['"Lo san', text, "lu."]).by_document()[1]
    assert [[token.text for token in sentence] for sentence in among] == plain

    text = "".join(map(text_of, draw(unspaced_sentence, 20, 2)))
    plain = rows(taggers["unspaced"], text)
    assert rows(taggers["unspaced"], re.sub("(.{7})", "\\1\n", text)) == plain
    wide = rows(taggers["unspaced"], text.replace(",", "，").replace(".", "。"))
    assert list(map(len, wide)) == list(map(len, plain))


def test_a_mark_that_the_corpus_lacks_joins_no_word(taggers):
    for mark in "”§)":
        assert mark in rows(taggers["unspaced"], f"{IDEOGRAPHS[10]}{mark},{IDEOGRAPHS[0]}")[0]
        assert mark in rows(taggers["spaced"], f"L{mark}pami sr{mark} Bako")[0]


def test_modes(taggers):
    text = "Lo pami al Bako. Lo san\nlu"
    assert rows(taggers["spaced"], text, "lines") == [
        ["Lo", "pami", "a", "lo", "Bako", ".", "Lo", "san"],
        ["lu"],
    ]
    assert rows(taggers["spaced"], text, "tokens")[0] == text.split()[:-1]
    assert rows(taggers["spaced"], " \n") == []


@pytest.mark.parametrize("mode", ["text", "lines"])
@pytest.mark.parametrize("name", ["spaced", "unspaced", "neutral"])
def test_a_stream_with_no_break_splits_as_the_whole_does(taggers, monkeypatch, name, mode):
    monkeypatch.setattr(learnt, "LONGEST_SENTENCE", 400)
    monkeypatch.setattr(learnt, "_PROBE", 100)
    tagger, chance = taggers[name], random.Random(3)
    pieces = [*PIECES.split(), *IDEOGRAPHS[8:14]]
    noise = "".join(chance.choice(pieces) + chance.choice(["", " ", " "]) for _ in range(2500))
    data = to_utf8(noise + "pami " * 1000 + noise)
    found, start, end, held = [], 0, 0, 0
    while end < len(data):
        end += chance.choice([1, 500, 2000])
        held, cut = max(held, end - start), start + tagger.cut_point(data[start:end], mode)
        found += rows(tagger, data[start:cut], mode)
        start = cut
    assert found + rows(tagger, data[start:], mode) == rows(tagger, data, mode)
    assert held < len(data) / 3


def test_threads_agree(taggers):
    texts = ["".join(map(text_of, draw(spaced_sentence, 30, seed))) for seed in range(12)]
    fresh = pickle.loads(pickle.dumps(taggers["spaced"]))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: rows(fresh, text), texts))
    assert found == [rows(taggers["spaced"], text) for text in texts]


def test_a_corpus_with_no_spacing_gets_its_language_or_neutral_rules(taggers):
    text, corpus = "J. Doe can't go... “Why?” L'eau-de-vie. 好。是", [(["a"], ["X"])]
    assert "language-neutral" in tokenizer_line(taggers["neutral"])
    assert rows(taggers["neutral"], text) == [
        ["J", ".", "Doe", "can't", "go", "..."],
        ["“", "Why", "?", "”"],
        ["L'eau-de-vie", "."],
        ["好", "。"],
        ["是"],
    ]
    english, french, wolof = (
        postagger.train(corpus, "hmm", language=x) for x in ("en", "fr", "wo")
    )
    assert rows(english, "can't") == [["ca", "n't"]]
    assert "spaCy's, for the language fr" in tokenizer_line(french)
    assert "language-neutral" in tokenizer_line(wolof)
    with pytest.raises(InputError, match="this corpus has neither"):
        postagger.train(corpus, "hmm", tokenizer="learnt")


def test_english_keeps_its_rules_and_any_kind_can_be_asked_for(samples, tmp_path):
    tagger = train(samples / "sample.conllu")
    assert (tagger.language, "English rules" in tokenizer_line(tagger)) == ("en", True)
    words_alone = list(postagger.read_corpus(samples / "sample.conllu"))  # with n't apart
    assert "English rules" in tokenizer_line(postagger.train(words_alone, "hmm"))
    assert "learnt" in tokenizer_line(train(samples / "sample.conllu", tokenizer="learnt"))
    path = write(tmp_path / "a.conllu", draw(spaced_sentence, 30, 0))
    assert "spaCy" in tokenizer_line(train(path, tokenizer="spacy", language="it"))


def test_a_continued_model_keeps_its_tokenizer(tmp_path):
    corpus = postagger.read_corpus(write(tmp_path / "a.conllu", draw(spaced_sentence, 30, 0)))
    for kind, said in ("english", "English"), ("learnt", "learnt"):
        first = postagger.train(corpus, tokenizer=kind, epochs=1)
        assert said in tokenizer_line(postagger.train([(["a"], ["DET"])], init=first, epochs=1))
    assert "spaCy" in tokenizer_line(
        postagger.train(corpus, init=first, epochs=1, tokenizer="spacy")
    )


def test_space_after_serves_where_there_is_no_text(tmp_path):
    tagger = train(write(tmp_path / "a.conllu", draw(spaced_sentence, 30, 0), texts=False))
    assert rows(tagger, "L'pami tox al sr. Bako.")[0][:5] == ["L'", "pami", "tox", "a", "lo"]


def test_a_tiny_corpus_gets_neutral_boundaries_and_its_own_contractions(tmp_path):
    sentence = [["al", [("a", "ADP"), ("lo", "DET")], " "], ["mar", [("mar", "NOUN")], " "]]
    tagger = train(write(tmp_path / "a.conllu", [sentence]))
    assert rows(tagger, "Al sol! Ven.") == [["A", "lo", "sol", "!"], ["Ven", "."]]


def test_tokens_that_part_a_run_of_letters_are_learnt(tmp_path):
    sentences = draw(spaced_sentence, 40, 0)
    for sentence in sentences:
        sentence[:0] = [["Se", [("Se", "PRON")], ""], ["ka", [("ka", "PART")], " "]]
    tagger = train(write(tmp_path / "a.conllu", sentences))
    assert rows(tagger, "Seka Lo pami")[0][:3] == ["Se", "ka", "Lo"]


def test_unseen_tokens_lose_prefixes_and_change_their_stems(tmp_path):
    sentences, stems = draw(spaced_sentence, 60, 0), itertools.product(SYLLABLES[:10], SYLLABLES)
    for sentence, stem in zip(sentences, map("".join, stems), strict=False):
        sentence.insert(1, [f"wh{stem}", [("w", "CCONJ"), ("h_", "DET"), (stem, "NOUN")], " "])
        sentence.insert(1, [f"{stem}ándole", [(f"{stem}ando", "VERB"), ("le", "PRON")], " "])
    tagger = train(write(tmp_path / "a.conllu", sentences))
    (found,) = rows(tagger, "Whfoso lesiándole wh\u0300fo")
    assert found == ["W", "h_", "foso", "lesiando", "le", "wh\u0300fo"]


def test_a_text_that_misspells_its_words_is_left_out(tmp_path, caplog):
    path = write(tmp_path / "a.conllu", draw(spaced_sentence, 30, 0))
    path.write_text(path.read_text().replace("# text=", "# text=Q", 3))
    assert train(path).file.fields["sentences"] == 30
    assert "The tokenizer left out 3 sentences" in caplog.text


def test_a_saved_tokenizer_still_splits_as_it_did():
    tagger = postagger.load(Path(__file__).with_name("learnt-format-2.model"))
    sentences = draw(spaced_sentence, 20, 1)
    assert rows(tagger, "".join(map(text_of, sentences))) == list(map(words_of, sentences))


def test_a_damaged_tokenizer_is_refused(taggers):
    file = taggers["spaced"].file
    part = file.parts["tokenizer"]
    boundaries = part.parts["boundaries"]
    arrays = {**boundaries.arrays, "label_verdicts": np.zeros(6, np.uint8)}
    for damaged in (
        replace(part, kind="other"),
        part.with_part("boundaries", replace(boundaries, arrays=arrays)),
    ):
        with pytest.raises(ModelError, match="damaged"):
            postagger.Tagger(file.with_part("tokenizer", damaged)).tag_text("Lo pami")

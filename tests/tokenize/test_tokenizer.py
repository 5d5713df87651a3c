import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from postagger.basics.errors import InputError, MissingExtraError
from postagger.kernels.arrays import split_rows
from postagger.kernels.spans import to_utf8
from postagger.tokenize import RuleTokenizer, character_offsets, tokenize
from postagger.tokenize.chunks import LONGEST_CHUNK
from postagger.tokenize.english import splitter as english
from postagger.tokenize.sentences import LONGEST_SENTENCE

PIECES = (
    'the cat sat. The He I I. said asked Ann Mr. etc. U.S. No. 5 1. [2] .[a b] "Stop!" "Why? so." '
    "end.The (yes) ... ! ? , : - • :) 👍🏽 _very good_ don't café Thanks, Regards, 10:30 PM a@b.com"
)
WORDS = PIECES.split()
MARKS = [
    *"aZ9 .,'\"’_-—…@:/()[]\n\r\0é\u0301\u200d\u200b\ufeff\ufe0f\ud800\u00a0👍🏽ﬁİ½",
    "n't",
    "www.",
]


def rows(batch):
    return split_rows(batch.words.strings(), batch.sentence_starts)


def streamed(tokenizer, data, mode, sizes):
    """The sentences of data that arrives in pieces, and the most that was ever held."""
    found, start, end, held = [], 0, 0, 0
    while end < len(data):
        end += sizes()
        held = max(held, end - start)
        cut = start + tokenizer.cut_point(data[start:end], mode)
        found += rows(tokenizer.split(data[start:cut], mode))
        start = cut
    return found + rows(tokenizer.split(data[start:], mode)), held


@pytest.mark.parametrize("language", ["en", "pt"])
@pytest.mark.parametrize("mode", ["text", "lines", "tokens"])
def test_any_text_comes_back_as_written(mode, language):
    rng = random.Random(1)
    for _ in range(1000 if language == "en" else 100):
        text = "".join(rng.choices(MARKS, k=rng.randrange(25)))
        batch = tokenize(text, language, mode)
        words = batch.words.strings()
        assert [text[a:b] for a, b in zip(*character_offsets(batch.words), strict=True)] == words
        assert "".join(words) == "".join(text.split())
        assert all(words) and all(rows(batch))
        assert [word for row in rows(batch) for word in row] == words


def test_whitespace_is_pythons():
    text = "x".join(map(chr, [*range(0x3100), 0xFEFF, sys.maxunicode]))
    assert tokenize(text, mode="tokens").words.strings() == text.split()


def test_modes():
    text = "It's here. Go\r\non.\n\n"
    assert rows(tokenize(text)) == [["It", "'s", "here", "."], ["Go", "on", "."]]
    assert rows(tokenize(text, mode="lines")) == [["It", "'s", "here", ".", "Go"], ["on", "."]]
    assert rows(tokenize(text, mode="tokens")) == [["It's", "here.", "Go"], ["on."]]
    assert rows(tokenize(" \n")) == rows(tokenize("")) == []
    with pytest.raises(InputError, match="text, lines, tokens"):
        tokenize(text, mode="prose")
    with pytest.raises(TypeError, match="got bytes"):
        tokenize(b"text")


@pytest.mark.parametrize(
    ("language", "mode", "breaks"),
    [
        ("en", "text", 0),
        ("en", "text", 1),
        ("en", "lines", 1),
        ("en", "tokens", 1),
        ("pt", "text", 0),
    ],
)
def test_a_stream_splits_as_the_whole_does(language, mode, breaks):
    rng, tokenizer = random.Random(2), RuleTokenizer(language)
    for _ in range(20 if language == "en" else 2):
        gaps = rng.choices([" ", "\u2003", "\r\n", "\r\n\r\n"], [80, 5, 5, breaks], k=3000)
        data = to_utf8("".join(rng.choice(WORDS) + gap for gap in gaps))
        found, held = streamed(tokenizer, data, mode, lambda: rng.choice([1, 7, 300, 2500]))
        assert found == rows(tokenizer.split(data, mode))
        assert held < len(data) / 2


@pytest.mark.parametrize("mode", ["text", "lines", "tokens"])
@pytest.mark.parametrize("unit", ["and so on ", "a,b,c ", "No. 5 ", "\u200b ", "so.The "])
def test_a_sentence_that_never_ends_is_broken(unit, mode):
    tokenizer, data = RuleTokenizer(), to_utf8(unit * 4 * LONGEST_SENTENCE)
    found, held = streamed(tokenizer, data, mode, lambda: 9973)
    assert found == rows(tokenizer.split(data, mode))
    assert max(map(len, found)) <= LONGEST_SENTENCE
    assert held < len(data) / 2


def test_a_finished_line_or_paragraph_is_cut_at_once():
    tokenizer = RuleTokenizer()
    assert tokenizer.cut_point(to_utf8("Hello\n"), "lines") == 6
    assert tokenizer.cut_point(to_utf8("Hello\n"), "text") == 0
    assert tokenizer.cut_point(to_utf8("Hello\n\n"), "text") == 7
    assert tokenizer.cut_point(to_utf8(""), "text") == 0


def test_a_run_without_whitespace_has_a_limit():
    assert len(tokenize("a" * LONGEST_CHUNK).words.starts) == 1
    data = to_utf8("See " + "a" * (LONGEST_CHUNK + 1))
    for call in (RuleTokenizer().split, RuleTokenizer().cut_point):
        with pytest.raises(InputError, match="1,000,000 bytes without whitespace"):
            call(data, "text")


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(english, "_MOST_CHUNKS", 50)
    tokenizer = RuleTokenizer()
    for number in range(200):
        assert rows(tokenizer.split(to_utf8(f"Say {number}!"))) == [["Say", str(number), "!"]]
        assert len(tokenizer._splitter._chunks) <= 50


def test_threads_agree():
    rng = random.Random(3)
    texts = [
        " ".join(f"{rng.choice(WORDS)}{rng.randrange(999)}" for _ in range(300)) for _ in range(40)
    ]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: rows(tokenize(text)), texts))
    assert found == [rows(RuleTokenizer().split(to_utf8(text))) for text in texts]


def test_other_languages_are_split_by_spacy():
    text = "L'eau\ncoule.  «Déjà fini» dit-il.\n\nTitre"
    assert rows(tokenize(text, "fr")) == [
        ["L'", "eau", "coule", "."],
        ["«", "Déjà", "fini", "»", "dit", "-il", "."],
        ["Titre"],
    ]
    assert rows(tokenize("Sim. Não.", "pt", "lines")) == [["Sim", ".", "Não", "."]]
    assert rows(tokenize("나는 학교에 간다.", "ko")) == [["나는", "학교에", "간다", "."]]


def test_other_languages_have_no_limit_of_a_million_characters():
    assert len(tokenize(("a" * 99 + " ") * 10_001, "pt").words.starts) == 10_001


@pytest.mark.parametrize("language", ["zz", "klingon", "", "en.punctuation", "punctuation"])
def test_an_unknown_language_is_one_line(language):
    with pytest.raises(InputError, match=r"^spaCy has no tokenizer for [^\n]*$"):
        RuleTokenizer(language)


def test_a_language_that_needs_another_package_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyvi", None)
    tokenizer, data = RuleTokenizer("vi"), to_utf8("xin chào")
    assert rows(tokenizer.split(data, "tokens")) == [["xin", "chào"]]
    with pytest.raises(MissingExtraError, match=r"^[^\n]*pyvi[^\n]*$"):
        tokenizer.split(data)


def test_no_token_holds_a_line_break():
    assert tokenize("Los EE.\nUU. votan", "es").words.strings() == [
        "Los",
        "EE",
        ".",
        "UU",
        ".",
        "votan",
    ]

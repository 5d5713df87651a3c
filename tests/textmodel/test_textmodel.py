import re
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from postagger import textmodel
from postagger.basics.errors import InputError
from postagger.basics.modelfile import ModelFile
from postagger.cli import text as text_cli
from postagger.cli.main import cli
from postagger.formats import pieces
from postagger.textmodel.classes import word_classes
from postagger.textmodel.folds import FoldCounts
from postagger.textmodel.rare_words import SpellingModel
from postagger.textmodel.smoothing import WordSmoother
from postagger.textmodel.words import KnownWords

NOUNS, VERBS = ["dog", "cat", "fox", "owl"], ["saw", "chased", "heard"]
FORMS = [
    "The {a} {v} the {b}.",
    "Then Mary {v} the {a} (and the {b}), but I didn’t.",
    "“The {a} {v} John’s {b}!” said Mary.",
    'I said, "the {a} {v} _the_ {b}."',
    "Was the {a} a {rare}?",
]


@pytest.fixture(scope="module")
def book():
    random = np.random.default_rng(0)
    return "\n\n".join(
        random.choice(FORMS).format(
            a=random.choice(NOUNS), b=random.choice(NOUNS), v=random.choice(VERBS), rare=f"beast{n}"
        )
        for n in range(400)
    )


@pytest.fixture(scope="module")
def model(book):
    return textmodel.fit(book, states=24)


@pytest.fixture
def run(book, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "book.txt").write_text(book, "utf-8")
    model.save("book.model")
    return lambda *arguments, **options: CliRunner().invoke(cli, arguments, **options)


def word_count(text):
    return len(re.findall(r"\w[\w’]*", text))


def test_exchange_finds_the_classes_of_a_class_model():
    random = np.random.default_rng(0)
    truth = np.arange(12) % 3
    words = (3 * random.integers(4, size=900) + np.arange(900) % 3).astype(np.int32)
    classes = word_classes(words, np.arange(0, 901, 9), 12, 3, random)
    assert np.array_equal(classes[:, None] == classes, truth[:, None] == truth)


def test_fitting_stops_at_the_best_held_out_perplexity(model, book):
    training = model.training
    assert training.converged
    assert min(training.perplexities) < 0.25 * training.unigram_perplexity
    assert min(training.perplexities) > 0.999 * min(training.perplexities[:-5])
    sentences = model.sentences(book)
    assert len(sentences.starts) - 1 == 400
    held = "\n\n".join(book.split("\n\n")[9::10])
    assert min(training.perplexities) == pytest.approx(model.perplexity(held))
    assert not textmodel.fit(book, 24, iterations=2).training.converged


def test_a_novel_is_modelled_better_than_by_kneser_ney_bigrams(shared):
    training = textmodel.fit_file(shared / "text" / "frankenstein.txt", 75, 6).training
    assert min(training.perplexities) < 0.42 * training.unigram_perplexity  # they reach 0.44


@pytest.mark.parametrize("temperature", [1e-6, 0.7, 1, 5, 1e6])
def test_generated_text_is_well_formed(model, temperature):
    for seed in range(15):
        text = model.generate(60, temperature=temperature, seed=seed)
        assert word_count(text) == 60
        assert re.match(r'[“"(]?[A-Z]', text)
        assert re.search(r'[.!?][”")]*$', text)
        assert not re.search(r"  | [.,!?)”]|[(“] |[,.!?][,.!?]|[.,!?)”]\w|\w[(“]|_|beast", text), (
            text
        )
        assert not re.search(r'[.!?][”")]* [“"(]?[a-z]|\b(mary|john|i)\b| n’t| ’s', text), text
        assert text.count("(") == text.count(")")
        assert text.count("“") == text.count("”")
        assert text.count('"') % 2 == 0


def test_the_seed_decides_the_text(model):
    assert model.generate(seed=1) == model.generate(seed=1) != model.generate(seed=2)


def test_next_words_are_ratios_of_likelihoods(model):
    everything = model.next_words("Mary saw the", top=999)
    assert sum(probability for _, probability in everything) == pytest.approx(1)
    listed = dict(everything)
    assert set(list(listed)[:4]) == set(NOUNS)
    prefixes = [model.sentences(f"Mary saw the {noun}").values for noun in NOUNS]
    weights = np.array([np.exp(model.hmm.forward(prefix)[-1]).sum() for prefix in prefixes])
    found = np.array([listed[noun] for noun in NOUNS])
    assert_allclose(found / found.sum(), weights / weights.sum(), rtol=0.01)


@pytest.mark.parametrize("viterbi", [False, True])
def test_a_continuation_follows_from_its_prompt(model, viterbi):
    options = {"viterbi": viterbi, "temperature": 0.5}
    texts = [model.continue_text("Mary saw the", 5, seed=seed, **options) for seed in range(9)]
    assert {text.split()[3].strip('.,!"”') for text in texts} <= set(NOUNS)
    assert model.next_words("Xyzzy saw the", 1, viterbi=viterbi)[0][0] in NOUNS
    assert model.next_words("I didn't", viterbi=viterbi) == model.next_words(
        "i DIDN’T", viterbi=viterbi
    )
    assert re.fullmatch(
        r'I said, "[^ ].*".*', model.continue_text('I said, "', 3, seed=0, **options)
    )
    assert re.match(
        r'The owl slept\. [“"]?[A-Z]', model.continue_text("The owl slept. ", seed=0, **options)
    )


def test_a_file_read_in_pieces_gives_the_same_model(book, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "READ_SIZE", 1000)
    (tmp_path / "book.txt").write_bytes(book.replace("\n", "\r\n").encode("utf-8-sig"))
    options = {"states": 5, "iterations": 2, "max_words": 1500}
    ours = textmodel.fit_file(tmp_path / "book.txt", **options)
    assert ours.training == textmodel.fit(book, **options).training
    plain = textmodel.fit("one two three. " * 50, 2, 1, max_words=31)
    assert plain.training.tokens == 31 + 10


def test_a_rare_word_is_placed_by_its_ending():
    keys = ["", *(f"{stem}{ending}" for ending in ("ly", "ing") for stem in ("aa", "bb", "cc"))]
    vocabulary = KnownWords(keys, keys, np.zeros((7, 2), bool))
    smoother = WordSmoother(vocabulary, np.array([1, 9, 9, 9, 9, 9, 9]))
    counts = np.array([[1, 9, 9, 0, 0, 0, 0], [1, 0, 0, 0, 9, 9, 0]], np.float32)
    emitted = smoother.probabilities(counts, smoother.guess(counts))
    assert_allclose(emitted.sum(axis=1), 1)
    assert emitted[:, [3, 6]].argmax(axis=0).tolist() == [0, 1]


def test_merging_undoes_a_split(model, book):
    sentences = model.sentences(book)
    smoother = WordSmoother(model.vocabulary, np.bincount(sentences.values))
    folds = FoldCounts.of(model.hmm, sentences, smoother)
    assert folds.words.sum() == pytest.approx(len(sentences.values))
    again = folds.split(3, np.random.default_rng(0)).merged((3, folds.states))
    assert_allclose(again.moves, folds.moves)
    assert_allclose(again.words, folds.words, atol=1e-4)


def test_the_commands(run, model, tmp_path):
    fitted = run("text", "fit", "book.txt", "-o", "my.model", "--states", "6", "--plot", "c.svg")
    assert "Held-out perplexity" in fitted.stdout
    assert "Iteration" in (tmp_path / "c.svg").read_text()
    assert len(re.findall(r"^ +\d+  \S", run("info", "my.model").stdout, re.MULTILINE)) == 6
    generated = run("text", "generate", "book.model", "--words", "9", "--seed", "1").stdout
    assert generated == model.generate(9, seed=1) + "\n"
    continued = run("text", "continue", "book.model", "The cat", "--viterbi", "--seed", "1").stdout
    assert continued == model.continue_text("The cat", viterbi=True, seed=1) + "\n"
    assert run("text", "continue", "book.model", "The \udcff").stdout.startswith("The ?")
    listed = run("text", "continue", "book.model", "Mary saw the", "--top", "4").stdout
    assert {line.split("\t")[0] for line in listed.splitlines()} == set(NOUNS)
    piped = run("text", "continue", "book.model", input="The cat\n\nThe owl\n").stdout
    assert [line[:7] for line in piped.splitlines()] == ["The cat", "The owl"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")
def test_a_model_of_a_private_text_is_private(run, tmp_path):
    (tmp_path / "book.txt").chmod(0o600)
    run("text", "fit", "book.txt", "-o", "my.model", "--states", "1", "--iterations", "1")
    assert (tmp_path / "my.model").stat().st_mode & 0o777 == 0o600


def test_a_terminal_is_asked_for_prompts_until_an_empty_line(monkeypatch):
    class Terminal:
        readline = iter(["one\n", "two\n", "\n", "three\n"]).__next__

        def isatty(self):
            return True

    monkeypatch.setattr("sys.stdin", Terminal())
    assert list(text_cli._prompts()) == ["one", "two"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit book.txt -o x --states 900", "--states 900 needs 9,000"),
        ("fit book.txt -o x --states 0", "states is 0"),
        ("fit book.txt -o x --iterations -1", "iterations is -1"),
        ("fit book.txt -o x --max-words 0", "max_words is 0"),
        ("fit book.txt -o book.txt", "also an input"),
        ("fit book.txt -o x --plot curve.doc", "must end in .png"),
        ("fit book.model -o x", "not a text"),
        ("generate book.model --words 0", "words is 0"),
        ("generate book.model --temperature 0", "temperature is 0"),
        ("generate tagger.model", "a text model"),
        ("continue book.model The --top -2", "top is -2"),
    ],
)
def test_faults_get_one_line(run, arguments, message):
    ModelFile("hmm", {}, {}).save("tagger.model")
    result = run("text", *arguments.split())
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("text", "source_format", "message"),
    [
        ("", "text", "too short"),
        ("One two. Three four.", "text", "too short"),
        ("milk and bread\n" * 50, "text", "150 tokens are one sentence.*--from lines"),
        ("milk and bread. " * 50, "lines", "only one line"),
        ("! ? . , ;\n\n" * 50, "text", "no word occurs twice"),
        ("".join(f"name{n}\n" for n in range(50)), "lines", "no word occurs twice"),
        ("a b", "conllu", "must be 'text' or 'lines'"),
    ],
    ids=range(7),
)
def test_a_text_with_nothing_to_learn_is_refused_with_the_cause(text, source_format, message):
    with pytest.raises(InputError, match=message):
        textmodel.fit(text, states=2, source_format=source_format)


@pytest.mark.parametrize(
    ("form", "pattern"),
    [
        ("a {} {} the {}", "a N V the N"),
        ("A {} {} the {},", "A N V the N,"),
        ("- Mary’s {} {} the {}. Good", r"- Mary’s N V the N\. Good"),
    ],
)
def test_a_model_of_lines_writes_lines_like_them(run, tmp_path, form, pattern):
    pick = np.random.default_rng(0).choice
    lines = [form.format(pick(NOUNS), pick(VERBS), pick(NOUNS)) for _ in range(200)]
    (tmp_path / "list.txt").write_bytes("\r\n".join(lines).encode())
    run("text", "fit", "list.txt", "--from", "lines", "--states", "40", "-o", "list.model")
    saved = textmodel.TextModel.load("list.model")
    written = saved.generate(100, temperature=0.5, seed=0)
    pattern = pattern.replace("N", f"({'|'.join(NOUNS)})").replace("V", f"({'|'.join(VERBS)})")
    assert word_count(written) == 100
    assert len(written.split("\n")) == 100 // word_count(lines[0]) + ("Good" in form)
    assert all(re.fullmatch(pattern, line) for line in written.split("\n")[:-1]), written
    for prompt in (lines[0], lines[0] + "\n"):
        continued = saved.continue_text(prompt, 20, temperature=0.5, seed=0).split("\n")
        assert continued[0] == lines[0]
        assert re.fullmatch(pattern, continued[1])
    assert saved.perplexity("\n".join(lines[:5])) < 3


def test_gibberish_is_more_perplexing_than_language(model):
    plain, rare = (
        model.perplexity("The owl saw the cat."),
        model.perplexity("The owl saw the cats."),
    )
    assert (
        plain < rare < model.perplexity("The owl saw the qzxv.") < model.perplexity("Zq xv kk j.")
    )
    assert model.perplexity("q" * 5000) == np.inf


def test_the_spellings_of_unknown_words_sum_to_one():
    known = ["a", "b", "ab", "ba", "aa", "abb", "bab", "aab"]
    strings = ["".join(each) for size in range(13) for each in product("ab", repeat=size)]
    unknown = [string for string in strings if string not in known]
    total = np.exp(SpellingModel(known).log_probabilities(unknown)).sum()
    assert 0.85 < total < 1  # the rest is on longer strings, and on other letters


def test_a_model_file_of_format_1_still_opens():
    saved = textmodel.TextModel.load(Path(__file__).with_name("format-1.model"))
    assert word_count(saved.generate(12, seed=0)) == 12
    assert saved.next_words("", 1)[0][1] == pytest.approx(0.336480, abs=1e-6)
    assert saved.perplexity("She said xyzzy.") == pytest.approx(8.095807)
    assert saved.generate(12, seed=0) == "The the Ferry. It her was at late the the had it."

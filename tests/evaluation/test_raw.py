import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import postagger
from postagger.basics.errors import InputError
from postagger.evaluation.raw import written
from postagger.text.joining import concatenate

UDEVAL = Path(sys.executable).with_name("udeval")


def text_of(corpus):
    return written(concatenate(corpus.batches(), (), ("line", "text")))


def with_a_tree(source, target):
    """udeval insists on a tree, so hang every word on the first."""
    lines = []
    for line in source.read_text("utf-8").splitlines():
        fields = line.split("\t")
        if fields[0].isdigit():
            fields[6:9] = ["0", "root", "_"] if fields[0] == "1" else ["1", "dep", "_"]
        lines.append("\t".join(fields))
    target.write_text("\n".join(lines) + "\n", "utf-8")
    return target


def udeval(gold, found, folder, names=("Tokens", "Words", "Sentences", "UPOS")):
    if not UDEVAL.exists():
        pytest.skip("needs udeval, from udtools")
    files = [with_a_tree(gold, folder / "gold.tree"), with_a_tree(found, folder / "found.tree")]
    table = subprocess.run(
        [UDEVAL, "-v", *files], capture_output=True, text=True, check=True
    ).stdout
    rows = {row[0].strip(): row[1:4] for row in (line.split("|") for line in table.splitlines())}
    figures = [float(x) for name in names for x in rows[name]]
    return pytest.approx(figures, abs=0.01)


def percentages(report):
    (scores,) = report.raw.values()
    return [100 * figure for match in scores if match for figure in match]


def check_tagger(tagger, gold, folder):
    (folder / "raw.txt").write_text(text_of(postagger.read_corpus(gold)), "utf-8")
    postagger.tag_files(folder / "raw.txt", folder / "found.conllu", tagger)
    ours = percentages(postagger.evaluate(tagger, gold, raw=True))
    names = ["Tokens", "Words", "Sentences", "UPOS", "UFeats", "Lemmas"][: len(ours) // 3]
    assert ours == udeval(gold, folder / "found.conllu", folder, names)
    assert max(ours[6:]) < 100
    return ours


def test_a_tagger_agrees_with_udeval(hmm, sample, tmp_path):
    check_tagger(hmm, sample, tmp_path)


@pytest.mark.parametrize("name", ["pt_bosque", "tr_imst"])
def test_multiword_treebanks_agree_with_udeval(shared, tmp_path, name):
    def some(part):
        sentences = (shared / f"corpora/{name}/{name}-ud-{part}.conllu").read_bytes().split(b"\n\n")
        (tmp_path / part).write_bytes(b"\n\n".join(sentences[:300]) + b"\n\n")
        return tmp_path / part

    tagger = postagger.train(postagger.read_corpus(some("train")), "hmm")
    assert len(check_tagger(tagger, some("dev"), tmp_path)) == 18


def test_overlapping_multiword_tokens_agree_with_udeval(tmp_path):
    def segmented(name, chance):
        lines, number, start = [], 0, 0
        while start < len(letters):
            token = letters[start : (start := start + chance.randint(1, 3))]
            words = chance.choices(["a", "b", "ab"], k=chance.choice([0, 0, 2, 3])) or [token]
            if len(words) > 1:
                lines.append(f"{number + 1}-{number + len(words)}\t{token}" + "\t_" * 8)
            for word in words:
                number += 1
                lines.append(f"{number}\t{word}\t_\t{chance.choice(['NOUN', 'X'])}" + "\t_" * 6)
        (tmp_path / name).write_text(f"# text = {letters}\n" + "\n".join(lines) + "\n\n")
        return tmp_path / name

    letters = "".join(random.Random(0).choices("ab", k=3000))
    gold, found = (segmented(f"{seed}.conllu", random.Random(seed)) for seed in (1, 2))
    report = postagger.evaluate(None, gold, predictions=found, raw=True)
    assert percentages(report) == udeval(gold, found, tmp_path)


def test_another_tools_tokens_agree_with_udeval(sample, tmp_path):
    chance, tokens = random.Random(0), []
    for record in postagger.read_corpus(sample).records():
        for word, tag in zip(record.words, record.tags, strict=True):
            if tokens and chance.random() < 0.1:
                tokens[-1][0] += word
            elif len(word) > 1 and chance.random() < 0.1:
                tokens += [[word[:1], tag], [word[1:], tag]]
            else:
                tokens.append([word, "X" if chance.random() < 0.1 else tag])
    rows = [tokens[start : start + 7] for start in range(0, len(tokens), 7)]
    other = tmp_path / "other.conllu"
    postagger.write_corpus([tuple(zip(*row, strict=True)) for row in rows], other)
    report = postagger.evaluate(None, sample, predictions=other, raw=True)
    assert percentages(report) == udeval(sample, other, tmp_path)
    assert "From raw text" in report.to_text()
    assert "From raw text" in report.to_html()
    assert percentages(postagger.evaluate(None, sample, predictions=sample, raw=True)) == [100] * 12


def conllu(path, text):
    path.write_text(re.sub(r"(?m)^(\d) (\S+) (\S+)$", r"\1\t\2\t_\t\3" + r"\t_" * 6, text))
    return path


def test_paragraphs_are_kept_and_untagged_words_left_out(hmm, tmp_path):
    gold = conllu(
        tmp_path / "gold.conllu",
        "# text = the cat\n1 the DET\n2 cat _\n\n# text = and\n1 and CCONJ\n\n"
        "# newpar\n# text = the\n1 the NOUN\n\n",
    )
    assert text_of(postagger.read_corpus(gold)) == "the cat and\n\nthe"
    raw = postagger.evaluate(hmm, gold, raw=True).raw["hmm"]
    assert (raw.words.f1, raw.sentences.f1, raw.tags.f1) == (1, 2 / 5, 2 / 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [("1 a DET\n", "gold.conllu:1: --raw needs"), ("# text = b\n1 a DET\n", ":2: .* not spell")],
)
def test_the_text_must_be_there_and_right(hmm, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        postagger.evaluate(hmm, conllu(tmp_path / "gold.conllu", text), raw=True)


def test_predictions_must_spell_the_same_text(sample):
    given = list(postagger.read_corpus(sample))
    given[2].words[1] = "Qq"
    with pytest.raises(InputError, match=r"Sentence 3: spaces aside, x has '.*Qq"):
        postagger.evaluate(None, sample, predictions={"x": given}, raw=True)

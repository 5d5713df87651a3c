import random
import textwrap

import pytest

from postagger import read_corpus
from postagger.basics.errors import InputError
from postagger.formats.registry import recognise
from postagger.formats.source import Reading, Source

CATS = [["Cats", "nap", "."], ["Rats", "run", "."]]
BODY = "Cats NNS O\nnap VBP O\n. . O\n\nRats NNS O\nrun VBP O\n. . O\n"


def format_of(path):
    return recognise(Source(str(path), Reading(cut_prose=lambda data, mode: 0))).name


@pytest.mark.parametrize(
    "content",
    [
        BODY,
        "-DOCSTART- -X- O\n\n" + BODY,
        "-DOCSTART-\n\n" + BODY,
        "-DOCSTART- -DOCSTART- O\n" + BODY,
        BODY.replace("\n\n", "\n-DOCSTART- -X- -X- O\n"),
        "-DOCSTART-\n\n" + BODY.replace("NNS", "n").replace("VBP", "v").replace(" ", "\t"),
        "sent, word, pos\n1, Cats, NOUN\n1, nap, verb\n1, ., PUNCT\n"
        "2, Rats, NUON\n2, run, x\n2, ., y",
        "doc,sent_id,token,tag\na,1,Cats,n\na,1,nap,v\na,1,.,p\nb,1,Rats,n\nb,1,run,v\nb,1,.,p\n",
        '{"tokens": ["Cats", "nap", "."], "tags": ["N", "V", "P"]}\n'
        '{"tokens": ["Rats", "run", "."]}',
        "Cats\nnap\n.\n\nRats\nrun\n.\n",
        "Cats\nnap\n.\nRats\nrun\n.\n",
        "Cats/NOUN nap/VREB ./PUNCT\nRats/NOUN run/VERB ./PUNCT\n",
    ],
    ids=repr,
)
@pytest.mark.parametrize("read_size", [5, 1 << 19])
def test_every_command_finds_the_same_words(saved, tagged, monkeypatch, content, read_size):
    monkeypatch.setattr("postagger.formats.pieces.READ_SIZE", read_size)
    path = saved("corpus.txt", content)
    assert [words for words, _ in read_corpus(path)] == CATS
    assert [words for words, _ in read_corpus(tagged(path, "out.jsonl"))] == CATS


@pytest.mark.parametrize("read_size", [5, 1 << 19])
def test_docstart_starts_a_document(saved, monkeypatch, read_size):
    monkeypatch.setattr("postagger.formats.pieces.READ_SIZE", read_size)
    records = read_corpus(saved("a", f"-DOCSTART- -X- O\n\n{BODY}\n" * 2)).records()
    assert [record.starts_document for record in records] == [True, False, True, False]


@pytest.mark.parametrize("format", ["slash", "pairs", "columns"])
def test_a_corpus_with_tags_of_its_own_is_no_prose(samples, saved, tagged, format):
    written = tagged(samples / "sample.conllu", "a", target_format=format).read_text("utf-8")
    for tag in ("NOUN", "VERB", "DET", "ADP", "PRON", "PUNCT", "ADJ", "AUX", "PROPN", "ADV"):
        written = written.replace(tag, f"{tag[::-1].lower()}1")
    assert format_of(saved("b", written)) == format


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a", "word,tag\nThe,DT\ndog,NN\nran,VBD\n", "columns"),
        ("a", "1\tThe\tDT\n2\tdog\tNN\n3\tran\tVBD\n", "columns"),
        ("a", "The\tDT\tdog\tNN\tran\tVBD\n", "pairs"),
        ("a", "text,label\nGood,pos\nBad,neg\n", "csv"),
        ("a", "text,tokens,tags\nHi there,2,news\nBye,1,sport\n", "csv"),
        ("a", "id;review\n1;It is fine.\n2;Not so.\n", "csv"),
        ("a", "1\t2020-05-06\tu\tIt is fine\tGood\t5\tyes\tFR\t0\tapp\n" * 2, "tsv"),
        ("a", "1\t2020-05-06\tu\tFine\tGood\tok\t5\tFR\t0\tapp\n" * 2, "tsv"),
        ("a", '[\n  {\n    "body": "Hi"\n  }\n]', "json"),
        ("a", '{"text": "Hi", "tokens": 1}', "json"),
        ("a.csv", "text\nHello\n", "csv"),
        ("a", "Well, X, he said\nNo, IN, she said\n", "text"),
        ("a", "Yes, please\nNo, thanks\n", "text"),
        ("a", "Use NOUN or VERB", "text"),
        ("a", "LOG IN\nGO TO\n\nSIGN IN\n", "text"),
        ("a", "Stop!\nWait.\n\nHello.\nPlease.\n", "text"),
        ("a", "今天下雨。\n我们回家。\n\n明天再来。\n好。\n", "text"),
        ("a", "\tA first paragraph.\n\tA second one.\n", "text"),
        ("a", "[1] A note\n{braces} too", "text"),
        ("a", "", "text"),
    ],
    ids=repr,
)
def test_formats(saved, name, content, format):
    assert format_of(saved(name, content)) == format


def test_prose_is_prose_however_it_is_wrapped(samples, saved):
    words, chance = (samples / "sample.txt").read_text("utf-8").split(), random.Random(0)
    for _ in range(150):
        first = chance.randrange(len(words))
        text = " ".join(words[first : first + chance.choice([2, 5, 20, 300])])
        wrapped = textwrap.fill(text, chance.choice([20, 40, 72, 9999]))
        assert format_of(saved("a.txt", wrapped)) == "text", wrapped


def test_what_has_a_corpus_shape_and_cannot_be_read_says_why(saved, tagged):
    spaced = (
        "1  Cats  cat  NOUN  NNS  _  2  nsubj  _  _\n2  nap  nap  VERB  VBP  _  0  root  _  _\n"
    )
    for content in (spaced, "# text = Cats nap\n" + spaced):
        with pytest.raises(InputError, match=r"CoNLL-U needs 10 .* It has spaces"):
            tagged(saved("a", content), "out")


def test_a_table_of_prose_is_no_corpus(saved):
    with pytest.raises(InputError, match="looks like csv with no tags"):
        list(read_corpus(saved("a.csv", "id,review\n1,It is a fine one.\n2,It is not so good.\n")))


@pytest.mark.parametrize("name", ["out.json", "out.xls", "out.docx", "OUT.JSON.gz"])
def test_a_suffix_that_cannot_be_written_is_refused(saved, tagged, tmp_path, name):
    with pytest.raises(InputError, match="cannot be written"):
        tagged(saved("a.txt", "Hi"), name)
    assert not (tmp_path / name).exists()

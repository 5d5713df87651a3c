import random

import pytest
from lxml import etree

import postagger
from postagger.basics.errors import InputError
from postagger.corpus import read_corpus, write_corpus
from postagger.formats import pieces
from postagger.pipeline import tag_files


def vertical(short):
    """A line for each item: | is a tab, and ~ a space."""
    return "".join(f"{item}\n" for item in short.split()).replace("|", "\t").replace("~", " ")


CORPUS = vertical(
    """<text~id="a"~year="1901"> <p> <s~n="1"> The|DT|the|x <name> &lt;b&gt;|NN|<unknown>|y </name>
    <g/> .|SENT|.|z </s> </p> </text>
    <text~id="b"> <s> the|XX|the|x <|SYM|<unknown>|y </s> </text>"""
)
SENTENCES = [(["The", "<b>", "."], ["DT", "NN", "SENT"]), (["the", "<"], ["XX", "SYM"])]


@pytest.fixture(scope="module")
def tagger():
    sentences = [(["The", "the", "."], ["DET", "DET", "PUNCT"]), (["<b>", "<", "a"], ["X"] * 3)]
    return postagger.train(sentences, "simple")


@pytest.fixture
def tagged(tmp_path, monkeypatch, tagger):
    monkeypatch.chdir(tmp_path)

    def tag(name, content, model=tagger, **options):
        (tmp_path / name).write_text(content, "utf-8")
        tag_files(name, "out.vrt", model, **options)
        return (tmp_path / "out.vrt").read_text("utf-8")

    return tag


def outline(written):
    return " ".join(line.partition("\t")[0] for line in written.splitlines())


@pytest.mark.parametrize("change", [("", ""), ("\n", "\r\n"), ("\n", "\n\n"), ("\t", " ")])
def test_reading(tmp_path, change):
    (path := tmp_path / "a.vrt").write_bytes(CORPUS.replace(*change).encode())
    assert list(read_corpus(path)) == SENTENCES
    (text,) = read_corpus(path).batches()
    assert text.columns["lemma"].strings() == ["the", "_", ".", "the", "_"]
    assert text.documents.firsts.tolist() == [0, 1]


@pytest.mark.parametrize(
    "short",
    [
        "Go|VB|go .|SENT|. Stay|VB|stay",
        "<p> Go|go|VB .|.|SENT </p> <p> Stay|stay|VB </p>",
        "<!--~#vrt~positional-attributes:~ref~word~pos~--> <s> 1|Go|VB 2|.|SENT </s> 1|Stay|VB",
    ],
)
def test_other_layouts(tmp_path, short):
    (path := tmp_path / "a.vrt").write_text(vertical(short))
    assert list(read_corpus(path)) == [(["Go", "."], ["VB", "SENT"]), (["Stay"], ["VB"])]


@pytest.mark.parametrize("size", [pieces.READ_SIZE, 50])
def test_vertical_to_vertical_keeps_all_but_the_tags(tmp_path, monkeypatch, tagged, size):
    monkeypatch.setattr(pieces, "READ_SIZE", size)
    expected = CORPUS
    for old, new in {"DT": "DET", "NN": "X", "SENT": "PUNCT", "XX": "DET", "SYM": "X"}.items():
        expected = expected.replace(f"\t{old}\t", f"\t{new}\t")
    assert tagged("a.vrt", CORPUS * 3) == expected * 3
    write_corpus(read_corpus("a.vrt"), "copy.vrt")
    assert (tmp_path / "copy.vrt").read_text() == CORPUS * 3


def test_it_is_recognised_under_any_name(tmp_path):
    (path := tmp_path / "a.xml").write_text(f'<?xml version="1.0"?>\n{CORPUS}')
    assert list(read_corpus(path)) == SENTENCES


def test_untagged_words_gain_columns(tagged):
    assert tagged("a.vrt", vertical("<s> The </s>")).startswith("<s>\nThe\tDET")


def test_documents_attributes_can_be_kept(tmp_path, monkeypatch, tagger):
    monkeypatch.setattr(pieces, "READ_SIZE", 50)
    (source := tmp_path / "a.vrt").write_text(CORPUS.replace("</p>", "</p>\n<s>\na\tX\ta\tx\n</s>"))
    tag_files(source, tmp_path / "out.csv", tagger, keep="ID,year")
    rows = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1:]
    assert [row.split(",")[-2:] for row in rows] == [["a", "1901"]] * 4 + [["b", ""]] * 2
    with pytest.raises(InputError, match="Did you mean 'year'"):
        tag_files(source, tmp_path / "out.csv", tagger, keep="yaer")


def test_the_elements_of_xml_nest_with_the_sentences(tagged):
    source = """<sp xml:id="a" who='"B" &amp;&#10;C'><p>It is <hi>c</hi>old. <pb n="2"/>He
    <q n="1">is late. We</q> go<lb/>on.</p><s n="7">So</s></sp>"""
    assert outline(tagged("a.xml", source, "english-simple")) == (
        '<doc file="a.xml"> <sp id="a" who="&quot;B&quot; &amp; C"> <p> '
        '<s> It is <hi> cold </hi> . </s> <pb n="2"/> <s> He <q n="1"> is late . </q> </s> '
        '<s> <q n="1"> We </q> go <lb/> on . </s> </p> <s n="7"> So </s> </sp> </doc>'
    )


def test_any_xml_gives_well_formed_output_with_the_same_words(tagged, tagger):
    rng = random.Random(0)

    def content(depth):
        if not depth or rng.random() < 0.4:
            return rng.choice(["", " ", "a", " It is. ", "Go on. We ", "&lt;", "\n\n"])
        name = rng.choice(["p", "s", "hi", "x", "note", "l", "lb", "pre", "w"])
        return f"<{name}>{''.join(content(depth - 1) for _ in range(rng.randrange(4)))}</{name}>"

    for _ in range(10):
        source = "".join(f"<div>{content(4)}</div>" for _ in range(30))
        tree = etree.fromstring(tagged("a.xml", f"<r>{source}</r>"))
        assert not tree.xpath("//s//s | //s//p")
        tag_files("a.xml", "out.conllu", tagger)
        assert list(read_corpus("out.vrt")) == list(read_corpus("out.conllu"))


@pytest.mark.parametrize("size", [pieces.READ_SIZE, 8])
def test_prose_and_tables_get_documents_and_paragraphs(tagged, monkeypatch, size):
    monkeypatch.setattr(pieces, "READ_SIZE", size)
    assert outline(tagged("a.txt", "Go on. We go.\n\nSo", "english-simple")) == (
        '<doc file="a.txt"> <p> <s> Go on . </s> <s> We go . </s> </p> <p> <s> So </s> </p> </doc>'
    )
    assert outline(tagged("a.csv", "text,my id\nGo,<1>\n,2\n", keep="my id")) == (
        '<doc file="a.csv" document="0" my_id="&lt;1&gt;"> <p> <s> Go </s> </p> </doc> '
        '<doc file="a.csv" document="1" my_id="2"> </doc>'
    )


def test_other_columns_are_named_and_read_back(tagged):
    written = tagged("a.txt", "The dogs", "english-simple", columns="upos,xpos")
    assert written.startswith("<!-- #vrt positional-attributes: word upos xpos -->\n")
    assert list(read_corpus("out.vrt", "penn")) == [(["The", "dogs"], ["DT", "NNS"])]
    assert tagged("again.vrt", written, "english-simple").count("#vrt") == 1


def test_a_line_with_no_tag_is_refused(tmp_path):
    (path := tmp_path / "a.vrt").write_text(vertical("<s> The|DT|the <broken dog|NN|dog </s>"))
    with pytest.raises(InputError, match=r"a.vrt:3: '<broken' has no tag"):
        list(read_corpus(path))


def test_short_files_that_are_tagged_together_keep_their_own_elements(tmp_path, tagged):
    (tmp_path / "in").mkdir()
    names = {"in/a.xml": "<p>It <hi>is</hi>.</p>", "in/b.xml": '<q n="2">Go <x>on</x></q>'}
    alone = [tagged(name, content, "english-simple") for name, content in names.items()]
    tag_files("in", "out/", "english-simple", target_format="vertical")
    assert [path.read_text() for path in sorted(tmp_path.glob("out/*"))] == alone

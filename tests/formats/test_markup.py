import gzip
import io
import random
import sys
from collections import Counter

import pytest

import postagger
from postagger.basics.errors import InputError
from postagger.formats import pieces
from postagger.formats.markup import visible, walker
from postagger.pipeline import tag_files, visible_text

PAGE = """<!DOCTYPE html><title>Hidden</title><style>p { margin: 0 }</style>
<main><h2>Harbour   news</h2><p>The <a href="x">ferry</a> &amp; the t<em>u</em>g<br>
are back.

They&rsquo;re&nbsp;late.<script>var a = "<p>";</script><p hidden>No</p><pre>ls -l</pre>
<table><tr><td>Tide<td style="DISPLAY: none">No<td>High wa&shy;ter</table>One<br> <br>Two<!-- No -->
</main></html><p><a>After</a><a>the</a> <a>e</a>n<a>d</a>"""
PAGE_SEEN = (
    "Harbour news\n\nThe ferry & the tug\nare back. They’re late.\n\nTide\n\nHigh water\n\n"
    "One\n\nTwo\n\nAfter the end"
)
TEI = """<?xml version="1.0"?><!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY ship "<name>Ann</name>">]>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>No</title></teiHeader><text><body>
<head>Log</head><p><forename>Jo</forename> <surname>Reed</surname> sailed<note>In May.</note> the
&ship;&mdash;a <choice> <sic>brgi</sic> <corr>brig</corr> </choice>, home
<lb break="no"/> ward<del>No</del>.</p><lg><l>The wind</l><l>was fair.</l></lg>
</body></text></TEI>"""
TEI_SEEN = "Log\n\nJo Reed sailed the Ann—a brig, homeward.\n\nIn May.\n\nThe wind\nwas fair."
POSTS = """<posts><post><by>Al</by><said><who>Bo</who> <who>Cy</who> are <x>he</x>re

Bye</said></post><post><by>Di</by><said><![CDATA[1 < 2]]></said></post></posts>"""
FEED = "<rss><item><title>Hi</title><description>&lt;p>A &amp;amp; B</description></item></rss>"
NOTES = """---
title: No
---
# Tides

Read *the* [chart](a.png)[^1] and `run` it &amp; <b>g</b>o. ![No](b.png)

    no code

- [x] Moor

| Port | Depth |
|---|---|
| Leith | deep |

[^1]: A note.
"""
NOTES_SEEN = (
    "Tides\n\nRead the chart and run it & go.\n\nMoor\n\nPort\n\nDepth\n\nLeith\n\ndeep\n\nA note."
)
SRT = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>We sail</i>

2
00:00:02,000 --> 00:00:03,000

3
00:00:03,000 --> 00:00:04,000
at <font color="red">5</font> &amp; 6 < 7
- Why
- Tide.
"""
VTT = """WEBVTT

STYLE
::cue { color: red }

NOTE not spoken

intro
00:01.000 --> 00:02.000 line:0
<v Ann>We <c.loud>sail</c>

00:02.000 --> 00:03.000
<v Ann>at R&amp;R

00:03.000 --> 00:04.000
<v Bo>Why
"""
SCROLLING = """WEBVTT

00:01.000 --> 00:02.000
we<00:01.500><c> sail</c>

00:02.000 --> 00:02.010
we sail

00:02.010 --> 00:03.000
we sail
at<00:02.500><c> dawn</c>
"""
SAMPLES = {
    "page.html": (PAGE, PAGE_SEEN),
    "log.xml": (TEI, TEI_SEEN),
    "posts.xml": (POSTS, "Al\n\nBo Cy are here\n\nBye\n\nDi\n\n1 < 2"),
    "feed.rss": (FEED, "Hi\n\nA & B"),
    "notes.md": (NOTES, NOTES_SEEN),
    "film.srt": (SRT, "We sail\nat 5 & 6 < 7\n\n- Why\n\n- Tide."),
    "film.vtt": (VTT, "We sail\nat R&R\n\nWhy"),
    "auto.vtt": (SCROLLING, "we sail\nat dawn"),
}
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.fixture
def seen(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return visible_text(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("name", SAMPLES)
def test_what_a_reader_sees_however_the_file_was_saved(seen, name):
    content, expected = SAMPLES[name]
    assert seen(name, content) == expected
    assert seen(name.upper(), "\ufeff" + content.replace("\n", "\r\n")) == expected
    assert seen(f"{name}.gz", gzip.compress(content.encode())) == expected
    assert seen(name, content.encode("utf-16"), encoding="utf-16") == expected
    assert seen(name, "") == ""


@pytest.mark.parametrize("name", ["page.html", "log.xml", "film.srt", "film.vtt"])
def test_an_unmistakable_opening_needs_no_suffix(monkeypatch, name):
    content, expected = SAMPLES[name]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"\n{content}".encode())))
    assert visible_text("-") == expected


def test_prose_with_an_angle_bracket_is_not_markup(seen):
    assert seen("chat.txt", "<ann> hello <b>") == "<ann> hello <b>"


@pytest.mark.parametrize(
    ("name", "opening", "encoding", "words"),
    [
        ("a.html", "", "utf-8", "café"),
        ("a.html", '<meta charset="ISO-8859-1">', "cp1252", "“café”"),
        ("a.html", '<meta http-equiv=Content-Type content="text/html;charset=sjis">', "sjis", "猫"),
        ("a.html", '<!-- <meta charset="koi8-r"> -->', "utf-8", "café"),
        ("a.html", '<meta charset="latin1">', "utf-8-sig", "café"),
        ("a.html", "", "utf-16", "café"),
        ("a.xml", '<?xml version="1.0" encoding="ISO-8859-2"?>', "iso-8859-2", "łódź"),
        ("a.xml", "", "utf-16", "café"),
    ],
)
def test_declared_encodings(seen, name, opening, encoding, words):
    assert seen(name, f"{opening}<p>{words}</p>".encode(encoding)) == words


@pytest.mark.parametrize("name", ["page.html", "log.xml", "notes.md", "film.srt"])
def test_tags_and_offsets_are_those_of_the_plain_text(tmp_path, name):
    content, plain = SAMPLES[name]
    (tmp_path / name).write_text(content, "utf-8")
    (tmp_path / "plain.txt").write_text(plain, "utf-8")
    tables = []
    for source in (name, "plain.txt"):
        tag_files(tmp_path / source, tmp_path / "out.csv", "english-hmm")
        tables.append((tmp_path / "out.csv").read_text("utf-8").replace(source, ""))
    assert tables[0] == tables[1]


def test_pieces_change_nothing(tmp_path, monkeypatch):
    post = '<post n="1"><q>Go <hi>on. Now</hi><p>Café time.</p></q> <who>Al</who> said.</post>\n'
    (source := tmp_path / "dump.xml").write_text(f"<posts>{post * 60}</posts>", "utf-8")
    tagger, results = postagger.load("english-simple"), []
    for size in (pieces.READ_SIZE, 200):
        monkeypatch.setattr(pieces, "READ_SIZE", size)
        for output in (tmp_path / "out.csv", tmp_path / "out.vrt"):
            tag_files(source, output, tagger, jobs=2)
            results.append(output.read_text("utf-8"))
    assert results[:2] == results[2:]


def test_xml_reads_nothing_from_outside_the_file(seen, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "private.dtd").write_text('<!ENTITY e "private">')
    text, dtd = ((tmp_path / f"private.{suffix}").as_uri() for suffix in ("txt", "dtd"))
    for doctype in (
        f'[<!ENTITY e SYSTEM "{text}">]',
        f'SYSTEM "{dtd}"',
        f'[<!ENTITY % p SYSTEM "{dtd}">%p;]',
    ):
        with pytest.raises(InputError, match=r"a.xml:1: .*No entity is read from outside"):
            seen("a.xml", f"<!DOCTYPE a {doctype}><a>&e;</a>")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<a>\n<b>\n</a>", "a.xml:3: faulty XML: .*mismatch"),
        ("a.xml", "<a>cut short", "a.xml:1: .*Premature end"),
        ("a.xml", b"<a>\ncaf\xe9 au lait</a>", "a.xml:2: .*--encoding"),
        ("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha ">{LAUGHS}]><a>&e12;</a>', "amplification"),
        ("a.xml", "<a>" * (walker.DEEPEST + 1), "over 2,000 other elements"),
        ("a.html", "<div>" * walker.DEEPEST, "over 2,000 other elements"),
        ("a.html", b"<p>\ncaf\xe9 au lait", "a.html:2: .*--encoding"),
        ("a.md", "Top\n\n" + ">" * 200 + " deep", "a.md:3: .*60 levels"),
        ("a.srt", SRT.replace("00:00:03,000 -->", "00:00:0x,000 -->"), "a.srt:8: .*no cue"),
        ("a.srt", "Just prose.", "a.srt:1: "),
        ("a.vtt", "\n00:01.000 --> 00:02.000\nHi", "a.vtt:2: .*WEBVTT"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_its_place_and_cause(seen, name, content, message):
    with pytest.raises(InputError, match=message):
        seen(name, content)


def test_limits_on_size(seen, monkeypatch):
    monkeypatch.setattr(pieces, "READ_SIZE", 100)
    monkeypatch.setattr(pieces, "LONGEST_PIECE", 1000)
    monkeypatch.setattr(visible, "LARGEST_WHOLE_FILE", 1000)
    assert seen("a.html", f"<p>a<script>{'x ' * 2000}</script>" + "<p>b" * 2000).count("b") == 2000
    with pytest.raises(InputError, match="one block"):
        seen("a.html", "word " * 1000)
    with pytest.raises(InputError, match="read whole"):
        seen("a.md", "word\n\n" * 1000)


def test_xml_with_its_text_in_attributes_says_so(seen, caplog):
    assert seen("a.xml", '<posts><row Body="Hello"/></posts>') == ""
    assert "Attributes are not tagged" in caplog.text


def test_a_damaged_file_is_read_or_refused(seen):
    rng, outcomes = random.Random(0), Counter()
    for name, (content, _) in list(SAMPLES.items()) * 25:
        start, other = (rng.randrange(len(content)) for _ in range(2))
        damaged = content[:start] + content[other:][: rng.randrange(20)] + content[start + 3 :]
        try:
            outcomes[type(seen(name, damaged))] += 1
        except InputError as error:
            assert name in str(error)
            outcomes[InputError] += 1
    assert min(outcomes[str], outcomes[InputError]) > 20

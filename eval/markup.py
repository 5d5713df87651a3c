"""Tagging HTML and XML files, beside lxml and spaCy's small model.

python eval/markup.py     # under a minute

Both sides are loaded first, then read the same files on one core and write word/TAG text. spaCy is
timed on every 25th page, or on as large a share of the XML file, and runs only what gives tags.
"""

import random
import tempfile
from html import escape
from pathlib import Path

from common import print_table, seconds, unrepeated_text

import postagger
from postagger.pipeline import tag_files

WORDS, PEER_STEP, PARAGRAPHS_A_PAGE = 1_000_000, 25, 40
PAGE = """<!DOCTYPE html><html><head><meta charset="utf-8"><title>A page</title>
<style>p {{ margin: 0 }}</style><script>let seen = 0;</script></head><body>{}</body></html>"""
TEI = """<?xml version="1.0" encoding="UTF-8"?><TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><title>A book</title></teiHeader><text><body>{}</body></text></TEI>"""


def marked_up(paragraphs, inline):
    """With one word in twenty inside an inline element."""
    rng = random.Random(0)
    words = ([escape(word, False) for word in paragraph.split()] for paragraph in paragraphs)
    lines = (" ".join(inline.format(w) if rng.random() < 0.05 else w for w in ws) for ws in words)
    return "".join(f"<p>{line}</p>\n" for line in lines)


def write_html(folder, pages):
    folder.mkdir()
    for number, page in enumerate(pages):
        body = marked_up(page, '<a href="/more">{}</a>')
        (folder / f"{number}.html").write_text(PAGE.format(body), "utf-8")


def write_xml(folder, pages):
    folder.mkdir()
    body = "".join(f"<div>{marked_up(page, '<hi>{}</hi>')}</div>" for page in pages)
    (folder / "book.xml").write_text(TEI.format(body), "utf-8")


def with_peers(nlp, folder, output):
    from lxml import etree

    def paragraphs():
        for path in folder.iterdir():
            tree = etree.parse(path, etree.HTMLParser() if path.suffix == ".html" else None)
            yield from ("".join(paragraph.itertext()) for paragraph in tree.iter("{*}p"))

    with output.open("w", encoding="utf-8") as file:
        for doc in nlp.pipe(paragraphs()):
            print(*[f"{token.text}/{token.pos_}" for token in doc], file=file)


def rows(root):
    import spacy

    prose = unrepeated_text(WORDS).translate(dict.fromkeys(set(range(32)) - {10}, " "))
    paragraphs, size = prose.split("\n\n"), PARAGRAPHS_A_PAGE
    pages = [paragraphs[first : first + size] for first in range(0, len(paragraphs), size)]
    nlp = spacy.load("en_core_web_sm", exclude=["parser", "senter", "lemmatizer", "ner"])

    def rate(write, name, chosen, tag):
        write(root / name, chosen)
        words = sum(len(paragraph.split()) for page in chosen for paragraph in page)
        return words / seconds(lambda: tag(root / name, root / f"{name}.txt"))

    def ours(folder, output, tagger):
        tag_files(sorted(folder.iterdir()), output, tagger, jobs=1)

    for name, write in {
        f"{len(pages):,} HTML pages": write_html,
        "One TEI file": write_xml,
    }.items():
        tagger = postagger.load("english")  # with empty caches
        rate(write, f"warm {name}", pages[:1], lambda *paths, x=tagger: ours(*paths, x))
        own = rate(write, f"ours {name}", pages, lambda *paths, x=tagger: ours(*paths, x))
        peer = rate(write, name, pages[::PEER_STEP], lambda *paths: with_peers(nlp, *paths))
        yield name, f"{own:,.0f}", f"{peer:,.0f}", f"{own / peer:.0f}x"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Input", "Words/s", "lxml and spaCy sm", "Ratio"], rows(Path(scratch)))

"""Speed inside spaCy and in place of NLTK, beside each one's own tagger, and the cost of importing.

python eval/integrations.py [pipeline] [component] [nltk] [--words N]
"""

import argparse
import json
import pickle
import subprocess
import sys

import common
import nltk
import spacy

import postagger
from postagger.integrations.spacy import pipeline

PEER_SHARE = 0.05  # of the text, as the peers' speed does not depend on its length
SHORT = 7  # words
IMPORT_COST = """
import time, spacy
began = time.perf_counter()
import postagger.integrations.spacy_factory
print(time.perf_counter() - began)
"""


def install_nltk_model():
    """NLTK's released weights, which conda-forge has as a pickle, in the JSON that it now reads."""
    taggers = common.PEERS / "nltk_data" / "taggers"
    nltk.data.path.insert(0, str(taggers.parent))
    old, new = "averaged_perceptron_tagger", "averaged_perceptron_tagger_eng"
    if not (taggers / new).exists():
        weights, tagdict, classes = pickle.loads((taggers / old / f"{old}.pickle").read_bytes())
        (taggers / new).mkdir(mode=0o755)
        for name, part in {"weights": weights, "tagdict": tagdict, "classes": [*classes]}.items():
            (taggers / new / f"{new}.{name}.json").write_text(json.dumps(part))
            (taggers / new / f"{new}.{name}.json").chmod(0o644)


def speed(count_words):
    counts = []
    seconds = common.seconds(lambda: counts.append(count_words()))
    return counts[0] / seconds


def row(name, ours, theirs):
    return name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}"


def pipeline_rows(paragraphs):
    """Beside spaCy sm's tokenizer, tagger and lemmatizer. Neither has seen the text."""
    peer, ours = spacy.load("en_core_web_sm", exclude=["parser", "senter", "ner"]), pipeline()
    for nlp in (peer, ours):
        nlp("Load the _model_.")
        list(nlp.pipe(["Load the _model_."] * 50))
    theirs = speed(lambda: sum(map(len, peer.pipe(paragraphs[:: round(1 / PEER_SHARE)]))))
    batched = speed(lambda: sum(map(len, ours.pipe(paragraphs))))
    yield row("pipeline().pipe, new text", batched, theirs)
    some = paragraphs[1::200]
    calls = (speed(lambda nlp=nlp: sum(len(nlp(text)) for text in some)) for nlp in (ours, peer))
    yield row("pipeline()(text), a paragraph a call", *calls)


def spacy_rows(paragraphs):
    sample = paragraphs[:: round(1 / PEER_SHARE)]
    peer = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])
    ours, bare = spacy.blank("en"), spacy.blank("en")
    component = ours.add_pipe("postagger")
    for nlp in (peer, ours):
        nlp("Load the _model_.")
    for case in ("new text", "text seen before"):  # spaCy's tokenizer is slow on new words
        theirs = speed(lambda: sum(map(len, peer.pipe(sample))))
        yield row(f"nlp.pipe, {case}", speed(lambda: sum(map(len, ours.pipe(paragraphs)))), theirs)
        alone = speed(lambda: sum(map(len, bare.pipe(paragraphs))))
        yield row(f"spacy.blank with no tagger, {case}", alone, theirs)
    docs = list(ours.tokenizer.pipe(paragraphs))
    alone = speed(lambda: sum(map(len, component.pipe(docs, batch_size=ours.batch_size))))
    yield row("The component alone", alone, theirs)
    short = [" ".join(paragraph.split()[:SHORT]) for paragraph in sample[:300]]
    calls = (speed(lambda nlp=nlp: sum(len(nlp(text)) for text in short)) for nlp in (ours, peer))
    yield row(f"nlp(text), {SHORT} words", *calls)


def nltk_rows(paragraphs):
    install_nltk_model()
    texts = postagger.load("english-simple").tag_text("\n\n".join(paragraphs))
    sentences = [[token.text for token in sentence] for sentence in texts]
    del texts
    step = round(1 / PEER_SHARE)
    for module in (postagger, nltk):
        module.pos_tag(["Load", "it"])

    def each(module, rows):
        return speed(lambda: sum(len(module.pos_tag(words)) for words in rows))

    def together(module, rows):
        return sum(map(len, rows)) / common.seconds(lambda: module.pos_tag_sents(rows))

    # Each has its own sentences, so that none has been tagged before it is timed.
    short = [words[:SHORT] for words in sentences[::5] if len(words) >= SHORT]
    rest = [words for index, words in enumerate(sentences) if index % 5]
    yield row(f"pos_tag, {SHORT} words a call", each(postagger, short), each(nltk, short))
    yield row("The same calls again", each(postagger, short), each(nltk, short))
    yield row("pos_tag_sents", together(postagger, rest), together(nltk, rest[::step]))


def import_milliseconds():
    runs = (subprocess.check_output([sys.executable, "-c", IMPORT_COST]) for _ in range(2))
    return 1000 * min(map(float, runs))


SECTIONS = {"pipeline": pipeline_rows, "component": spacy_rows, "nltk": nltk_rows}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=1_000_000, help="how much text to time")
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    options = parser.parse_args()
    paragraphs = common.unrepeated_text(options.words).strip().split("\n\n")
    header = ("Words/s", "postagger", "Peer", "Ratio")
    for name in options.sections or SECTIONS:
        common.print_table(header, SECTIONS[name](paragraphs))
    print(f"\nThe entry point adds {import_milliseconds():.1f} ms to spacy.blank.")

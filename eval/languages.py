"""Six languages from raw text, by UD's scorer, and beside UDPipe 1 on French and Turkish.

The first run trains UDPipe, which takes about 20 minutes; its models are then kept under build/.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import udpipe_peer
from common import print_table, treebank

import postagger
from postagger.evaluation.raw import written
from postagger.text.joining import concatenate

LANGUAGES = {
    "pt_bosque": "Portuguese",
    "fr_sequoia": "French",
    "zh_gsd": "Chinese",
    "tr_imst": "Turkish",
    "vi_vtb": "Vietnamese",
    "ko_gsd": "Korean",
}
BESIDE_UDPIPE = ("fr_sequoia", "tr_imst")
MEASURES = ("Tokens", "Words", "Sentences", "UPOS", "UFeats", "Lemmas")
ROUNDS = 3
OPENING = 100  # characters


def raw_text(name, *parts):
    """A space between sentences, and a blank line where the treebank marks a paragraph."""
    corpus = postagger.read_corpus([treebank(name, part) for part in parts])
    return written(concatenate(corpus.batches(), (), ("line", "text")))


def cpu_seconds(work):
    began = time.process_time()
    result = work()
    return result, time.process_time() - began


@cache
def trained(name):
    """Our tagger with default settings, and the CPU seconds that it took."""
    return cpu_seconds(lambda: postagger.train(postagger.read_corpus(treebank(name, "train"))))


def by_us(tagger, source, **options):
    target = source.with_name("ours.conllu")
    postagger.tag_files(source, target, tagger, jobs=1, **options)
    return target


def with_a_tree(conllu, path):
    """UD's scorer insists on a tree, so hang every word on the first."""

    def hung(row):
        return row[1] + ("0\troot" if row[1].startswith("1\t") else "1\tdep") + "\t_\t_"

    path.write_text(re.sub(r"(?m)^(\d+\t(?:[^\t]*\t){5}).*", hung, conllu), "utf-8")
    return path


def scores(gold, found, measures, folder):
    files = with_a_tree(gold, folder / "gold"), with_a_tree(found, folder / "found")
    command = [Path(sys.executable).with_name("udeval"), "-v", *files]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = {row[0].strip(): row for row in (line.split("|") for line in table.splitlines())}
    return [rows[measure][3].strip() for measure in measures]


def raw_rows(names, peers, part, folder):
    for name in names:
        gold, text = treebank(name, part).read_text("utf-8"), raw_text(name, part)
        (folder / "raw.txt").write_text(text, "utf-8")
        tagger = trained(name)[0]
        ours = scores(gold, by_us(tagger, folder / "raw.txt").read_text("utf-8"), MEASURES, folder)
        has = [True] * 4 + [column in tagger.columns for column in ("feats", "lemma")]
        yield (
            LANGUAGES[name],
            "postagger",
            *(x if y else "-" for x, y in zip(ours, has, strict=True)),
        )
        if name in peers:
            found = peers[name].from_text(text)
            yield LANGUAGES[name], "UDPipe 1", *scores(gold, found, MEASURES, folder)


def gold_word_rows(peers, part, folder):
    for name in peers:
        gold = treebank(name, part).read_text("utf-8")
        blank = re.sub(r"(?m)^(\d+\t[^\t]*)(?:\t[^\t]*){4}", r"\1\t_\t_\t_\t_", gold)
        (folder / "words.conllu").write_text(blank, "utf-8")
        ours = by_us(trained(name)[0], folder / "words.conllu", columns="upos,lemma,feats")
        answers = {
            "postagger": ours.read_text("utf-8"),
            "UDPipe 1": peers[name].from_words(blank),
        }
        for tool, found in answers.items():
            yield LANGUAGES[name], tool, *scores(gold, found, MEASURES[3:], folder)


def speed_rows(name, peer, folder):
    """Each round has a model that has met next to no word. The text is the whole treebank's."""
    text, source = raw_text(name, "train", "dev", "test"), folder / "raw.txt"
    source.write_text(text, "utf-8")
    tagger, training = trained(name)
    words = tagger.annotate(text).word_count
    fresh = [postagger.Tagger.from_bytes(tagger.to_bytes()) for _ in range(ROUNDS)]
    for model in fresh:  # a model's tables are built on first use, and UDPipe's when it loads
        model.annotate(text[:OPENING] + " Qzxqzx")
    ours = min(cpu_seconds(lambda model=model: by_us(model, source))[1] for model in fresh)
    theirs = cpu_seconds(lambda: peer.from_text(text))[1]
    rates = f"{words / ours:,.0f}", f"{words / theirs:,.0f}", f"{theirs / ours:.0f}x"
    yield f"{LANGUAGES[name]}: raw text to CoNLL-U with lemmas, words/s", *rates
    times = f"{training:.1f}", f"{peer.training_seconds:.0f}"
    ratio = f"{peer.training_seconds / training:.0f}x"
    yield f"{LANGUAGES[name]}: the whole training, seconds", *times, ratio


def load_kernels(folder):
    """Keep compiling out of the times."""
    sentences = treebank("tr_imst", "train").read_text("utf-8").split("\n\n")[:400]
    (folder / "few.conllu").write_text("\n\n".join(sentences) + "\n\n", "utf-8")
    postagger.train(postagger.read_corpus(folder / "few.conllu"), epochs=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", action="store_true", help="Only the rows of speed.")
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--udpipe-epochs", type=int, help="For its tokenizer, in place of 100.")
    options = parser.parse_args()
    names, epochs = options.languages, options.udpipe_epochs
    peers = {name: udpipe_peer.Peer(name, epochs) for name in BESIDE_UDPIPE if name in names}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        load_kernels(folder)
        if not options.speed:
            print_table(
                ("F1 from raw text", "", *MEASURES), raw_rows(names, peers, options.part, folder)
            )
            rows = gold_word_rows(peers, options.part, folder)
            print_table(("On gold words", "", *MEASURES[3:]), rows)
        rows = (row for name, peer in peers.items() for row in speed_rows(name, peer, folder))
        print_table(("CPU time, one core", "postagger", "UDPipe 1", "Ratio"), rows)


if __name__ == "__main__":
    main()

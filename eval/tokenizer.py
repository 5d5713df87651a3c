"""Word and sentence F1 on raw treebank text, and speed, beside spaCy's tokenizer and sentencizer.

python eval/tokenizer.py [--words N]
"""

import argparse
from itertools import pairwise

import common
import spacy

from postagger.kernels.spans import to_utf8
from postagger.tokenize import RuleTokenizer, character_offsets, tokenize

BLOCK = 1 << 20  # bytes of a stream
SPACY_SHARE = 0.2  # of the text, to keep the run short


def raw_text(path):
    """The text with a blank line between paragraphs, and the spans of its words and sentences."""
    text, words, sentences = "", [], []
    for block in path.read_text("utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        if any(line.startswith(("# newpar", "# newdoc")) for line in lines):
            text += "\n\n"
        place, first = len(text), len(words)
        text += next(line for line in lines if line.startswith("# text = "))[9:]
        for line in lines:
            number, form, *_ = [*line.split("\t"), ""]
            if number.isdigit():
                start = text.index(form, place)
                place = start + len(form)
                words.append((start, place))
        sentences.append((words[first][0], place))
        text += "" if "SpaceAfter=No" in lines[-1] else " "
    return text, words, sentences


def our_spans(text):
    batch = tokenize(text)
    words = list(zip(*(ends.tolist() for ends in character_offsets(batch.words)), strict=True))
    return words, [(words[a][0], words[b - 1][1]) for a, b in pairwise(batch.sentence_starts)]


def spacy_spans(text):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    words, sentences, place = [], [], 0
    for paragraph in text.split("\n\n"):
        for sentence in nlp(paragraph).sents:
            spans = [(place + t.idx, place + t.idx + len(t)) for t in sentence if not t.is_space]
            words += spans
            sentences += [(spans[0][0], spans[-1][1])] if spans else []
        place += len(paragraph) + 2
    return words, sentences


def f1(found, wanted):
    return f"{200 * len(set(found) & set(wanted)) / (len(found) + len(wanted)):.2f}"


def accuracy_rows():
    for name, split in (("en_ewt", "test"), ("en_gum", "dev")):
        text, *wanted = raw_text(common.treebank(name, split))
        for system, spans in (("postagger", our_spans), ("spaCy", spacy_spans)):
            yield f"{name} {split}", system, *map(f1, spans(text), wanted)


def speed_rows(size):
    data = to_utf8(common.unrepeated_text(size))
    paragraphs = common.unrepeated_text(round(size * SPACY_SHARE)).split("\n\n")
    tokenizer, peer, counts = RuleTokenizer(), spacy.blank("en").tokenizer, []

    def stream():
        start = words = 0
        while start < len(data):
            block = data[start : start + BLOCK]
            cut = tokenizer.cut_point(block, "text") if len(block) == BLOCK else len(block)
            words += len(tokenizer.split(block[:cut]).words.starts)
            start += cut
        counts.append(words)

    def speed(work):
        seconds = common.seconds(work)
        return counts.pop() / seconds

    tokenizer.cut_point(to_utf8("Load the kernels. " * 20), "text")
    for case in ("New text", "The same text again"):
        ours = speed(stream)
        theirs = speed(lambda: counts.append(sum(map(len, peer.pipe(paragraphs)))))
        yield case, f"{ours / 1e6:.1f}M", f"{theirs / 1e6:.2f}M", f"{ours / theirs:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=5_000_000, help="how much text to time")
    arguments = parser.parse_args()
    common.print_table(("Text", "Tokenizer", "Word F1", "Sentence F1"), accuracy_rows())
    common.print_table(("Words/s", "postagger", "spaCy", "Ratio"), speed_rows(arguments.words))

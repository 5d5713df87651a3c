"""A JSON object on each line, with the `words` and `tags` of a sentence."""

import json

import numpy as np

from postagger.basics.arrays import Bytes
from postagger.basics.batch import Batch, Spans
from postagger.basics.tagsets import UNTAGGED
from postagger.corpus.render import Tagged, confidences, decimals, escaped, grouped, joined, picked
from postagger.corpus.source import Piece
from postagger.corpus.table import Block

_ESCAPES = {sign: json.dumps(sign)[1:-1] for sign in [*map(chr, range(32)), '"', "\\"]}


def parse(piece: Piece) -> Block:
    words, tags, lines = [], [], []
    for line, written in enumerate(piece.lines()):
        if not written:
            continue
        try:
            sentence = json.loads(written)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is too deep or too long")
            raise piece.error(
                line, f"not JSON ({cause}). The jsonl format has one whole object on each line."
            ) from None
        if not isinstance(sentence, dict) or not _is_strings(sentence.get("words")):
            raise piece.error(line, 'the jsonl format needs "words", a list of strings. Add it.')
        words.append(sentence["words"])
        tags.append(sentence.get("tags", [UNTAGGED] * len(words[-1])))
        if not _is_strings(tags[-1]) or len(tags[-1]) != len(words[-1]) or "" in tags[-1]:
            raise piece.error(
                line, f'"tags" must list a tag for each of the {len(words[-1])} words. Mend it.'
            )
        lines.append(line)
    return Block(Batch.of(words), Batch.of(tags).words, np.array(lines, np.int64))


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and set(map(type, value)) <= {str}


def render(tagged: Tagged) -> Bytes:
    def listed(*columns: Spans | str) -> Spans:
        """Each sentence's items, which end in a comma and a space."""
        return grouped(joined(*columns), tagged.batch.sentence_starts, trim=2)

    words = listed('"', escaped(tagged.batch.words, _ESCAPES), '", ')
    names = [f"{json.dumps(tag, ensure_ascii=False)}, " for tag in tagged.tags]
    line: list[Spans | str] = ['{"words": [', words, '], "tags": [']
    line.append(listed(picked(names, tagged.labels)))
    if tagged.offsets is not None:
        starts, ends = map(decimals, tagged.offsets)
        line += ['], "offsets": [', listed("[", starts, ", ", ends, "], ")]
    if tagged.confidence is not None:
        line += ['], "confidence": [', listed(confidences(tagged.confidence, after=", "))]
    return joined(*line, "]}\n").data

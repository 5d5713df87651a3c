"""A JSON object on each line, with the `words` and `tags` of a sentence."""

import json

import numpy as np

from postagger.basics.batch import Batch, from_utf8
from postagger.basics.tagsets import UNTAGGED
from postagger.corpus.source import Piece
from postagger.corpus.table import Block


def parse(piece: Piece) -> Block:
    words, tags, lines = [], [], []
    text = from_utf8(piece.data)
    for line, written in enumerate(text.split("\n" if "\n" in text else "\r")):
        if not (written := written.removeprefix("\ufeff").strip()):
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

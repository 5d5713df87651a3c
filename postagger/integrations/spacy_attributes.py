"""A tagged `Text` as the attributes of spaCy's tokens."""

from collections.abc import Callable
from itertools import repeat
from typing import NamedTuple

import numpy as np
from spacy import attrs
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from postagger.integrations.spacy_docs import Alignment, hashes
from postagger.kernels.arrays import Array, Indices
from postagger.kernels.column import Column, paired
from postagger.taggers import Tagger
from postagger.text import tagsets
from postagger.text.text import Text

CONFIDENCE = "tag_confidence"  # the token extension

# What each Penn tag says of a word, as UD features. spaCy's rule lemmatizer reads these.
_PENN_FEATURES = {
    "NN": "Number=Sing",
    "NNP": "Number=Sing",
    "NNS": "Number=Plur",
    "NNPS": "Number=Plur",
    "VB": "VerbForm=Inf",
    "VBD": "Tense=Past|VerbForm=Fin",
    "VBG": "Aspect=Prog|Tense=Pres|VerbForm=Part",
    "VBN": "Aspect=Perf|Tense=Past|VerbForm=Part",
    "VBP": "Tense=Pres|VerbForm=Fin",
    "VBZ": "Number=Sing|Person=3|Tense=Pres|VerbForm=Fin",
    "MD": "VerbForm=Fin",
    "JJ": "Degree=Pos",
    "JJR": "Degree=Cmp",
    "JJS": "Degree=Sup",
    "RBR": "Degree=Cmp",
    "RBS": "Degree=Sup",
    "PRP": "PronType=Prs",
    "PRP$": "Poss=Yes|PronType=Prs",
    "WP$": "Poss=Yes",
    "CD": "NumType=Card",
    "FW": "Foreign=Yes",
}


class Annotations(NamedTuple):
    """What to write on the tokens of some Docs."""

    ids: list[int]  # of attributes
    values: Array  # (tokens, ids) uint64
    confidence: Array | None  # (tokens,)
    doc_starts: Indices  # (docs + 1,) into tokens

    def write(self, doc: Doc, start: int, end: int) -> None:
        doc.from_array(self.ids, self.values[start:end])
        if self.confidence is not None:
            # The keys under which `token._` keeps values; setting each through it is slow.
            offsets = doc.to_array(attrs.IDX).tolist()
            keys = zip(repeat("._."), repeat(CONFIDENCE), offsets, repeat(None))
            doc.user_data.update(zip(keys, self.confidence[start:end].tolist(), strict=True))


class Attributes:
    """Turns the columns of a tagger into attributes. It answers in the tagset of `token.tag_`."""

    def __init__(self, tagger: Tagger, vocab: Vocab) -> None:
        self._vocab = vocab
        self._feature_keys: dict[str, int] = {}
        tags = [*tagger.label_tags(), "_SP"]  # the last is for whitespace
        # Strings first added inside a memory zone would vanish with it.
        by_label = {attrs.TAG: [vocab.strings.add(tag, allow_transient=False) for tag in tags]}
        if "upos" in tagger.tagsets:
            names = [*tagger.label_tags("upos"), "SPACE"]
            by_label[attrs.POS] = [POS_IDS.get(name.upper(), 0) for name in names]
            if tagger.tagset == "xpos" and set(tagger.tags) <= tagsets.PENN | {tagsets.UNTAGGED}:
                features = [_PENN_FEATURES.get(tag, "") for tag in tags]
                by_label[attrs.MORPH] = list(map(self._add_features, features))
        self._by_label = {id_: np.array(row, np.uint64) for id_, row in by_label.items()}

    def of(self, text: Text, alignment: Alignment) -> Annotations:
        """A token of several words has the tags of the first, and all their lemmas and features."""
        columns, word_starts = text.columns, alignment.word_starts
        labels = _of_first_words(columns["tag"].ids, word_starts, -1)
        found = {id_: values.take(labels) for id_, values in self._by_label.items()}
        if "feats" in columns:
            add, none = self._add_features, self._add_features("")
            found[attrs.MORPH] = _merged(columns["feats"], word_starts, add, "{}|{}".format, none)
        if "lemma" in columns:
            add, own = self._vocab.strings.add, alignment.orths
            found[attrs.LEMMA] = _merged(columns["lemma"], word_starts, add, "{} {}".format, own)
        confidence = text.confidence
        if confidence is not None:
            confidence = _of_first_words(confidence, word_starts, 1.0)
        values = np.array(list(found.values())).T
        return Annotations(list(found), values, confidence, alignment.doc_starts)

    def _add_features(self, feats: str) -> int:
        key = self._feature_keys.get(feats)
        if key is None:
            # spaCy holds only `Name=Value` items, and one for each name: the first.
            pairs = [item.split("=") for item in feats.split("|") if item.count("=") == 1]
            key = self._feature_keys[feats] = self._vocab.morphology.add(dict(reversed(pairs)))
        return key


def _of_first_words(values: Array, word_starts: Indices, for_whitespace: Array | float) -> Array:
    """For each token, the value of its first word."""
    result = np.full(len(word_starts) - 1, for_whitespace, values.dtype)
    is_word = word_starts[:-1] < word_starts[1:]
    result[is_word] = values.take(word_starts[:-1][is_word])
    return result


def _merged(
    column: Column,
    word_starts: Indices,
    add: Callable[[str], int],
    join: Callable[[str, str], str],
    for_whitespace: Array | int,
) -> Array:
    """For each token, the hash of its words' strings, joined."""
    result = _of_first_words(hashes(column, add), word_starts, for_whitespace)
    sizes, taken = word_starts[1:] - word_starts[:-1], 1
    tokens = (sizes > taken).nonzero()[0]
    so_far = column.take(word_starts[tokens])
    while len(tokens):
        so_far = paired(so_far, column.take(word_starts[tokens] + taken), join)
        result[tokens], taken = hashes(so_far, add), taken + 1
        longer = sizes[tokens] > taken
        tokens, so_far = tokens[longer], so_far.take(longer)
    return result

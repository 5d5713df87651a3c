"""spaCy's Docs as a batch of sentences, and a tagger's labels as spaCy's attributes."""

from typing import NamedTuple

import numpy as np
from spacy import attrs
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from postagger.formats.render import joined, picked
from postagger.kernels.arrays import Array, Bytes, Indices, appended, starts_of
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.taggers import Tagger
from postagger.text import tagsets
from postagger.text.text import Text
from postagger.tokenize import borrowed_tokenizer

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
_READ = [attrs.ORTH, attrs.SPACY, attrs.SENT_START]
_MOST_STRINGS, _MOST_BYTES = 120_000, 4 << 20  # that are remembered
_GAPS = ("", " ", "\n\n")  # after a token, by length; a blank line parts Docs


class Attributes(NamedTuple):
    """What to write on a token for each of a tagger's labels."""

    ids: list[int]  # TAG; then POS and MORPH, if the model's tags imply them
    values: Array  # (labels + 1, ids) uint64; the last row is for whitespace

    @classmethod
    def of(cls, tagger: Tagger, vocab: Vocab) -> "Attributes":
        """`tagger` answers in the tagset of `token.tag_`."""
        tags = [*tagger.label_tags(), "_SP"]
        # Strings first added inside a memory zone would vanish with it.
        columns = {attrs.TAG: [vocab.strings.add(tag, allow_transient=False) for tag in tags]}
        if "upos" in tagger.tagsets:
            names = [*tagger.label_tags("upos"), "SPACE"]
            columns[attrs.POS] = [POS_IDS.get(name.upper(), 0) for name in names]
            if tagger.tagset == "xpos" and set(tagger.tags) <= tagsets.PENN | {tagsets.UNTAGGED}:
                features = [_PENN_FEATURES.get(tag, "") for tag in tags]
                columns[attrs.MORPH] = list(map(vocab.morphology.add, features))
        return cls(list(columns), np.array(list(columns.values()), np.uint64).T)


class DocBatch(NamedTuple):
    batch: Text  # the tokens that are not whitespace
    visible: Indices  # (words,) the place of each among all the tokens
    doc_starts: Indices  # (docs + 1,) into all the tokens


class _Strings:
    """spaCy's strings as UTF-8, by their hashes. For one thread at a time.

    Asking spaCy for the text of every token would take longer than tagging it.
    """

    def __init__(self) -> None:
        self.hashes = Numbering()
        self.data: Bytes = np.empty(0, np.uint8)
        self._starts: Indices = np.zeros(1, np.int64)  # (strings + 1,) into data
        self._is_space: Array = np.empty(0, np.bool_)

    def look_up(self, hashes: Array, vocab: Vocab) -> tuple[Spans, Array]:
        """The strings, and whether each is whitespace."""
        known = len(self.hashes)
        ids = self.hashes.add(Spans.of_numbers(hashes, np.arange(len(hashes) + 1)))
        if (count := len(self.hashes)) > known:
            new = self.hashes.spans().data[8 * known : 8 * count].view(np.uint64)
            texts = list(map(vocab.strings.__getitem__, new.tolist()))
            (data, _, ends), filled = Spans.of(texts), self._starts[known]
            self.data = appended(self.data, filled, np.append(data, np.uint8(0)))
            self._starts = appended(self._starts, known + 1, filled + ends + 1)
            self._is_space = appended(self._is_space, known, np.array([t.isspace() for t in texts]))
        return Spans(self.data, self._starts[ids], self._starts[ids + 1] - 1), self._is_space[ids]


# A hash stands for the same string in every vocabulary. Lent as `taggers/decoder.py` lends caches.
_idle: list[_Strings] = []


def _texts_of(hashes: Array, vocab: Vocab) -> tuple[Spans, Array]:
    try:
        strings = _idle.pop()
    except IndexError:
        strings = _Strings()
    found = strings.look_up(hashes, vocab)
    if len(strings.hashes) < _MOST_STRINGS and len(strings.data) < _MOST_BYTES:
        _idle.append(strings)
    return found


def read_docs(docs: list[Doc]) -> DocBatch:
    """The Docs' own tokens, and their own sentence boundaries wherever those are set."""
    doc_starts = starts_of(list(map(len, docs)))
    orths, spaces, marks = np.concatenate([doc.to_array(_READ) for doc in docs]).T
    texts, is_space = _texts_of(orths, docs[0].vocab)
    visible = (~is_space).nonzero()[0]

    # Doc.text is slower than tagging, so the text is put together here.
    gaps = spaces.astype(np.int64)
    gaps[doc_starts[1:][doc_starts[1:] > doc_starts[:-1]] - 1] = 2
    text = joined(texts, picked(_GAPS, gaps))
    # For the tagger's purposes, the English rules find the sentences of other languages too.
    with borrowed_tokenizer("en") as tokenizer:
        ours = tokenizer.split(text.data)
    starts = text.starts[visible]
    words = Spans(text.data, starts, (text.ends - gaps)[visible])

    marks = marks.view(np.int64)  # 1 starts a sentence, -1 does not, 0 is not set
    is_first = np.zeros(len(visible) + 1, bool)
    is_first[starts.searchsorted(ours.words.starts[ours.sentence_starts[:-1]])] = True
    is_first[:-1] &= marks[visible] == 0
    is_first[visible.searchsorted(np.concatenate([(marks == 1).nonzero()[0], doc_starts]))] = True
    markup = ours.markup
    if len(markup):  # those that are tokens of spaCy's too
        starts_alike = np.isin(words.starts, ours.words.starts[markup])
        markup = (starts_alike & np.isin(words.ends, ours.words.ends[markup])).nonzero()[0]
    return DocBatch(Text(words, is_first.nonzero()[0], markup=markup), visible, doc_starts)

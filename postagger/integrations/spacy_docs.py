"""spaCy's Docs as a batch of sentences, and a tagger's labels as spaCy's attributes."""

from typing import NamedTuple

import numpy as np
from spacy import attrs
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from postagger.basics import tagsets
from postagger.basics.arrays import Array, Indices, objects, starts_of
from postagger.basics.batch import Batch, Spans
from postagger.taggers import Tagger
from postagger.tokenize import tokenize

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
_GAPS = objects(["", " ", "\n\n"])  # after a token, by length; a blank line parts Docs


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
    batch: Batch  # the tokens that are not whitespace
    visible: Indices  # (words,) the place of each among all the tokens
    doc_starts: Indices  # (docs + 1,) into all the tokens


def read_docs(docs: list[Doc]) -> DocBatch:
    """The Docs' own tokens, and their own sentence boundaries wherever those are set."""
    doc_starts = starts_of(list(map(len, docs)))
    orths, spaces, marks = np.concatenate([doc.to_array(_READ) for doc in docs]).T
    distinct, kinds = np.unique(orths, return_inverse=True)
    texts = list(map(docs[0].vocab.strings.__getitem__, distinct.tolist()))
    sizes = np.fromiter(map(len, map(str.encode, texts)), np.int64)[kinds]
    visible = (~np.fromiter(map(str.isspace, texts), np.bool))[kinds].nonzero()[0]

    # Doc.text is slower than tagging, so the text is put together here.
    gaps = spaces.astype(np.int64)
    gaps[doc_starts[1:][np.diff(doc_starts) > 0] - 1] = 2
    pieces = np.empty(2 * len(orths), object)
    pieces[::2], pieces[1::2] = objects(texts)[kinds], _GAPS[gaps]
    # For the tagger's purposes, the English rules find the sentences of other languages too.
    ours = tokenize("".join(pieces.tolist()))
    starts = starts_of(sizes + gaps)[visible]
    words = Spans(ours.words.data, starts, starts + sizes[visible])

    marks = marks.view(np.int64)  # 1 starts a sentence, -1 does not, 0 is not set
    is_first = np.zeros(len(visible) + 1, bool)
    is_first[starts.searchsorted(ours.words.starts[ours.sentence_starts[:-1]])] = True
    is_first[:-1] &= marks[visible] == 0
    is_first[visible.searchsorted(np.concatenate([(marks == 1).nonzero()[0], doc_starts]))] = True
    markup = ours.markup
    if len(markup):  # those that are tokens of spaCy's too
        starts_alike = np.isin(words.starts, ours.words.starts[markup])
        markup = (starts_alike & np.isin(words.ends, ours.words.ends[markup])).nonzero()[0]
    return DocBatch(Batch(words, is_first.nonzero()[0], markup), visible, doc_starts)

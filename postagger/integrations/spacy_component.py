"""The spaCy component. `nlp.add_pipe("postagger")` makes one."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any, Self

import numpy as np
from spacy import attrs
from spacy.pipeline import Pipe
from spacy.scorer import Scorer
from spacy.tokens import Doc, Token
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from postagger.basics.errors import PostaggerError
from postagger.basics.files import PathLike
from postagger.corpus import read_lexicon
from postagger.integrations.spacy_attributes import CONFIDENCE, Annotations, Attributes
from postagger.integrations.spacy_docs import Alignment, read_docs
from postagger.integrations.spacy_saving import SavedTagger
from postagger.taggers import Tagger
from postagger.taggers.labels import LexiconEntries
from postagger.text.text import Text

_DOCS_AT_ONCE = 128  # more would live long enough to set off full garbage collections


class TaggerComponent(SavedTagger, Pipe):  # type: ignore[misc]
    """Sets `tag_`, `pos_`, `morph` and `lemma_`, and changes no token or sentence boundary.

    Its `tagger` is the model with its lexicon, answering in the tagset of `tag_`.
    """

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        model: str,
        lexicon: str | LexiconEntries | None,
        overwrite: bool,
        confidence: bool,
        columns: list[str] | None = None,
    ) -> None:
        super().__init__(model)
        self.vocab, self.name = vocab, name
        self._lexicon, self._columns = lexicon, columns
        self._overwrite, self._confidence = overwrite, confidence
        if confidence and not Token.has_extension(CONFIDENCE):
            Token.set_extension(CONFIDENCE, default=None)

    @property
    def labels(self) -> tuple[str, ...]:
        with suppress(PostaggerError, OSError):  # spaCy also asks before `from_disk`
            return tuple(self.tagger.tags)
        return ()

    def use(self, tagger: Tagger) -> Self:
        tagger = _finest(tagger)
        self._attributes = Attributes(tagger, self.vocab)
        return super().use(tagger)

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, min(batch_size, _DOCS_AT_ONCE)):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: list[Doc]) -> Annotations:
        return self.annotate(*read_docs(docs, self.tagger))

    def annotate(self, text: Text, alignment: Alignment) -> Annotations:
        tagged = self.tagger.annotate(text, columns=self._columns, confidence=self._confidence)
        return self._attributes.of(tagged, alignment)

    def set_annotations(self, docs: list[Doc], annotations: Annotations) -> None:
        if not self._overwrite:
            annotations = _beneath_present(annotations, docs)
        for doc, (start, end) in zip(docs, pairwise(annotations.doc_starts.tolist()), strict=True):
            annotations.write(doc, start, end)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores: dict[str, Any] = Scorer.score_token_attr(examples, "tag")
        for column, attribute in {"upos": "pos", "lemma": "lemma", "feats": "morph"}.items():
            if column in self.tagger.columns:
                scores |= Scorer.score_token_attr(examples, attribute, getter=_hash_of)
        return scores

    def __reduce__(self) -> tuple[Any, ...]:
        options = (self._model, self._lexicon, self._overwrite, self._confidence, self._columns)
        state = {"tagger": self.tagger, "error_handler": self.get_error_handler()}
        return type(self), (self.vocab, self.name, *options), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.use(state["tagger"])
        self.set_error_handler(state["error_handler"])

    def _open(self) -> Tagger:
        return with_lexicon(super()._open(), self._lexicon)


def _hash_of(token: Token, attribute: str) -> Any:
    """0 if it is not set, which the scorer takes for missing."""
    return token.morph.key if attribute == "morph" else getattr(token, attribute)


def _beneath_present(annotations: Annotations, docs: list[Doc]) -> Annotations:
    """Keep what the tokens have. Beside another tag, only our `pos_` can fill a gap."""
    ids, ours, confidence, doc_starts = annotations
    present = np.concatenate([doc.to_array(ids).reshape(-1, len(ids)) for doc in docs])
    tag = ids.index(attrs.TAG)
    is_our_tag = (present[:, tag] == 0) | (present[:, tag] == ours[:, tag])
    filled = (present == 0) & (is_our_tag[:, None] | (np.array(ids) == attrs.POS))
    if confidence is not None:
        confidence = np.where(is_our_tag, confidence, np.array(None))
    return Annotations(ids, np.where(filled, ours, present), confidence, doc_starts)


def _finest(tagger: Tagger) -> Tagger:
    return tagger.with_tagset("xpos" if "xpos" in tagger.tagsets else None)


def with_lexicon(tagger: Tagger, lexicon: PathLike | LexiconEntries | None) -> Tagger:
    """A word's tags may be values of `pos_` or of `tag_`."""
    if lexicon is None:
        return tagger
    tagger = tagger.with_tagset(None)
    fine, coarse_tags = _finest(tagger), set(tagger.tags)
    if not isinstance(lexicon, Mapping):
        lexicon = read_lexicon(lexicon, coarse_tags.union(fine.tags))
    coarse = {
        word: tags
        for word, tags in lexicon.items()
        if coarse_tags.issuperset([tags] if isinstance(tags, str) else tags)
    }
    rest = {word: tags for word, tags in lexicon.items() if word not in coarse}
    return _finest(tagger.with_lexicon(coarse)).with_lexicon(rest)

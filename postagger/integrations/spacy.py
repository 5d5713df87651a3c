"""The spaCy component. `nlp.add_pipe("postagger")` makes one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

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
from postagger.integrations.spacy_docs import Attributes, read_docs
from postagger.kernels.arrays import Array, Floats, Indices
from postagger.taggers import Tagger, load

CONFIDENCE = "tag_confidence"  # the token extension
_MODEL_FILE = "model"
_DOCS_AT_ONCE = 128  # more would live long enough to set off full garbage collections

Lexicon = Mapping[str, Sequence[str]]


class Annotations(NamedTuple):
    """What `predict` finds for some Docs."""

    values: Array  # (tokens, attributes) as `Doc.from_array` takes them
    confidence: Floats | None  # (tokens,)
    doc_starts: Indices  # (docs + 1,) into tokens


class TaggerComponent(Pipe):  # type: ignore[misc]
    """Sets `tag_`, `pos_` and `morph`, and leaves tokens and sentence boundaries as they are."""

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        model: str,
        lexicon: str | Lexicon | None,
        overwrite: bool,
        confidence: bool,
    ) -> None:
        self.vocab, self.name = vocab, name
        self._model, self._lexicon = model, lexicon
        self._overwrite, self._confidence = overwrite, confidence
        # Loaded late: `spacy.load` makes the component first, and gives it its model afterwards.
        self._loaded: tuple[Tagger, Attributes] | None = None
        if confidence and not Token.has_extension(CONFIDENCE):
            Token.set_extension(CONFIDENCE, default=None)

    @property
    def tagger(self) -> Tagger:
        """The model with its lexicon, answering in the tagset of `tag_`."""
        return self._load()[0]

    @property
    def labels(self) -> tuple[str, ...]:
        with suppress(PostaggerError, OSError):  # spaCy also asks before `from_disk`
            return tuple(self.tagger.tags)
        return ()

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
        tagger, attributes = self._load()
        batch, visible, doc_starts = read_docs(docs)
        decoded = tagger.decode(batch, self._confidence)
        labels = np.full(doc_starts[-1], -1)  # the row for whitespace
        labels[visible] = decoded.labels
        confidence = None
        if decoded.confidence is not None:
            confidence = np.ones(len(labels))
            confidence[visible] = decoded.confidence
        return Annotations(attributes.values[labels], confidence, doc_starts)

    def set_annotations(self, docs: list[Doc], annotations: Annotations) -> None:
        ids = self._load()[1].ids
        values, confidence, doc_starts = annotations
        is_ours = np.ones(len(values), bool)
        if not self._overwrite:
            old = np.concatenate([doc.to_array(ids).reshape(-1, len(ids)) for doc in docs])
            is_ours = (old[:, 0] == 0) | (old[:, 0] == values[:, 0])
            values = np.where(old != 0, old, values)
            if attrs.MORPH in ids:  # our tag's morphology would contradict another tag
                values[~is_ours, -1] = old[~is_ours, -1]
        bounds = list(pairwise(doc_starts.tolist()))
        for doc, (start, end) in zip(docs, bounds, strict=True):
            doc.from_array(ids, values[start:end])
        if confidence is not None:
            shares = np.where(is_ours, confidence, np.array(None)).tolist()
            for doc, (start, end) in zip(docs, bounds, strict=True):
                # The keys under which `token._` keeps values; setting each through it is slow.
                keys = [("._.", CONFIDENCE, at, None) for at in doc.to_array(attrs.IDX).tolist()]
                doc.user_data.update(zip(keys, shares[start:end], strict=True))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores: dict[str, Any] = Scorer.score_token_attr(examples, "tag")
        if attrs.POS in self._load()[1].ids:
            scores |= Scorer.score_token_attr(examples, "pos")
        return scores

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.tagger.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "TaggerComponent":
        self._use(Tagger.from_bytes(data))
        return self

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.tagger.save(Path(path) / _MODEL_FILE)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> "TaggerComponent":
        self._use(load(Path(path) / _MODEL_FILE))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        options = (self._model, self._lexicon, self._overwrite, self._confidence)
        state = {"tagger": self.tagger, "error_handler": self.get_error_handler()}
        return type(self), (self.vocab, self.name, *options), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._use(state["tagger"])
        self.set_error_handler(state["error_handler"])

    def _load(self) -> tuple[Tagger, Attributes]:
        return self._loaded or self._use(_with_lexicon(load(self._model), self._lexicon))

    def _use(self, tagger: Tagger) -> tuple[Tagger, Attributes]:
        tagger = _finest(tagger)
        self._loaded = tagger, Attributes.of(tagger, self.vocab)
        return self._loaded


def _finest(tagger: Tagger) -> Tagger:
    return tagger.with_tagset("xpos" if "xpos" in tagger.tagsets else None)


def _with_lexicon(tagger: Tagger, lexicon: str | Lexicon | None) -> Tagger:
    """A word's tags may be values of `pos_` or of `tag_`."""
    if lexicon is None:
        return tagger
    fine, coarse_tags = _finest(tagger), set(tagger.tags)
    if isinstance(lexicon, str):
        lexicon = read_lexicon(lexicon, coarse_tags.union(fine.tags))
    coarse = {
        word: tags
        for word, tags in lexicon.items()
        if coarse_tags.issuperset([tags] if isinstance(tags, str) else tags)
    }
    rest = {word: tags for word, tags in lexicon.items() if word not in coarse}
    return _finest(tagger.with_lexicon(coarse)).with_lexicon(rest)

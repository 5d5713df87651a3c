"""Our tokenizer in spaCy's place, and an `nlp.pipe` that splits many texts at once."""

from collections.abc import Iterable, Iterator, Sized
from itertools import groupby, pairwise, tee
from typing import Any

import numpy as np
from spacy import attrs
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from postagger.integrations.spacy_attributes import Annotations
from postagger.integrations.spacy_component import TaggerComponent
from postagger.integrations.spacy_docs import doc_tokens
from postagger.integrations.spacy_saving import SavedTagger
from postagger.text.text import Text

_TEXTS_AT_ONCE, _CHARACTERS_AT_ONCE = 1 << 14, 1 << 20


class DocTokenizer(SavedTagger):
    """Makes Docs with a model's own tokens and sentence boundaries."""

    def __init__(self, vocab: Vocab, model: str) -> None:
        super().__init__(model)
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        return next(self._docs([text], None))

    def pipe(
        self, texts: Iterable[str], batch_size: int = 1000, component: TaggerComponent | None = None
    ) -> Iterator[Doc]:
        """With a component, the Docs come tagged by it, which saves it reading them again."""
        batch, characters = [], 0
        for text in texts:
            batch.append(text)
            characters += len(text)
            if len(batch) >= batch_size or characters >= _CHARACTERS_AT_ONCE:
                yield from self._docs(batch, component)
                batch, characters = [], 0
        if batch:
            yield from self._docs(batch, component)

    def _docs(self, strings: list[str], component: TaggerComponent | None) -> Iterator[Doc]:
        """Each Doc is made when it is asked for: many at once would set off garbage collections."""
        text = self.tagger.split(Text.of_documents(strings))
        alignment, spaces, sentence_marks = doc_tokens(text, self.vocab)
        ids, values, confidence = [attrs.SENT_START], sentence_marks.view(np.uint64)[:, None], None
        if component is not None:
            tagged = component.annotate(text, alignment)
            ids, values = ids + tagged.ids, np.hstack([values, tagged.values])
            confidence = tagged.confidence
        annotations = Annotations(ids, values, confidence, alignment.doc_starts)
        orths = alignment.orths.tolist()
        for start, end in pairwise(alignment.doc_starts.tolist()):
            doc = Doc(self.vocab, orths[start:end], spaces[start:end])
            annotations.write(doc, start, end)
            yield doc


def batched_pipe(
    nlp: Language, texts: Iterable[Any], *, as_tuples: bool = False, **options: Any
) -> Iterator[Any]:
    """`Language.pipe`, which alone would call the tokenizer once for each text."""
    pipe = type(nlp).pipe
    if options.get("n_process", 1) != 1 or not isinstance(nlp.tokenizer, DocTokenizer):
        yield from pipe(nlp, texts, as_tuples=as_tuples, **options)
        return
    disabled = options.get("disable", ())
    name, first = next((part for part in nlp.pipeline if part[0] not in disabled), ("", None))
    component = first if isinstance(first, TaggerComponent) else None
    done = [other for other in nlp.pipe_names if other in disabled or (component and other == name)]
    batch_size = options.get("batch_size") or nlp.batch_size
    if isinstance(texts, Sized):  # not a stream, so nobody waits while we read further ahead
        batch_size = max(batch_size, _TEXTS_AT_ONCE)

    def is_plain(item: Any) -> bool:
        """Docs need no tokenizer, and spaCy has its own errors for the rest."""
        text = item[0] if as_tuples else item
        return isinstance(text, str) and len(text) <= nlp.max_length

    for plain, items in groupby(texts, is_plain):
        if not plain:
            yield from pipe(nlp, items, as_tuples=as_tuples, **options)
            continue
        made: Iterable[Any]
        if as_tuples:
            firsts, seconds = tee(items)
            docs = nlp.tokenizer.pipe((text for text, _ in firsts), batch_size, component)
            made = zip(docs, (context for _, context in seconds), strict=True)
        else:
            made = nlp.tokenizer.pipe(items, batch_size, component)
        yield from pipe(nlp, made, as_tuples=as_tuples, **options | {"disable": done})

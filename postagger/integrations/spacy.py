"""A whole spaCy pipeline: our tokenizer, sentences, tags, lemmas and features."""

from collections.abc import Iterable

import spacy
from spacy.language import Language

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.integrations.spacy_component import TaggerComponent, with_lexicon
from postagger.integrations.spacy_factory import COMPONENT, TOKENIZER
from postagger.taggers import Tagger, as_tagger
from postagger.taggers.labels import LexiconEntries
from postagger.tokenize.other_languages import spacy_code

__all__ = ["TaggerComponent", "pipeline"]


def pipeline(
    model: Tagger | PathLike = "english",
    *,
    columns: Iterable[str] | None = None,
    lexicon: PathLike | LexiconEntries | None = None,
    confidence: bool = False,
) -> Language:
    """An `nlp` that splits and tags with a tagger, a bundled model or a model file.

    columns: which of `lemma` and `feats` to work out; by default all that the model has.
    lexicon: a lexicon file, or a dict from words to their allowed tags.
    confidence: whether to set `token._.tag_confidence`.
    """
    tagger = with_lexicon(as_tagger(model), lexicon)
    source = repr(model) if isinstance(model, Tagger) else str(model)
    config = {"nlp": {"tokenizer": {"@tokenizers": TOKENIZER, "model": source}}}
    nlp = spacy.blank(_spacy_language(tagger.language), config=config)
    names = None if columns is None else list(tagger.check_columns(columns))
    settings = {"model": source, "columns": names, "confidence": confidence}
    nlp.add_pipe(COMPONENT, config=settings).use(tagger)
    nlp.tokenizer.use(tagger)
    return nlp


def _spacy_language(code: str) -> str:
    """The language whose stop words and number words the vocabulary gets, or else `xx`."""
    try:
        return spacy_code(code.lower().replace("_", "-").partition("-")[0])
    except InputError:
        return "xx"

"""What spaCy finds by name. Every `spacy.blank()` imports this module, so it imports only spaCy."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.util import registry

lazy from postagger.integrations.spacy_component import TaggerComponent
lazy from postagger.integrations.spacy_tokenizer import DocTokenizer, batched_pipe

COMPONENT, TOKENIZER = "postagger", "postagger.Tokenizer.v1"
# spaCy's tokenizer stops caching at 10,000 chunks, and then takes most of the time.
_SPACYS_CACHE, _LARGER_CACHE = 10_000, 200_000


@Language.factory(  # type: ignore[untyped-decorator]
    COMPONENT,
    default_config={
        "model": "english",
        "lexicon": None,
        "overwrite": True,
        "confidence": False,
        "columns": None,
    },
    assigns=["token.tag", "token.pos", "token.morph", "token.lemma"],
    default_score_weights={"tag_acc": 0.5, "pos_acc": 0.5},
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    lexicon: str | dict[str, Any] | None,
    overwrite: bool,
    confidence: bool,
    columns: list[str] | None,
) -> Any:
    if getattr(nlp.tokenizer, "max_cache_size", None) == _SPACYS_CACHE:
        nlp.tokenizer.max_cache_size = _LARGER_CACHE
    return TaggerComponent(nlp.vocab, name, model, lexicon, overwrite, confidence, columns)


@registry.tokenizers(TOKENIZER)  # type: ignore[untyped-decorator]
def tokenizer_maker(model: str = "english") -> Callable[[Language], Any]:
    return partial(_make_tokenizer, model=model)


def _make_tokenizer(nlp: Language, model: str) -> Any:
    # Not by a subclass: `spacy.load` chooses the class by language.
    nlp.pipe = partial(batched_pipe, nlp)
    return DocTokenizer(nlp.vocab, model)

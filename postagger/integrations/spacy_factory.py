"""The `postagger` factory. Every `spacy.blank()` imports this module, so it imports only spaCy."""

from typing import Any

from spacy.language import Language

# spaCy's tokenizer stops caching at 10,000 chunks, and then takes most of the time.
_SPACYS_CACHE, _LARGER_CACHE = 10_000, 200_000


@Language.factory(  # type: ignore[untyped-decorator]
    "postagger",
    default_config={"model": "english", "lexicon": None, "overwrite": True, "confidence": False},
    assigns=["token.tag", "token.pos", "token.morph"],
    default_score_weights={"tag_acc": 0.5, "pos_acc": 0.5},
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    lexicon: str | dict[str, list[str] | str] | None,
    overwrite: bool,
    confidence: bool,
) -> Any:
    from postagger.integrations.spacy import TaggerComponent

    if getattr(nlp.tokenizer, "max_cache_size", None) == _SPACYS_CACHE:
        nlp.tokenizer.max_cache_size = _LARGER_CACHE
    return TaggerComponent(nlp.vocab, name, model, lexicon, overwrite, confidence)

"""`pos_tag` and `pos_tag_sents`, as NLTK has them. They do not import NLTK, as that is slow."""

from collections.abc import Iterable
from functools import cache

from postagger.taggers import Tagger, load

_PENN = (None, "", "wsj", "en-ptb")  # NLTK's ways to ask for Penn tags
_STRING_GIVEN = "tokens: expected a list of strings, got a string"


def pos_tag(
    tokens: Iterable[str], tagset: str | None = None, lang: str = "eng"
) -> list[tuple[str, str]]:
    """A (token, tag) for each token: Penn tags, or with `tagset` "universal" or "upos" ones."""
    tagger = _tagger(tagset, lang)
    if isinstance(tokens, str):
        raise TypeError(_STRING_GIVEN)
    return tagger.tag(tokens)


def pos_tag_sents(
    sentences: Iterable[Iterable[str]], tagset: str | None = None, lang: str = "eng"
) -> list[list[tuple[str, str]]]:
    """`pos_tag` for each sentence, and much faster than calling it for each."""
    tagger = _tagger(tagset, lang)
    rows = list(sentences)
    if str in map(type, rows):
        raise TypeError(_STRING_GIVEN)
    return tagger.tag_sents(rows)


@cache
def _tagger(tagset: str | None, lang: str) -> Tagger:
    if lang != "eng":
        raise NotImplementedError(
            f"pos_tag supports only English (lang='eng'), not {lang!r}. "
            "For another language, train a model with postagger.train."
        )
    return _english().with_tagset("xpos" if tagset in _PENN else tagset)


@cache
def _english() -> Tagger:
    tagger = load("english")
    tagger.warm_up()  # pos_tag is mostly called a sentence at a time
    return tagger

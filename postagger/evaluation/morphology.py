"""Lemmas and features, compared as UD's official scorer compares them."""

from postagger.kernels.column import Column
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text

# The features that the CoNLL 2018 shared task scored. Others, such as Typo, are passed over.
_UNIVERSAL = frozenset(
    [
        "Abbr",
        "Animacy",
        "Aspect",
        "Case",
        "Definite",
        "Degree",
        "Evident",
        "Foreign",
        "Gender",
        "Mood",
        "Number",
        "NumType",
        "Person",
        "Polarity",
        "Polite",
        "Poss",
        "PronType",
        "Reflex",
        "Tense",
        "VerbForm",
        "Voice",
    ]
)


def universal_features(feats: Column) -> Column:
    """Each word's universal features in order, or `_` if it has none."""

    def kept(features: str) -> str:
        found = (x for x in features.split("|") if x.partition("=")[0] in _UNIVERSAL)
        return "|".join(sorted(found)) or UNTAGGED

    return feats.renamed(kept)


def analyses(text: Text) -> dict[str, Column]:
    """Those of `lemma` and `feats` that some word has, ready to be compared."""
    found = {name: text.columns[name] for name in ("lemma", "feats") if name in text.columns}
    if "feats" in found:
        found["feats"] = universal_features(found["feats"])
    return {name: x for name, x in found.items() if set(x.compact().names()) - {UNTAGGED, ""}}

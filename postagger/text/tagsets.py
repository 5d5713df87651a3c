"""The tagsets, how to recognise them, and the tables that map one onto another."""

import logging
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from postagger.basics.errors import InputError
from postagger.kernels.arrays import Indices

NAMES = ("upos", "xpos", "penn", "universal", "both")
UNTAGGED = "_"  # CoNLL-U's mark for a word that has no tag
# A tag of `both` is UPOS|XPOS. Some treebanks' XPOS holds a bar too, so split at the first.
_JOINER = "|"
_MOST_STRAYS = 0.02  # of the words of a corpus that is still taken to be in a tagset


def _table(**tags_by_target: str) -> dict[str, str]:
    return {
        tag: "." if target == "PUNCT" else target
        for target, tags in tags_by_target.items()
        for tag in tags.split()
    }


UPOS_TO_UNIVERSAL = _table(
    ADJ="ADJ",
    ADP="ADP SCONJ",
    ADV="ADV",
    CONJ="CCONJ",
    DET="DET",
    NOUN="NOUN PROPN",
    NUM="NUM",
    PRON="PRON",
    PRT="PART",
    VERB="VERB AUX",
    X="X INTJ SYM",
    PUNCT="PUNCT",
)
# Petrov, Das and McDonald's mapping (2012), with the tags that EWT adds.
PENN_TO_UNIVERSAL = _table(
    ADJ="JJ JJR JJS",
    ADP="IN",
    ADV="RB RBR RBS WRB",
    CONJ="CC",
    DET="DT EX PDT WDT",
    NOUN="NN NNP NNPS NNS",
    NUM="CD",
    PRON="PRP PRP$ WP WP$",
    PRT="POS RP TO",
    VERB="MD VB VBD VBG VBN VBP VBZ",
    X="FW LS SYM UH -NONE- ADD AFX GW XX",
    PUNCT="# $ '' `` ( ) , . : -LRB- -RRB- HYPH NFP",
)
UPOS = frozenset(UPOS_TO_UNIVERSAL)
UNIVERSAL = frozenset(UPOS_TO_UNIVERSAL.values())
PENN = frozenset(PENN_TO_UNIVERSAL)
KNOWN = UPOS | UNIVERSAL | PENN
CLOSED = {"upos": UPOS, "universal": UNIVERSAL}  # whose tags are the same in every corpus
MOST_STRAYS = 0.02  # a few mistyped tags do not put a corpus in another tagset
# Brown's own tags and Penn's agree in name on most words, so the bar must be high.
_MOST_UNSEEN = 0.1
_ALSO_WORDS = {"IN", "TO", "X", "XX", "ADD", "PART", "UH", "EX", "CD", "MD", "CC", "POS"}
_LIKE_A_TAG = re.compile(r"[^\W\d]\S{0,39}|[^\w\s]{1,3}|[-$]\S{1,6}")
_MOSTLY, _NEARLY_ALL, _FEWER_THAN_WORDS, _FEWEST_TO_TELL = 0.75, 0.97, 0.65, 12


def canonical(tagset: str) -> str:
    """The checked name of a tagset, with `penn` as `xpos`."""
    if tagset not in NAMES:
        raise InputError(f"There is no tagset {tagset!r}. Choose from {', '.join(NAMES)}.")
    return "xpos" if tagset == "penn" else tagset


def join_pair(upos: str, xpos: str) -> str:
    return f"{upos}{_JOINER}{xpos}"


def split_pair(tag: str) -> tuple[str, str]:
    upos, _, xpos = tag.partition(_JOINER)
    return upos, xpos


def recognise(tags: Iterable[str]) -> str:
    """The tagset that these tags are from, in any letter case: `xpos` if it is no other."""
    found = {tag.upper() for tag in tags} - {UNTAGGED}
    if found <= UPOS:
        return "upos"
    if found <= UNIVERSAL:
        return "universal"
    if all(_JOINER in tag and split_pair(tag)[0] in UPOS | {UNTAGGED} for tag in found):
        return "both"
    return "xpos"


def for_training(
    sightings: Mapping[str, int], asked: str | None, role: str
) -> tuple[str, dict[str, str]]:
    """The tagset to learn from tags seen so often, and what each tag becomes in it.

    `role` reads like "training corpus".
    """
    tags, found = list(sightings), recognise(sightings)
    strays = [tag for tag in tags if tag.upper() not in UPOS]
    # A slip or a tag of the user's own must not turn UPOS into another tagset.
    is_nearly_upos = sum(sightings[x] for x in strays) <= _MOST_STRAYS * sum(sightings.values())
    if found == "xpos" and asked in (None, "upos") and is_nearly_upos:
        found, shown = "upos", " ".join(map(repr, strays[:8]))
        logging.getLogger("postagger").warning("The %s is in UPOS, except for %s.", role, shown)
    wanted = canonical(asked or found)
    fits_universal = {tag.upper() for tag in tags} <= UNIVERSAL
    # Any tags may be a treebank's own, and UPOS shares most of its names with the older 12.
    if (wanted == "xpos" and found != "both") or (wanted == "universal" and fits_universal):
        return wanted, {tag: tag for tag in tags}
    if wanted == found != "both":  # each tag in its commonest letter case
        spellings = {tag.upper(): tag for tag in sorted(tags, key=sightings.__getitem__)}
        return wanted, {tag: spellings[tag.upper()] for tag in tags}
    if (table := mapping(tags, found, wanted)) is None:
        raise InputError(
            f"The {role} has {found} tags ({' '.join(tags[:8])}), which cannot be read as "
            f"{wanted}. Leave out the tagset, or choose {found}."
        )
    return wanted, table


def mapping(tags: Collection[str], source: str, target: str) -> dict[str, str] | None:
    """Each of these `source` tags in the `target` tagset, or None if no table leads there."""
    source, target = canonical(source), canonical(target)
    if source == target:
        return {tag: tag for tag in tags}
    if source == "both":
        for part, name in ((1, "xpos"), (0, "upos")):
            halves = {tag: split_pair(tag)[part] if tag != UNTAGGED else tag for tag in tags}
            onward = mapping(set(halves.values()), name, target)
            if onward is not None and (name == target or set(onward) != {UNTAGGED}):
                return {tag: onward[half] for tag, half in halves.items()}
    elif target == "universal":
        table = {**(UPOS_TO_UNIVERSAL if source == "upos" else PENN_TO_UNIVERSAL), "_": UNTAGGED}
        if all(tag.upper() in table for tag in tags):
            return {tag: table[tag.upper()] for tag in tags}
    return None


def count_known(tags: Iterable[str]) -> int:
    """How many are UPOS, Penn or universal tags, in any letter case."""
    return sum(tag.upper() in KNOWN for tag in tags)


def are_known(strings: Sequence[str], fewest: int) -> bool:
    """Whether most are known tags, with at least `fewest` that could be nothing else."""
    names = [split_pair(x)[0] for x in strings] if _JOINER in "".join(strings) else strings
    known = list(filter(KNOWN.__contains__, names))
    telling = sum(name.isalpha() and name not in _ALSO_WORDS for name in known)
    return telling >= fewest and len(known) >= _MOSTLY * len(names)


def recur_like_tags(strings: Sequence[str], words: Iterable[str]) -> bool:
    """Whether these look like the tags of some other tagset: short, and far fewer than words."""
    names = set(strings)
    if len(strings) < _FEWEST_TO_TELL or not 3 < len(names) <= len(set(words)) * _FEWER_THAN_WORDS:
        return False
    return sum(map(bool, map(_LIKE_A_TAG.fullmatch, strings))) >= _NEARLY_ALL * len(strings)


def share_outside(known: Iterable[str], tags: Sequence[str], counts: Indices) -> float:
    """The share of words, given how many have each of `tags`, whose tag is not a known one."""
    upper = {tag.upper() for tag in known} | {UNTAGGED}
    return float(np.average([tag.upper() not in upper for tag in tags], weights=counts))


def readings(tags: list[str], counts: Indices) -> dict[str, list[str]]:
    """A corpus's tags in each tagset that they can be put in."""
    own, found = recognise(tags), {}
    for target in ("upos", "xpos", "universal", "both"):
        table = mapping(tags, own, target)
        if table and set(table.values()) != {UNTAGGED}:
            found[target] = [table[tag] for tag in tags]
    if own != "both":
        found["xpos"] = tags  # any tags may be a treebank's own
    for target, known in CLOSED.items():
        if own == "xpos" and share_outside(known, tags, counts) <= MOST_STRAYS:
            found[target] = tags
        if target in found:
            found[target] = [tag.upper() for tag in found[target]]
    return found


def are_one_tagset(gold: list[str], counts: Indices, learnt: list[str], words_learnt: int) -> bool:
    """Whether a corpus's own tags and those learnt from so many words are from the same tagset."""
    ours, theirs = ({tag.upper() for tag in tags} - {UNTAGGED} for tags in (gold, learnt))
    if ours | theirs <= PENN:
        return True
    if recognise(ours) in CLOSED and recognise(ours) != recognise(theirs):
        return ours <= theirs  # UPOS and the older 12 share most names, but not their meanings
    # A small training corpus has missed some tags; by Good and Turing, on at most this share.
    slack = min(len(theirs) / words_learnt, 0.5)
    return theirs <= ours or share_outside(theirs, gold, counts) <= _MOST_UNSEEN + slack

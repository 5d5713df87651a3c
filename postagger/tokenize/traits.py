"""What the finding of sentences needs to know of each token."""

from itertools import pairwise

from postagger.tokenize import sentences as trait
from postagger.tokenize import words

_EMOTICON_EYES = (":", ";", "=", "^", "<3", "(:", "-_")


def traits_of(chunk: str, ends: list[int]) -> list[int]:
    """The traits of each token of a chunk that has no typography."""
    return [_traits(chunk, start, end) for start, end in pairwise([0, *ends])]


def _traits(chunk: str, start: int, end: int) -> int:
    token = chunk[start:end]
    first = token[0]
    if first.isalpha():
        return _word_traits(token, chunk[end : end + 1] == ".")
    if first.isdigit():
        return trait.NUMBER | (trait.LABEL if token.isdigit() and len(token) <= 2 else 0)
    if not token.strip(".?!"):
        if token == ".":
            return trait.STOP | trait.FULL_STOP
        return trait.STOP if token.strip(".") else trait.ELLIPSIS
    if token in ('"', "'", "''", "``", "«", "»"):
        opens = end < len(chunk) and (start == 0 or chunk[start - 1] in "([{\"'-:")
        return trait.QUOTE | (trait.OPENS if opens and chunk[end] not in ",;)" else trait.CLOSES)
    if token in "([{":
        return trait.OPENS | (trait.NOTE if token == "[" else 0)
    if token in ")]}":
        return trait.CLOSES | (trait.NOTE if token == "]" else 0)
    if token in (",", ";", ":"):
        return trait.PAUSE
    if token in "•◦▪‣●■":
        return trait.BULLET
    if first >= "\u2600" or (len(token) > 1 and token.startswith(_EMOTICON_EYES)):
        return trait.EMOTE
    return 0


def _word_traits(token: str, before_stop: bool) -> int:
    lower = token.lower()
    traits = trait.CAPITAL if token[0].isupper() else trait.LOWER
    if token.endswith("."):
        if lower[:-1] in words.TITLES:
            return traits | trait.TITLE
        return traits | trait.ABBREVIATION | (trait.INITIAL if len(token) == 2 else 0)
    if lower in words.OPENERS and token[0].isupper():
        traits |= trait.OPENER
    if lower in words.SPEECH_VERBS:
        traits |= trait.SPEECH
    if before_stop and (lower in words.BEFORE_NUMBERS or lower in ("p", "c")):
        traits |= trait.BEFORE_NUMBER
    return traits

"""What the finding of sentences needs to know of each token."""

import re
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from postagger.tokenize import sentences as trait
from postagger.tokenize.english import words

_QUOTES = ('"', "'", "''", "``", "«", "»")
_EMOTICON_STARTS = (":", ";", "=", "^", "<3", "(:", "(-:", "-_", ">:")
_LABEL = re.compile(r"\d\d?(?:\.\d\d?){0,3}|[a-z]")
_RUN = re.compile(r"(\D)\1+|(?<=9999)9+")
_CITATION = re.compile(r"\d+:\d+|\d\d?(?:d|st|nd|rd|th)|§|[A-Z]\.|[A-Z]\d+|Gen\.")
_SHORT = 4  # letters: a longer word is unlikely to be an abbreviation


def traits_of(chunk: str, ends: list[int]) -> list[int]:
    """The traits of each token of a chunk that has no typography."""
    traits: list[int] = []
    for start, end in pairwise([0, *ends]):
        token = chunk[start:end]
        if token in _QUOTES:
            leads = start == 0 or traits[-1] & trait.OPENS or chunk[start - 1] in "-–—:"
            opens = token == "``" or (leads and end < len(chunk) and chunk[end] not in ",;)")
            flags = _OPENING_QUOTE if opens else _CLOSING_QUOTE
            flags |= trait.APOSTROPHE * (token == "'")
        else:
            flags = _traits(token if len(token) < 60 else token[:30] + token[-30:])
            if end == len(chunk) - 1 and chunk[end] == ".":
                flags |= _doubtful_stop_flags(token)
            if start and _is_attached(chunk[max(start - 2, 0) : start], token.lower()):
                flags |= trait.ATTACHED
        traits.append(flags)
    return traits


def _doubtful_stop_flags(word: str) -> int:
    """What must stand around this word for the full stop after it to be an abbreviation's."""
    lower = word.lower()
    return (
        trait.BEFORE_NUMBER * (lower in words.BEFORE_NUMBERS)
        | trait.CITED * (lower in (words.CITED if word[0].isupper() else words.CLIPPINGS))
        | trait.MEASURE * (lower in words.MEASURES and word[0].islower())
    )


def _is_attached(before: str, token: str) -> bool:
    """Whether the treebank would write a range row for the token and the one that ends so."""
    if token[0] in "'`":
        return token[1:] in words.CLITICS and (before[-1].isalnum() or before[-1] == ".")
    return token in words.FUSED_ENDS and (before[-1].isalpha() or before.lower() == "y'")


@lru_cache(maxsize=1 << 14)
def _traits(token: str) -> int:
    if token[0] == "." and token[1:2].isalpha():  # .NET
        token = token[1:]
    first, lower = token[0], token.lower()
    flags = trait.LABEL if lower in words.ROMAN or _LABEL.fullmatch(token) else 0
    is_legal = first.isupper() and lower.removesuffix(".") in words.LEGAL
    if is_legal or lower in words.ROMAN or _CITATION.fullmatch(token):
        flags |= trait.CITATION
    if not first.isalnum():
        flags |= _punctuation_flags(token)
        kind = "emote" if flags & trait.EMOTE else _look(token)[:3]
        return flags | _hashes(kind, kind)
    flags |= _word_flags(token) if first.isalpha() else trait.NUMBER
    if "@" in token or "://" in token or lower.startswith("www."):
        flags, kind = 0, "e-mail" if "@" in token else "URL"
    elif first.isalpha() and lower.rpartition(".")[2] in words.ENDINGS and "." in token:
        flags, kind = 0, "file"
    elif first.isalpha():
        kind = (
            "X" if token.isupper() else "Xx" if first.isupper() else "x"
        ) + "." * token.endswith(".")
    else:
        kind = _look(token)
    if lower in words.KNOWN:
        return flags | _hashes(f"{kind} {lower}", kind)
    return flags | _hashes(kind + " " * (len(token) <= _SHORT), kind)


def _look(token: str) -> str:
    """9 for each digit, x for letters, and one of each run of a mark."""
    marks = ("9" if c.isdigit() else "x" if c.isalpha() else c for c in token.replace("--", "—"))
    return _RUN.sub(
        lambda run: run[1] * 2 if run[1] and run[1] != "x" else run[1] or "", "".join(marks)
    )


@lru_cache(maxsize=1 << 12)
def _hashes(form: str, kind: str) -> int:
    form_hash, kind_hash = (
        crc32(name.encode("utf-8", "replace")) & trait.HASH_MASK | 1 for name in (form, kind)
    )
    return form_hash << trait.FORM_SHIFT | kind_hash << trait.KIND_SHIFT


_OPENING_QUOTE = trait.OPENS | _hashes("opening", "opening")
_CLOSING_QUOTE = trait.CLOSES | _hashes("closing", "closing")


def _punctuation_flags(token: str) -> int:
    if token == ".":
        return trait.STOP | trait.FULL_STOP
    if not token.strip(".?!。！？"):
        return trait.STOP if token.strip(".") else trait.ELLIPSIS
    if token in ("(", "[", "{"):
        return trait.OPENS | (trait.NOTE if token == "[" else 0)
    if token in (")", "]", "}"):
        return trait.CLOSES | (trait.NOTE if token == "]" else 0)
    if token in (",", ";", ":"):
        return trait.PAUSE
    if token.startswith(("—", "--")):
        return trait.DASH
    if token in "•◦▪‣●■":
        return trait.BULLET
    if token[0] >= "\u2600" or (len(set(token)) > 1 and token.startswith(_EMOTICON_STARTS)):
        return trait.EMOTE
    return 0


def _word_flags(token: str) -> int:
    lower = token.lower()
    flags = trait.CAPITAL if token[0].isupper() else trait.LOWER
    if lower in words.CLOCK or (token.isupper() and len(token) <= _SHORT):
        flags |= trait.CLOCK
    if token.endswith("."):
        if lower[:-1] in words.TITLES:
            return flags | trait.TITLE
        return flags | trait.ABBREVIATION | (trait.OFTEN_LAST if token in words.OFTEN_LAST else 0)
    if token[0].isupper() and (lower in words.OPENERS or lower in words.ORDERS):
        flags |= trait.OPENER
    if lower in words.SPEECH_VERBS:
        flags |= trait.SPEECH
    return flags

"""One spelling for the ways that the same word is typeset. Only models see it."""

import re
import unicodedata

_PLAIN = {
    **dict.fromkeys("‘’‚‛ʼ´′＇", "'"),
    **dict.fromkeys("“”„‟″＂", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("—―", "--"),
    "…": "...",
    **dict.fromkeys("\u00a0\u2007\u2009\u202f", " "),
    # Soft hyphen, zero-width space, direction marks, word joiner, emoji styles, byte order mark.
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufe0e\ufe0f\ufeff", ""),
    **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
}
# str.translate looks up every character of a string that is not ASCII, and is ten times slower.
_TYPESET = re.compile(f"[{''.join(_PLAIN)}]")
# Python sorts a run of combining marks in quadratic time. No language has a run of this length.
_LONG_RUN = re.compile(r"[^\w\0-\u02ff]{64}")
_GRAPHEME_JOINER = "\u034f"  # no mark is moved across it: Unicode's own remedy (UAX 15, section 13)


def normalise(text: str) -> str:
    """Straight quotes, plain dashes and spaces, no invisible marks, and NFC."""
    if text.isascii():
        return text
    plain = _TYPESET.sub(lambda found: _PLAIN[found[0]], text)
    return unicodedata.normalize("NFC", _LONG_RUN.sub(_with_marks_parted, plain))


def _with_marks_parted(run: re.Match[str]) -> str:
    is_mark = unicodedata.category(run[0][-1]).startswith("M")
    return run[0] + _GRAPHEME_JOINER * is_mark

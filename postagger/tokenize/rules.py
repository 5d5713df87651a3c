"""How an English chunk splits into tokens, by the conventions of UD English-EWT.

The rules see a chunk without its typography, so no style of quotes or accents changes a token.
Each pattern takes linear time: its repeats are bounded, or give nothing back.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, pairwise

from postagger.basics.typography import normalise
from postagger.tokenize import words
from postagger.tokenize.sentences import MARKUP
from postagger.tokenize.traits import traits_of

_JOINER = "\u200d"  # makes one emoji of two


def _any_of(options: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(options, reverse=True)))})"  # longest first


_LETTER = r"[^\W\d_]"
_END = r"(?!\w)"
_CLITIC = rf"(?i:['`]{_any_of(words.CLITICS)}){_END}"
_WORD = rf"[^\W_]++(?:_++[^\W_]++|(?!{_CLITIC})'(?<={_LETTER}')(?={_LETTER})\w++)*+"

# At each place, the first pattern that matches gives the token.
_PATTERNS = {
    "url": r"""(?i:[a-z]{2,8}://|www\.|mailto:)
        (?:[^\[\]<>"(){}.,;:!?'*\-\u2600-\u27bf\U0001f000-\U0001faff] | \([\w.,'%-]{0,80}\)
          | [.,;:!?'*-]{1,8}+(?=[\w/\#%&=~+@(]) | -(?!-))++""",
    "email": r"\w[\w.+'-]{0,63}+@\w++(?:[.-]\w++)*+",
    "handle": rf"(?<![\w@\#])(?:@\w++|\#{_LETTER}\w++)",
    "emoticon": r"""(?<![:;=])>?[:;=]'?-?(?:\)++|\(++|[DPpO/|\]\[*](?<!\w..)(?<!\w:-.))(?![\w/])
        | \^_*+\^ | -_-  | (?<!\w)<3(?![\w.,%]) | ^\(-?:$ | ^[oO]_[oO]$""",
    "phone": r"""(?:(?:\d-)?\d{3}[-/]\d{3}-\d{4} | \d{3}-\d{4} | \d{5}-\d{4} | \d-\d{4}
        | \d{3}-\d\d-\d{4})(?![\w%]|[-.,]\d)""",
    "date": r"""(?:\d{4}-\d\d-\d\d(?:T[\d:]{5,8}Z?)? | \d\d?-\d\d?-\d\d(?:\d\d)?
        | \d{1,4}/\d\d?/\d{1,4} | \d\d/\d\d | \d/\d\d)(?![\w/])""",
    "year": r"(?<![\w'])'\d\ds?(?![\w'])",
    "decade": rf"\d{{2,4}}'s{_END}",
    "dotted": rf"(?:{_LETTER}\.){{2,}}+(?!{_LETTER}{_END})(?!\.\.)(?![a-z])",
    "file": rf"\w[\w\#-]{{0,40}}+(?:\.[\w-]{{1,40}}+){{0,6}}?\.(?i:{_any_of(words.ENDINGS)})"
    r"(?<!\.[A-Z][a-z])(?!\.?\w)(?:/(?:[\w/%=&\#~+-]|[.?](?=\w))*+)?",
    "number": r"(?:(?<![\w.])\.|^\+)?\d++(?:[.:]\d++|,\d{2,3}+(?!\d)|,\d(?![\d,]))*+",
    "currency": rf"(?i:{_any_of(words.CURRENCY_PREFIXES)})\$(?![a-z])",
    "slashed": rf"(?<!/)(?i:{_any_of(words.WITH_SLASH)}(?![\w/])|w/(?!\w))",
    "company": rf"(?:[A-Z]{{1,4}}&[A-Z]{{1,3}}s?|[a-z]&[a-z]){_END} | [A-Z](?:\+\+|\#)(?![\w+])",
    "entity": r"&(?:[a-z]{2,6}|\#\d{2,5});",
    "clitic": rf"(?:(?<=[\w.)])|^){_CLITIC}(?!'(?!\w))",
    "clipped": rf"(?<!\w)'(?i:n'|{_any_of(words.CLIPPED)}(?![\w']))",
    "word": rf"""(?:(?i:{_any_of(words.PREFIXES)})-(?=[^\W_])){{0,3}}
        (?:_{{1,3}}(?=[^\W_]))?{_WORD}(?:\*{{1,3}}[a-z]++|\.(?=[a-z\d])(?<=[a-z\d]\.){_WORD})*+
        (?:_{{1,3}}(?!_))?""",
    "stop": r"\.{2,}+(?![?!]) | [.?!]++",
    "quotes": r"''|``",
    "arrow": r"<-++>? | [-=]++>",
    "emoji": rf"[\U0001f1e6-\U0001f1ff]{{2}} | [^\w{_JOINER}](?:{_JOINER}[^\w]?)++",
    "rule": r"[-=]{2,}+ | \*++ | _++ | \+++ | \#++ | ~++ | <++=? | >++=? | \$++ | /++ | \\++ | ,++",
    "other": r".",
}
_TOKEN = re.compile("|".join(f"(?P<{name}>{rule})" for name, rule in _PATTERNS.items()), re.X)
_SUFFIX = re.compile(r"\w++")
_DOTTED_WORD = re.compile(r"[A-Za-z]{1,6}(?:\.[A-Za-z]{1,2})?\.(?!\.\.|[a-z])")
_ITALICS = re.compile(
    r"""(?<![\w@\#/=^])_(?=["'(\[$£]{0,3}[^\W_])
    | (?:(?<=[^\W_])|(?<=[.,;:!?"')\]%])|(?<=--))_(?![\w@/]|\.\w)""",
    re.X,
)
_IDENTIFIER = re.compile(r"[^\W_]_++[^\W_]|://")
_FUSED = {word.replace("|", ""): list(map(len, word.split("|"))) for word in words.FUSED}
_ABBREVIATED = words.TITLES | words.ABBREVIATIONS


def split_chunk(chunk: str) -> tuple[list[int], list[int]]:
    """Where each token ends in the chunk's bytes, and its traits."""
    if chunk.isascii() and "_" not in chunk:
        ends = list(_token_ends(chunk))
        return ends, traits_of(chunk, ends)
    plain, places = _without_typography(chunk)
    marks = [] if _IDENTIFIER.search(plain) else [mark.start() for mark in _ITALICS.finditer(plain)]
    kept = sorted(set(range(len(plain))).difference(marks))
    bare = "".join([plain[index] for index in kept])
    if not bare:  # nothing visible
        return [places[-1]], [MARKUP]
    ends = list(_token_ends(bare))
    # A piece is a token or a mark; a token with a mark inside it is two.
    pieces = dict.fromkeys((places[mark + 1] for mark in marks), MARKUP)
    marked = set(marks)
    for (start, end), traits in zip(pairwise([0, *ends]), traits_of(bare, ends), strict=True):
        for index in kept[start:end]:
            if (index == kept[end - 1] or index + 1 in marked) and places[index + 1]:
                pieces.setdefault(places[index + 1], traits)
    ends = sorted(pieces)
    return ends, [pieces[end] for end in ends]


def _without_typography(chunk: str) -> tuple[str, list[int]]:
    """The chunk in plain characters, and the byte offset of each and of the end.

    Accents and invisible marks vanish, and so stay with the character before them.
    """
    plain: list[str] = []
    places: list[int] = []
    place = 0
    for character in chunk:
        spelling, size = _plain_spelling(character)
        if spelling:
            plain += spelling
            places += [place if places else 0] * len(spelling)
        elif plain and unicodedata.combining(character):
            plain[-1] = unicodedata.normalize("NFC", plain[-1] + character)[0]
        place += size
    return "".join(plain), [*places, place]


@lru_cache(maxsize=1 << 14)
def _plain_spelling(character: str) -> tuple[str, int]:
    """What the rules see of a character, and its size in bytes."""
    size = len(character.encode("utf-8", "surrogatepass"))
    if character in ("–", _JOINER):  # unlike a hyphen, an en dash always splits
        return character, size
    skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    if skin_tone or unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf"):
        return "", size
    return normalise(character), size


def _token_ends(chunk: str) -> Iterator[int]:
    start = 0
    while start < len(chunk):
        found = _TOKEN.match(chunk, start)
        assert found  # the last pattern takes any character
        end = found.end()
        if found.lastgroup == "number":
            end = _number_end(chunk, end)
        elif found.lastgroup in ("word", "clipped"):
            if abbreviation := _abbreviation_end(chunk, start):
                end = abbreviation
            else:
                yield from (start + cut for cut in _cuts_inside(found[0]))
        yield end
        start = end


def _number_end(chunk: str, end: int) -> int:
    """A number keeps the letters after it, as in 1st and 3D, unless they are a unit."""
    letters = _SUFFIX.match(chunk, end)
    return letters.end() if letters and letters[0].lower() not in words.UNITS else end


def _abbreviation_end(chunk: str, start: int) -> int:
    """Past the full stop of the abbreviation or initial that starts here, or 0."""
    if found := _DOTTED_WORD.match(chunk, start):
        word = found[0][:-1]
        if word.lower() in _ABBREVIATED or (len(word) == 1 and word.isupper()):
            return found.end()
    return 0


def _cuts_inside(word: str) -> Iterable[int]:
    lower = word.lower()
    if lower in _FUSED and not (len(word) == 2 and word.isupper()):
        return accumulate(_FUSED[lower][:-1])
    if lower.endswith("n't") and lower[:-3] in words.NEGATED:
        return [len(word) - 3]
    return []

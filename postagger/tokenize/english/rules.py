"""How an English chunk splits into tokens, by the conventions of UD English-EWT.

The rules see a chunk without its typography, so no style of quotes or accents changes a token.
Each pattern takes linear time: its repeats are bounded, or give nothing back.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

from postagger.text.typography import normalise
from postagger.tokenize.english import words
from postagger.tokenize.english.traits import traits_of
from postagger.tokenize.sentences import MARKUP

_JOINER = "\u200d"  # makes one emoji of two


def _any_of(options: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(options, reverse=True)))})"  # longest first


def _first_match(**patterns: str) -> re.Pattern[str]:
    """The first of these patterns to match gives the token."""
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns.values()), re.VERBOSE)


_LETTER = r"[^\W\d_]"
_END = r"(?!\w)"
_CLITIC = rf"['`](?i:{_any_of(words.CLITICS)}){_END}"
_WORD = rf"[^\W_]++(?:_++[^\W_]++|(?!{_CLITIC})'(?<={_LETTER}')(?={_LETTER})\w++)*+"
_PREFIX = rf"(?=\w{{1,7}}+-[^\W_])(?i:{_any_of(words.PREFIXES)})-(?!{_any_of(words.LINKS)}-)"
_NEXT_SENTENCE = r"(?<=\.(?:com|org|net|edu|gov))\.[A-Z][a-z]"  # jo@example.org.Thanks
_EMAIL = rf"\w[\w.+'-]{{0,63}}+@\w++(?:(?!{_NEXT_SENTENCE})[.-]\w++)*+"
_FILE = rf"""\w[\w\#-]{{0,40}}+(?:\.[\w-]{{1,40}}+){{0,6}}?\.(?i:{_any_of(words.ENDINGS)})
    (?<!\.[A-Z][a-z])(?!\.?\w)(?:/(?:[\w/%=&\#~+-]|[.?](?=\w))*+)?"""
_MINUS = r"(?<![^(\[=~])-(?!\d{4}|\d++[-:])"  # before a year or a time, it is a dash
_CODE_NAME = r"[A-Z][a-z]{2,30}+[A-Z(]"
_NUMBER = r"\d++(?:[.:]\d++|,\d\d\d(?!\d)|,\d\d(?=,\d\d\d))*+"

_FROM_LETTER = _first_match(
    plain=r"""(?P<plain>[^\W_]++)(?=[,;?!")\]—]|[.:]?$)""",  # most words end here
    url=r"""(?i:[a-z]{2,8}+://|www\.|mailto:)
        (?:[\w/\#%&=~+@$|^] | \([\w.,'%-]{0,80}+\) | [.,;:!?'*-]{1,8}+(?=[\w/\#%&=~+@(]) | -(?!-))++
        """,
    email=_EMAIL,
    hyphenated=rf"(?=\w{{2,4}}-)(?<!\w-)(?i:{_any_of(words.HYPHENATED)})(?!\w|-\w)",
    reporter=rf"[A-Z]\.(?:[A-Z]\.)?[2-5](?:d|th){_END}",  # of law cases: F.3d
    dotted=rf"(?:{_LETTER}\.){{2,8}}+(?!{_LETTER}{_END}|\.\.|[a-z])",  # U.S.A. p.m.
    initials=r"(?:[A-Z]\.){1,5}+[A-Z](?![\w.])",
    file=_FILE,
    currency=rf"(?=\w\w?\$)(?i:{_any_of(words.CURRENCY_PREFIXES)})\$(?![a-z])",
    slashed=rf"(?=\w/)(?<!/)(?i:{_any_of(words.WITH_SLASH)}(?![\w/])|w/{_END})",
    company=rf"(?:[A-Z]{{1,4}}+&[A-Z]{{1,3}}s?|[a-z]&[a-z]){_END}",
    language=r"[A-Z](?:\+\+|\#)(?![\w+])",
    # With its prefixes, and the marks inside d*mn, os.path, io.StringIO and snake_case_.
    word=rf"""(?P<word>(?:{_PREFIX}){{0,3}}{_WORD}
        (?:\*{{1,3}}[a-z]++|\.(?=[a-z\d]|{_CODE_NAME})(?<=[a-z\d]\.){_WORD})*+
        (?:_{{1,3}}(?!_))?)""",
)
_FROM_DIGIT = _first_match(
    email=_EMAIL,
    phone=r"(?:(?:\d-)?\d{3}[-/]\d{3}|\d{3}-\d\d|\d{5}|\d{3}|\d)-\d{4}(?![\w%]|[-.,]\d)",
    date=r"""(?:\d{4}-\d\d-\d\d(?:T[\d:]{5,8}Z?)? | \d\d?-\d\d?-\d\d(?:\d\d)?
        | \d{1,4}/\d\d?/\d{1,4} | \d\d?/\d\d)(?![\w/])""",
    exponent=rf"\d(?:\.\d++)?[eE][-+]\d++{_END}",
    decade=rf"\d{{2,4}}'s{_END}",
    file=_FILE,
    number=rf"(?P<number>{_NUMBER})",
)
_FROM_MARK = _first_match(
    number=rf"(?P<number>(?:(?<![\w.])\.|^\+|{_MINUS}\.?){_NUMBER})",
    # .NET and .csv, but not a full stop on the wrong side of its space: "we left .then it rained"
    dotted=rf"""(?<![^(\["'`/*])(?<!\w.)\.(?!(?i:{_any_of(words.OPENERS)}){_END})
        (?:[a-z][a-z\d_]*+|[A-Z]{{2}}\w*+|Net)(?:\.[a-z\d]++)*+(?![\w'])""",
    ending=rf"(?<=[\d)\]])\.{_any_of(words.ENDINGS)}{_END}",  # notes (2).doc
    degrees=rf"[°º][CFK]{_END}",
    stop=r"\.{3,}+ | [.?!]++",
    clitic=rf"(?<=[\w.)]){_CLITIC} | ^'{_any_of(words.CLITICS)}(?![\w'])",
    year=r"(?<![\w'])'\d\ds?(?![\w'])",
    clipped=rf"(?P<word>(?<!\w)'(?i:n'|{_any_of(words.CLIPPED)}(?![\w'])))",
    quotes=r"'' | ``",
    handle=rf"(?<![\w@\#])(?:@(?!\d++[.:,]\d)\w++|\#{_LETTER}\w++)",
    emoticon=r"""(?<![:;=])>?[:;=]'?-?(?:\)++|\(++|[DPpO/|\]\[*](?<!\w..)(?<!\w:-.))(?![\w/])
        | \^_{0,8}\^ | -_- | (?<!\w)<3(?![\w.,%]) | ^\(-?:$""",
    entity=r"&(?:[a-z]{2,6}|\#\d{2,5});",
    identifier=r"_{1,3}[^\W_]\w*+",
    arrow=r"<-++>? | [-=]++>",
    emoji=rf"[\U0001f1e6-\U0001f1ff]{{2}} | [^\w{_JOINER}](?:{_JOINER}\W?)++",
    run=r"[-=]{2,}+ | [<>]= | (?P<mark>[—*_+\#~<>$/\\,])(?P=mark)*+",
    other=".",
)
_SUFFIX = re.compile(r"\w++")
_DOTTED_WORD = re.compile(rf"{_LETTER}{{1,6}}+(?:\.[A-Za-z]{{1,2}})?\.(?!\.\.|[a-z])")
_ITALICS = re.compile(
    r"""(?<![\w@\#/=^])_(?=["'(\[$£]{0,3}[^\W_])
    | (?:(?<=[^\W_])|(?<=[.,;:!?"')\]%—])|(?<=--))_(?![\w@/]|\.\w)""",
    re.X,
)
_IDENTIFIER = re.compile(r"[^\W_]_++[^\W_]|://")
_ENTITY_OR_CHARACTER = re.compile(r"&\#?\w{2,7};|.", re.DOTALL)
_ELIDED_ED = re.compile(rf"'d{_END}")
_APOSTROPHE = re.compile(rf"'{_END}")
_CUTS = {
    word.replace("|", ""): list(accumulate(map(len, word.split("|")[:-1])))
    for word in words.FUSED | {f"{stem}|n't" for stem in words.NEGATED}
}
_ABBREVIATED = words.TITLES | words.ABBREVIATIONS


def split_chunk(chunk: str) -> tuple[list[int], list[int]]:
    """Where each token ends in the chunk's bytes, and its traits."""
    plain, places = _without_typography(chunk)
    if not plain:  # nothing visible
        return [places[-1]], [MARKUP]
    if "_" in plain and not _IDENTIFIER.search(plain):
        ends, traits = _split_with_italics(plain)
    else:
        ends = _token_ends(plain)
        traits = traits_of(plain, ends)
    if isinstance(places, range):
        return ends, traits
    # A cut inside one character, such as the dots of an ellipsis, gives a token of no bytes.
    tokens = [
        (places[end], token)
        for (start, end), token in zip(pairwise([0, *ends]), traits, strict=True)
        if places[end] > places[start]
    ]
    return [end for end, _ in tokens], [token for _, token in tokens]


def _split_with_italics(chunk: str) -> tuple[list[int], list[int]]:
    """Split as if the underscores of italics were not there, then make a token of each."""
    marks = {mark.start() for mark in _ITALICS.finditer(chunk)}
    kept = [index for index in range(len(chunk)) if index not in marks]
    bare = "".join([chunk[index] for index in kept])
    ends = _token_ends(bare)
    pieces = {mark + 1: MARKUP for mark in marks}
    for (start, end), traits in zip(pairwise([0, *ends]), traits_of(bare, ends), strict=True):
        for index in kept[start:end]:
            if index == kept[end - 1] or index + 1 in marks:  # a mark inside a token parts it
                pieces[index + 1] = traits
    ends = sorted(pieces)
    return ends, [pieces[end] for end in ends]


def _without_typography(chunk: str) -> tuple[str, Sequence[int]]:
    """The chunk in plain characters, and the byte offset of each and of the end.

    Accents and invisible marks vanish, and so stay with the character before them. An HTML entity
    is the character that it stands for.
    """
    if chunk.isascii() and not ("&" in chunk and ";" in chunk):
        return chunk, range(len(chunk) + 1)
    plain: list[str] = []
    places: list[int] = []
    place = 0
    for character in _ENTITY_OR_CHARACTER.findall(chunk):
        spelling, size = _plain_spelling(character)
        joins_letters = spelling == _JOINER and (not plain or plain[-1].isalnum())
        if spelling and not joins_letters:
            plain += spelling
            places += [place if places else 0] * len(spelling)
        elif plain and unicodedata.combining(character[0]):
            plain[-1] = unicodedata.normalize("NFC", plain[-1] + character)[0]
        place += size
    return "".join(plain), [*places, place]


@lru_cache(maxsize=1 << 14)
def _plain_spelling(character: str) -> tuple[str, int]:
    """What the rules see of a character, and its size in bytes."""
    size = len(character.encode("utf-8", "surrogatepass"))
    if len(character) > 1:
        meant = html.unescape(character)
        visible = len(meant) == 1 and meant.isprintable() and not meant.isspace()
        return (_plain_spelling(meant)[0] if visible else character), size
    if character in ("–", "—", _JOINER):  # unlike hyphens, dashes always split
        return character, size
    skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    if skin_tone or unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf"):
        return "", size
    return normalise(character), size


def _token_ends(chunk: str) -> list[int]:
    ends: list[int] = []
    start = 0
    while start < len(chunk) - 1:
        first = chunk[start]
        patterns = (
            _FROM_DIGIT if first.isdecimal() else _FROM_LETTER if first.isalnum() else _FROM_MARK
        )
        found = patterns.match(chunk, start)
        assert found  # each table's last pattern takes whatever is left
        end = found.end()
        if found.lastgroup == "number":
            end = _number_end(chunk, start, end)
        elif found.lastgroup in ("plain", "word"):
            word = found[0].lower()
            if "." in chunk and (abbreviation := _abbreviation_end(chunk, start)):
                end = abbreviation
            elif word in _CUTS and found[0] != "IM":
                ends += [start + cut for cut in _CUTS[word]]
            elif word in words.CUT_SHORT and _APOSTROPHE.match(chunk, end):
                end += not chunk.endswith("'", 0, start)  # unless it is in quotation marks
            elif _ELIDED_ED.match(chunk, end) and _takes_ed(found[0]):
                end += 2
        ends.append(start := end)
    return ends if start == len(chunk) else [*ends, len(chunk)]


def _takes_ed(word: str) -> bool:
    """Whether 'd is an ending, as in pass'd and OK'd, and not a word, as in she'd and Jo'd."""
    return not word.istitle() and word.lower() not in words.BEFORE_WOULD


def _number_end(chunk: str, start: int, end: int) -> int:
    """A number keeps the letters after it, as in 1st and 3D, unless they are a unit."""
    letters = _SUFFIX.match(chunk, end)
    if not letters:
        return end
    is_code = letters[0] in tuple("BGHKLMP") and not (
        start and chunk[start - 1] in "$£€"
    )  # 12B, not $12B
    return end if letters[0].lower() in words.UNITS and not is_code else letters.end()


def _abbreviation_end(chunk: str, start: int) -> int:
    """Past the full stop of the abbreviation or initial that starts here, or 0."""
    if found := _DOTTED_WORD.match(chunk, start):
        word = found[0][:-1]
        initial = (
            len(word) == 1 and word.isupper() and not (start and chunk[start - 1] in "°0123456789")
        )
        goes_on = word[0].isupper() and chunk.startswith((",", ";"), found.end())  # Bd. of Educ.,
        listed = word.lower() in _ABBREVIATED and word not in words.ALSO_WORDS
        if initial or goes_on or listed or word in words.CAPITALISED:
            return found.end()
    return 0

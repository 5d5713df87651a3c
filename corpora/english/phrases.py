"""Pools of phrases for the grammar: most are cut from labelled sentences, a few are coined."""

import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import accumulate

from words import ADDRESS, EMOJI, EMOTICON, HASHTAG, Phrase, Usage, Word

Pool = Callable[[], Phrase]
# A head word is drawn as often as its count, up to this, to the power of _FLATTENING.
_MOST_COUNTED, _FLATTENING = 60, 0.7
_AMBIGUOUS_FAVOUR = 3  # for a word that is both noun and verb
_PREDICATES = {
    "VB": "order",
    "VBZ": "does",
    "VBP": "do",
    "VBD": "did",
    "VBG": "doing",
    "VBN": "done",
}

# Phrases are found by patterns over a letter for each word.
_LETTERS = {
    **dict.fromkeys(["VBZ", "VBP", "VBD", "MD"], "F"),
    **dict.fromkeys(["VB", "VBG", "VBN"], "v"),
    **dict.fromkeys(["WDT", "WP", "WRB", "WP$", "CC"], "."),
    **{"NOUN|NN": "n", "NOUN|NNS": "s", "PROPN|NNP": "P", "ADJ|JJ": "j", "DET|DT": "d"},
    **{
        "PRP$": "d",
        "ADP|IN": "i",
        "SCONJ|IN": ".",
        "HYPH": "-",
        "TO": "t",
        "POS": "t",
        "PRON": "p",
    },
    "PUNCT": ".",
}
_NOUN_PHRASE = re.compile(r"(?<=[di])j?n{0,2}[ns](?![nsP-])")
_PATTERNS = {
    "real_noun": re.compile(r"(?<=[dj])n(?![nsP-])"),
    "real_nouns": re.compile(r"s(?![nsP-])"),
    "modifier": re.compile(r"(?<!-)n(?=[ns])"),
    "adjective": re.compile(r"(?<!-)j(?=[ns])"),
    "name": re.compile(r"(?<=[^Pdj-])PP?(?![Pns-])"),
    "real_place": re.compile(r"id?j?[nP]?[nsP](?![nsP-])"),
    "real_phrase": re.compile(r"(?<=d)j?n?[ns]id?j?n?[nsP](?![nsP-])"),
}
_COMPLEMENT = re.compile(r"[^F.]{0,7}[^F.dit-](?=\.|$)")
_CLAUSE = re.compile(r"[dpPjns][^F.]{0,5}F[^F.]{0,7}[^F.dit-](?=\.|$)")


def pools(sentences: Iterable[Phrase], usage: Usage) -> dict[str, Pool]:
    found: dict[str, dict[str, list[Phrase]]] = defaultdict(lambda: defaultdict(list))
    for sentence in sentences:
        for name, head, phrase in _phrases(sentence):
            found[name][head].append(phrase)
    mined = {name: _pool(by_head, usage) for name, by_head in found.items()}
    return mined | _coined(mined)


def _phrases(sentence: Phrase) -> Iterator[tuple[str, str, Phrase]]:
    """Each phrase's pool, the head word by which it is drawn, and the phrase."""
    yield "real_sentence", "", sentence
    if len(sentence) < 20 and any(word.text in ("I", "you", "me", "my") for word in sentence):
        yield "real_talk", "", sentence[:-1] if sentence[-1].text == "." else sentence
    first = sentence[0]
    if first.upos != "PROPN" and first.text.istitle() and first.text != "I":
        sentence = [first.spelt(first.text.lower()), *sentence[1:]]
    letters = "".join([_letter(word.label) for word in sentence])
    if clause := _CLAUSE.match(letters):
        yield "real_clause", "", sentence[: clause.end()]
    if first.text in ("If", "When", "Once") and (clause := _CLAUSE.match(letters, 1)):
        yield "real_condition", "", sentence[: clause.end()]

    for name, pattern in _PATTERNS.items():
        for match in pattern.finditer(letters):
            phrase = sentence[match.start() : match.end()]
            if _is_plain(phrase) and phrase[0].text != "of":
                yield name, "" if name == "real_place" else phrase[-1].text, phrase
    for match in _NOUN_PHRASE.finditer(letters):
        phrase, plural = sentence[match.start() : match.end()], "s" * match[0].endswith("s")
        if _is_plain(phrase):
            yield f"real_thing{plural}", phrase[-1].text, phrase
            if "n" in match[0][:-1]:
                yield f"real_compound{plural}", phrase[-1].text, phrase
            if match[0] in ("nn", "ns"):
                yield "real_pair", phrase[0].text, phrase

    for match in re.finditer("[Fv]", letters):
        verb, after = sentence[match.start()], match.end()
        if verb.upos != "VERB" or not _is_plain([verb]):
            continue
        # In another sentence it may have another subject, mood or voice.
        verb = Word(verb.text, verb.label, "VerbForm=Inf" * (verb.xpos == "VB"))
        if verb.xpos == "VB" and letters.startswith("d", after):
            yield "real_verb", verb.text, [verb]
        if rest := _COMPLEMENT.match(letters, after):
            yield f"real_{_PREDICATES[verb.xpos]}", verb.text, [verb, *sentence[after : rest.end()]]


@cache
def _letter(label: str) -> str:
    upos, _, xpos = label.partition("|")
    return _LETTERS.get(label) or _LETTERS.get(xpos) or _LETTERS.get(upos, "o")


def _is_plain(phrase: Phrase) -> bool:
    """Whether it is all real words, with capitals on just its names."""
    return all(
        word.text.isalpha()
        and (len(word.text) > 1 or word.text == "a")
        and word.text.islower() != word.label.startswith("PROPN")
        for word in phrase
    )


def _pool(by_head: dict[str, list[Phrase]], usage: Usage) -> Pool:
    """Draws rare heads, and those that could be either noun or verb, more than text does."""

    def weight(head: str) -> float:
        labels = usage.labels[head]
        nouns, verbs = (
            sum(n for label, n in labels.items() if label.startswith(upos))
            for upos in ("NOUN", "VERB")
        )
        favour = _AMBIGUOUS_FAVOUR if min(nouns, verbs) > 0.05 * labels.total() else 1
        return favour * min(len(by_head[head]) - 0.8, _MOST_COUNTED) ** _FLATTENING

    groups, weights = list(by_head.values()), list(accumulate(map(weight, by_head)))
    return lambda: random.choice(random.choices(groups, cum_weights=weights)[0])


def _coined(mined: dict[str, Pool]) -> dict[str, Pool]:
    symbols = (chr(code) for code in range(0x2600, 0x1FB00))
    emoji = [x for x in symbols if re.match(EMOJI, x) and unicodedata.category(x) == "So"]
    faces = [x for x in emoji if re.search("FACE|HEART|HAND|FIRE", unicodedata.name(x))]
    endings = [""] * 20 + ["\U0001f3fb", "\U0001f3fd", "\U0001f3ff", "\u200d\u2640"]

    def one_emoji() -> str:
        if random.random() < 0.03:  # a flag
            return "".join(chr(0x1F1E6 + random.randrange(26)) for _ in range(2))
        return random.choice(random.choice([emoji, faces])) + random.choice(endings)

    def run_together() -> str:
        pool = random.choice(["name", "real_thing", "real_things", "real_doing", "adjective"])
        texts = [word.text for word in mined[pool]()[:3] if word.text.isalpha()]
        joined = "".join(map(random.choice([str.lower, str.title]), texts))
        return joined + random.choice(["", "", "", str(random.randrange(2030))])

    def coin(spell: Callable[[], str], label: str) -> Phrase:
        return [Word(spell(), label)]

    spellers = {
        "emoji": (one_emoji, EMOTICON),
        "emoji_run": (lambda: one_emoji() * random.randint(2, 4), EMOTICON),
        "hashtag": (lambda: f"#{run_together()}", HASHTAG),
        "handle": (lambda: f"@{run_together()}{random.choice(['', '', '_', '_x'])}", ADDRESS),
        "address": (lambda: f"https://{run_together().lower()}.com/{run_together()}", ADDRESS),
    }
    return {name: partial(coin, spell, label) for name, (spell, label) in spellers.items()}

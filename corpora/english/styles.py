"""Ways to rewrite a labelled phrase so that its labels still hold."""

import random
import re
from collections import defaultdict
from collections.abc import Callable

from words import HASHTAG, Phrase, Usage, Word

Style = Callable[[Phrase], Phrase]
# These are worth drawing again for, until a phrase comes that they change.
CHOOSY = {"archaic", "elided", "chatty", "escaped", "treebank", "unsplit", "hyphenated", "tagged"}
_THIRD_PERSON = "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"
_CLITIC = re.compile(r"n'?t|'(?:s|m|d|re|ve|ll)|na|ta", re.IGNORECASE)
_ALSO_WORDS = {"were", "well", "ill", "id", "wed", "shell", "hell", "shed"}


def opened(phrase: Phrase) -> Phrase:
    return [_capitalised(word) for word in phrase[:1]] + phrase[1:]


def lowered(phrase: Phrase) -> Phrase:
    return [word.spelt(word.text.lower()) for word in phrase]


def titled(phrase: Phrase) -> Phrase:
    small = ("ADP", "DET", "CCONJ", "PART")
    return opened([word if word.upos in small else _capitalised(word) for word in phrase])


def _capitalised(word: Word) -> Word:
    return word.spelt(word.text[0].upper() + word.text[1:])


def stopped(phrase: Phrase) -> Phrase:
    return phrase if phrase[-1].upos == "PUNCT" else [*phrase, Word(".", "PUNCT|.", "_")]


def clipped(phrase: Phrase) -> Phrase:
    """As in headlines and notes: without articles, possessives or forms of "be"."""
    return [word for word in phrase if not _is_dispensable(word)] or phrase


def _is_dispensable(word: Word) -> bool:
    text = word.text.lower()
    is_be = word.upos == "AUX" and text in ("is", "are", "was", "were")
    return is_be or word.xpos == "PRP$" or (word.upos == "DET" and text in ("a", "an", "the"))


# These take a phrase that opens with a verb's base form.


def imperative(phrase: Phrase) -> Phrase:
    return [phrase[0]._replace(feats="Mood=Imp|VerbForm=Fin"), *phrase[1:]]


def plural(phrase: Phrase) -> Phrase:
    return [Word(phrase[0].text, "VERB|VBP"), *phrase[1:]]


def s_verb(phrase: Phrase) -> Phrase:
    return [Word(_with_s(phrase[0].text), "VERB|VBZ", _THIRD_PERSON), *phrase[1:]]


def noun(phrase: Phrase) -> Phrase:
    return [Word(phrase[0].text, "NOUN|NN", "Number=Sing"), *phrase[1:]]


def s_noun(phrase: Phrase) -> Phrase:
    return [Word(_with_s(phrase[0].text), "NOUN|NNS", "Number=Plur"), *phrase[1:]]


def est(phrase: Phrase) -> Phrase:
    ending = random.choice(["est", "est", "'st"])
    return [Word(phrase[0].text.removesuffix("e") + ending, "VERB|VBP"), *phrase[1:]]


def _with_s(base: str) -> str:
    if base in ("have", "be"):
        return "has" if base == "have" else "is"
    return re.sub(r"(?<=[sxzo])$|(?<=[cs]h)$", "e", re.sub(r"(?<=[^aeiou])y$", "ie", base)) + "s"


def elided(phrase: Phrase) -> Phrase:
    """pass'd for passed."""
    return [
        word.spelt(re.sub(r"(?<=\w\w[^tde])ed$", "'d", word.text))
        if word.upos in ("VERB", "ADJ")
        else word
        for word in phrase
    ]


def stretched(phrase: Phrase) -> Phrase:
    """One word is drawn out, or shouted."""
    place = random.randrange(len(phrase))
    word = phrase[place]
    longer = re.sub(r"[aeiouy](?=[^aeiouy]*e?$)", lambda vowel: vowel[0] * 4, word.text, count=1)
    text = random.choice([longer, word.text + word.text[-1] * 2, word.text.upper()])
    return [*phrase[:place], word.spelt(text), *phrase[place + 1 :]]


def misspelt(phrase: Phrase) -> Phrase:
    """Some longer words lose a letter, repeat one, or have two the wrong way round."""

    def slipped(text: str) -> str:
        place = random.randrange(1, len(text) - 2)
        first, second = text[place : place + 2]
        slip = random.choice([first, second, second + first, first + first + second])
        return text[:place] + slip + text[place + 2 :]

    return [
        word.spelt(slipped(word.text)) if len(word.text) > 4 and random.random() < 0.3 else word
        for word in phrase
    ]


def tagged(phrase: Phrase) -> Phrase:
    """Some names become hashtags or handles, and some nouns hashtags."""

    def signed(word: Word) -> Word:
        signs, share = ("##@", 0.4) if word.label == HASHTAG else ("#", 0.2 * (word.upos == "NOUN"))
        is_chosen = word.text.isalpha() and random.random() < share
        return word.spelt(random.choice(signs) + word.text) if is_chosen else word

    return list(map(signed, phrase))


def unsplit(phrase: Phrase) -> Phrase:
    """it's and don't as one word, with the label of the first part."""
    words = phrase[:1]
    for word in phrase[1:]:
        if word.upos in ("AUX", "PART", "VERB", "PRON") and _CLITIC.fullmatch(word.text):
            text = words[-1].text + word.text
            bare = text.replace("'", "")
            careless = word.xpos != "POS" and bare.lower() not in _ALSO_WORDS
            words[-1] = words[-1].spelt(bare if careless and random.random() < 0.2 else text)
        else:
            words.append(word)
    return words


def unspaced(phrase: Phrase) -> Phrase:
    """As `str.split` gives it: commas and stops stay on their words."""
    words: Phrase = []
    for word in unsplit(phrase):
        if words and word.text in (",", ".", "?", "!"):
            words[-1] = words[-1].spelt(words[-1].text + word.text)
        else:
            words.append(word)
    return words


def hyphenated(phrase: Phrase) -> Phrase:
    """As in the Penn Treebank: one word, an adjective before a noun, or else as its last part."""
    words: Phrase = []
    for place, word in enumerate(phrase):
        if len(words) > 1 and words[-1].label == "PUNCT|HYPH":
            text = "".join(part.text for part in (*words[-2:], word))
            modifies = any(after.upos in ("NOUN", "ADJ") for after in phrase[place + 1 : place + 2])
            is_adjective = modifies and word.upos != "PROPN"
            words[-2:] = [Word(text, "ADJ|JJ", "Degree=Pos") if is_adjective else word.spelt(text)]
        else:
            words.append(word)
    return words


def _respelling(usage: Usage, section: str, share: float = 1.0) -> Style:
    others = defaultdict(list)
    for usual, other in usage.respellings(section):
        others[usual.text, usual.upos].append((usual.label, other.text))

    def respell(word: Word) -> Word:
        options = others.get((word.text.lower(), word.upos), [])
        texts = [text for label, text in options if label == word.label]
        if not texts or random.random() > share:
            return word
        other = Word(random.choice(texts), word.label)
        return _capitalised(other) if word.text.istitle() else other

    return lambda phrase: list(map(respell, phrase))


def styles(usage: Usage) -> dict[str, Style]:
    older, after_thou = _respelling(usage, "archaic", 0.6), _respelling(usage, "after thou")
    shortened = _respelling(usage, "chatty", 0.35)

    def archaic(phrase: Phrase) -> Phrase:
        words: Phrase = []
        for usual, word in zip(phrase, older(phrase), strict=True):
            if word.text == "thou" and "Case=Acc" in usual.feats:
                word = word.spelt("thee")
            elif words and words[-1].text.lower() == "thou":
                [word] = est([word]) if word.label == "VERB|VBP" else after_thou([word])
            elif word.label == "VERB|VBZ" and re.fullmatch(r"[a-z]{3,}s", word.text):
                word = word.spelt(re.sub("e?s$", "eth", word.text))
            words.append(word)
        return words

    def chatty(phrase: Phrase) -> Phrase:
        dropped_g = random.choice(["ing", "ing", "in", "in'"])
        return [
            word.spelt(re.sub("ing$", dropped_g, word.text)) if word.xpos == "VBG" else word
            for word in shortened(phrase)
        ]

    functions = [opened, lowered, titled, clipped, imperative, plural, s_verb, s_noun, est, elided]
    functions += [
        noun,
        stopped,
        misspelt,
        stretched,
        tagged,
        unsplit,
        unspaced,
        hyphenated,
        archaic,
        chatty,
    ]
    return {function.__name__: function for function in functions} | {
        section: _respelling(usage, section) for section in ("escaped", "treebank")
    }

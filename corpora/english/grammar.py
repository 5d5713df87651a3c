"""Draws labelled sentences from grammar.txt, whose head describes its format."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate

from phrases import Pool, pools
from styles import CHOOSY, styles
from words import HERE, Phrase, Usage

_MOST_DRAWS = 30


class Grammar:
    def __init__(self, sentences: Iterable[Phrase], usage: Usage) -> None:
        self._usage, self._styles, self._rules = usage, styles(usage), pools(sentences, usage)
        text = re.sub(r"(?m)^#.*\n|\n(?= )", "", (HERE / "grammar.txt").read_text("utf-8"))
        for line in filter(None, text.splitlines()):
            head, _, body = line.partition(" =")
            name, _, tag = head.partition("/")
            if name in self._rules:
                raise ValueError(f"grammar.txt defines {name} twice")
            self._rules[name] = self._words(body.split(), tag) if tag else self._choices(body)

    def sentences(self, words: int) -> Iterator[Phrase]:
        """As many as have about this many words."""
        while words > 0:
            sentence = self._rules["made"]()
            words -= len(sentence)
            yield sentence

    def _words(self, texts: list[str], tag: str) -> Pool:
        return partial(random.choice, [[self._usage.word(text, tag)] for text in texts])

    def _choices(self, body: str) -> Pool:
        choices, weights = [], []
        for items in map(str.split, body.split(" | ")):
            weighted = items and re.fullmatch(r"\d+\*", items[0])
            weights.append(int(items.pop(0)[:-1]) if weighted else 1)
            choices.append(list(map(self._item, items)))
        draw: Callable[[], list[list[Pool]]]
        draw = partial(random.choices, choices, cum_weights=list(accumulate(weights)))
        return lambda: [word for item in draw()[0] for word in item()]

    def _item(self, item: str) -> Pool:
        if item.endswith("?"):
            present = self._item(item[:-1])
            return lambda: present() if random.random() < 0.5 else []
        if not re.fullmatch(r"<[\w:]+>", item):
            texts, _, tag = item.rpartition("/")
            return self._words(re.findall(r"(.[^;]*);?", texts), tag)
        style, _, rest = item[1:-1].partition(":")
        if not rest:
            return lambda: self._rules[style]()
        return partial(self._styled, style, self._item(f"<{rest}>"))

    def _styled(self, style: str, draw: Pool) -> Phrase:
        for _ in range(_MOST_DRAWS if style in CHOOSY else 1):
            phrase = draw()
            rewritten = self._styles[style](phrase)
            if rewritten != phrase:
                break
        return rewritten

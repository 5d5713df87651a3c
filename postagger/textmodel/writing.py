"""Words and marks as prose: spaces, capitals, paired quotation marks, and no stray punctuation."""

from postagger.textmodel.words import UNKNOWN, Vocabulary, is_word

_STOPS = {".", "!", "?", "...", "。", "！", "？", "।", "؟"}
_CLOSER_OF = {"“": "”", "‘": "’", "(": ")", "[": "]", "{": "}", "«": "»"}
_SPELLING_IF_STRAIGHT = {'"', "'"}


class Writer:
    """Takes words one by one, and leaves out any mark that would be out of place."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        stops = (key for key in vocabulary.keys if key in _STOPS - {"!", "?", "..."})
        self._full_stop = next(stops, ".")
        self._pieces: list[str] = []
        self._open: list[tuple[str, str]] = []  # the key and spelling of each closer that is owed
        # Marks wait for the next word, so that none is left dangling at the end of a sentence.
        self._waiting: list[int] = []
        self._last = ""  # the key of the last thing written: "" at a sentence's start, or "word"
        self._touching, self._stopped = True, True
        self.words = 0

    def text(self) -> str:
        return "".join(self._pieces)

    def follow(self, prompt: str, keys: list[str], spellings: list[str]) -> None:
        """Go on from a prompt, whose last sentence has these keys and spellings."""
        for token in zip(keys, spellings, self._vocabulary.ids(keys).tolist(), strict=True):
            self._note(*token)
        self._pieces, self.words = [prompt], 0
        self._touching &= bool(keys) or not prompt

    def add(self, word: int) -> None:
        key = self._vocabulary.keys[word]
        if self._vocabulary.is_word[word]:
            for mark in self._waiting:
                self._write_word(mark)
            self._waiting = []
            self._write_word(word)
        elif key in _CLOSER_OF:
            owed = [closer for closer, _ in self._open]
            waiting = [self._vocabulary.keys[mark] for mark in self._waiting]
            if _CLOSER_OF[key] not in owed and not set(waiting) & set(_CLOSER_OF):
                self._waiting.append(word)
        elif key in _CLOSER_OF.values():
            if self._open and self._open[-1][0] == key and self._last not in _CLOSER_OF:
                if self._waiting and self._vocabulary.keys[self._waiting[0]] == "," and key in "”’":
                    self._write_word(self._waiting[0])
                self._waiting = []
                self._close()
        elif self._last == "word" or (self._last in _CLOSER_OF.values() and not self._stopped):
            if key in _STOPS:
                self._waiting = []
                self._write_word(word)
            elif not self._waiting:
                self._waiting.append(word)

    def end_sentence(self) -> None:
        self._waiting = []
        if self._last != "word" and self._last not in {*_STOPS, *_CLOSER_OF.values()}:
            return  # nothing is written yet, or a prompt's comma or opening mark needs a word
        if not self._stopped:
            self._write(self._full_stop, self._full_stop, touches=True)
        while self._open:
            self._close()
        self._last = ""

    def _close(self) -> None:
        self._write(*self._open[-1], touches=True)

    def _write_word(self, word: int) -> None:
        key, spelling = self._vocabulary.keys[word], self._vocabulary.spellings[word]
        if self._stopped:
            spelling = spelling[:1].upper() + spelling[1:]
        self._write(key, spelling, bool(self._vocabulary.touches[word, 0]), word)

    def _write(self, key: str, spelling: str, touches: bool, word: int = UNKNOWN) -> None:
        self._pieces.append(spelling if touches or self._touching else f" {spelling}")
        self._note(key, spelling, word)

    def _note(self, key: str, spelling: str, word: int) -> None:
        self._touching = bool(self._vocabulary.touches[word, 1]) or key in _CLOSER_OF
        if is_word(key):
            self._last, self._stopped = "word", False
            self.words += 1
            return
        self._last = key
        if key in _CLOSER_OF:
            straight = spelling in _SPELLING_IF_STRAIGHT
            self._open.append((_CLOSER_OF[key], spelling if straight else _CLOSER_OF[key]))
        elif self._open and self._open[-1][0] == key:
            self._open.pop()
        elif key in _STOPS:
            self._stopped = True

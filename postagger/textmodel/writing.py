"""Words and marks as prose: spaces, capitals, paired quotation marks, and no stray punctuation."""

from postagger.textmodel.words import UNKNOWN, KnownWords, is_word

_STOPS = {".", "!", "?", "...", "。", "！", "？", "।", "؟"}
_CLOSER_OF = {"“": "”", "‘": "’", "(": ")", "[": "]", "{": "}", "«": "»"}
_SPELLING_IF_STRAIGHT = {'"', "'"}


class ProseWriter:
    """Takes words one by one, and leaves out any mark that would be out of place.

    With `lines`, a line break ends each sentence, and it may begin or end with any mark.
    """

    def __init__(self, vocabulary: KnownWords, lines: bool, capitals: bool) -> None:
        self._vocabulary, self._lines, self._capitals = vocabulary, lines, capitals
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
        for key, spelling, word in zip(keys, spellings, self._vocabulary.ids(keys), strict=True):
            self._note(key, spelling, word)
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
        elif self._lines and not (self._last or self._waiting or self._vocabulary.touches[word, 0]):
            self._waiting.append(word)  # such as a list's bullet

    def end_sentence(self) -> None:
        waiting, self._waiting = self._waiting, []
        if not self._last or self._last in _CLOSER_OF:
            return  # nothing is written yet, or a prompt's opening mark needs a word
        if self._lines:
            if waiting and self._vocabulary.keys[waiting[0]] not in _CLOSER_OF:
                self._write_word(waiting[0])
        elif self._last not in {"word", *_STOPS, *_CLOSER_OF.values()}:
            return  # so does its comma
        elif not self._stopped:
            self._write(self._full_stop, self._full_stop, touches=True)
        while self._open:
            self._close()
        self._last, self._stopped = "", True

    def _close(self) -> None:
        key, spelling = self._open[-1]
        self._write(key, spelling, touches=True)

    def _write_word(self, word: int) -> None:
        key, spelling = self._vocabulary.keys[word], self._vocabulary.spellings[word]
        if self._stopped and self._capitals:
            spelling = spelling[:1].upper() + spelling[1:]
        self._write(key, spelling, bool(self._vocabulary.touches[word, 0]), word)

    def _write(self, key: str, spelling: str, touches: bool, word: int = UNKNOWN) -> None:
        gap = "" if touches or self._touching else " "
        if self._lines and not self._last and self._pieces[-1]:
            gap = "\n"
        self._pieces.append(gap + spelling)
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

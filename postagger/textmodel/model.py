"""A fitted text model: generating, continuing, and predicting the next word."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import EVERYONE, PathLike, Readers
from postagger.basics.modelfile import ModelFile
from postagger.basics.plots import plot_file
from postagger.hmm import HMM, Categorical, Sequences
from postagger.hmm.checks import require_count
from postagger.hmm.distributions import cumulative
from postagger.kernels.arrays import Floats, Ids
from postagger.lattice.dense import DenseLattice, best_paths
from postagger.textmodel.words import UNKNOWN, CodedText, KnownWords
from postagger.textmodel.writing import ProseWriter

KIND = "text"
MOST_WORDS_GENERATED = 10_000_000
_FIELDS_OF_FORMAT_1 = {"source_format": "text", "capitals": True, "charges_spelling": False}
_LONGEST_RUN_OF_MARKS = 6  # at a low temperature the chain may circle among marks for ever


class Training(NamedTuple):
    """How a fit went. Perplexities are of the held-out sentences."""

    tokens: int
    perplexities: list[float]  # after each iteration; the model is the one with the least
    unigram_perplexity: float
    converged: bool  # False if the iteration limit ended it

    def summary(self) -> list[str]:
        best, count = min(self.perplexities), len(self.perplexities)
        reason = "it no longer improved" if self.converged else "the iteration limit was reached"
        return [
            f"Held-out perplexity {best:.1f}, against {self.unigram_perplexity:.1f} for unigrams",
            f"Kept iteration {self.perplexities.index(best) + 1} of {count}: {reason}",
        ]

    def plot(self, path: PathLike) -> None:
        with plot_file(path, 6.4, 4) as figure:
            axes = figure.add_subplot(xlabel="Iteration", ylabel="Held-out perplexity")
            axes.plot(range(1, len(self.perplexities) + 1), self.perplexities, marker=".")
            axes.set_title(self.summary()[0], fontsize="medium")
            axes.locator_params(axis="x", integer=True)


@dataclass(frozen=True, eq=False)
class TextModel:
    """Each sentence is a sequence of `hmm`, whose symbols are the words of `vocabulary`."""

    hmm: HMM
    vocabulary: KnownWords
    language: str
    training: Training
    source_format: str = "text"  # as "lines", each line is a sentence, in reading and in writing
    capitals: bool = True  # does a sentence begin with one?
    charges_spelling: bool = True  # False from a file of format 1, whose perplexities did not
    readers: Readers = EVERYONE  # of the file that it came from

    def generate(
        self, words: int = 50, *, temperature: float = 1.0, seed: int | None = None
    ) -> str:
        """New text of this many words. Below 1, the temperature favours the likeliest choices."""
        return self.continue_text("", words, temperature=temperature, seed=seed)

    def continue_text(
        self,
        prompt: str,
        words: int = 30,
        *,
        viterbi: bool = False,
        temperature: float = 1.0,
        seed: int | None = None,
    ) -> str:
        """The prompt and this many more words, from the states that it leads to.

        Those are the filtered distribution, or with `viterbi` the last state of the best path.
        """
        require_count("words", words, most=MOST_WORDS_GENERATED)
        if not 0 < temperature < math.inf:
            raise InputError(f"temperature is {temperature}, but must be above 0.")
        keys, spellings = self._last_sentence(prompt)
        writer = ProseWriter(self.vocabulary, self.source_format == "lines", self.capitals)
        writer.follow(prompt.rstrip(), keys, spellings)
        random = np.random.default_rng(seed)
        # A state is chosen given that it emits a known word. The last state is a sentence's edge.
        known, edge = np.append(self._known.sum(axis=1), 1), self.hmm.states
        moves = np.vstack([self._moves, self._state_after(keys, viterbi) @ self._moves]) * known
        # The last word comes from a state after which a sentence could end, as with a full stop.
        wordiness = np.append(self._known @ self.vocabulary.is_word, 0)
        ending = wordiness * (self._moves[:, edge] + self._moves @ self._moves[:, edge])
        usual, closing = _tempered(moves, temperature), _tempered(moves * ending, temperature)
        emitted = self._word_sums(temperature)
        state, marks = len(moves) - 1, 0  # the last row of the moves leads on from the prompt
        while writer.words < words:
            is_last = writer.words == words - 1
            sums = (closing if is_last else usual)[state]
            state = int(sums.searchsorted(random.random(), side="right"))
            if state == edge:
                writer.end_sentence()
                continue
            choices = emitted[state]
            if is_last or marks >= _LONGEST_RUN_OF_MARKS:
                choices = _tempered(self._known[state] * self.vocabulary.is_word, temperature)
            word = int(choices.searchsorted(random.random(), side="right"))
            marks = 0 if self.vocabulary.is_word[word] else marks + 1
            writer.add(word)
        writer.end_sentence()
        return writer.text()

    def next_words(
        self, prompt: str, top: int = 5, *, viterbi: bool = False
    ) -> list[tuple[str, float]]:
        """The likeliest next words and marks, with their probabilities among all known ones."""
        require_count("top", top)
        following = self._state_after(self._last_sentence(prompt)[0], viterbi) @ self._moves
        weights = (following[:-1] + following[-1] * self.hmm.start) @ self._known
        best = np.argsort(-weights, kind="stable")[: min(top, len(weights) - 1)]
        return [
            (self.vocabulary.spellings[word], float(weights[word] / weights.sum())) for word in best
        ]

    def perplexity(self, text: str) -> float:
        """For each token, with the cost of ending each sentence and of spelling each rare word."""
        read = CodedText.of(text, self.language, self.source_format)
        if not len(read.forms):
            raise InputError("The text has no words to score.")
        log_likelihood = self.hmm.log_likelihood_many(read.sentences(self.vocabulary)).sum()
        if self.charges_spelling:
            log_likelihood += self.vocabulary.log_spellings(read.keys, read.forms)
        return perplexity(log_likelihood, len(read.forms))

    def sentences(self, text: str) -> Sequences:
        """A text as the word ids that `hmm` takes."""
        return CodedText.of(text, self.language, self.source_format).sentences(self.vocabulary)

    def commonest_words(self, count: int = 8) -> list[list[str]]:
        """For each state."""
        best = np.argsort(-self._known, kind="stable")[:, : min(count, len(self.vocabulary) - 1)]
        return [[self.vocabulary.spellings[word] for word in row] for row in best]

    def save(self, path: PathLike) -> None:
        fields = {
            "language": self.language,
            "training": self.training._asdict(),
            "source_format": self.source_format,
            "capitals": self.capitals,
            "charges_spelling": self.charges_spelling,
            "keys": self.vocabulary.keys,
            "spellings": self.vocabulary.spellings,
        }
        self.hmm.to_file(KIND, fields, {"touches": self.vocabulary.touches}).save(
            path, self.readers
        )

    @classmethod
    def load(cls, path: PathLike) -> TextModel:
        return cls.from_file(ModelFile.read(path))

    @classmethod
    def from_file(cls, file: ModelFile) -> TextModel:
        file.require_kind(KIND, wanted="a text model, from `postagger text fit`,")
        with file.checking():
            fields, hmm = {**_FIELDS_OF_FORMAT_1, **file.fields}, HMM.from_file(file)
            keys, spellings = (list(map(str, fields[name])) for name in ("keys", "spellings"))
            vocabulary = KnownWords(keys, spellings, file.array("touches", bool, len(keys), 2))
            model = cls(
                hmm,
                vocabulary,
                str(fields["language"]),
                Training(**fields["training"]),
                "lines" if fields["source_format"] == "lines" else "text",
                bool(fields["capitals"]),
                bool(fields["charges_spelling"]),
                file.readers,
            )
            sizes = {len(spellings), model._known.shape[1]}
            smooth = hmm.moves.all() and model._known[:, 1:].all()
            if sizes != {len(keys)} or hmm.end is None or not smooth:
                raise ValueError("its words do not fit its states")
            if not vocabulary.is_word[1:].any():
                raise ValueError("it has no words")
            return model

    @cached_property
    def _known(self) -> Floats:
        """(states, words) emission probabilities, with 0 for the unknown word."""
        if not isinstance(self.hmm.emissions, Categorical):
            raise TypeError("A text model emits words.")
        probabilities = self.hmm.emissions.probabilities.copy()
        probabilities[:, UNKNOWN] = 0
        return probabilities

    @cached_property
    def _moves(self) -> Floats:
        """Among the states and, last, the edge of a sentence."""
        return np.vstack([self.hmm.moves, np.append(self.hmm.start, 0)])

    def _word_sums(self, temperature: float) -> Floats:
        """Kept for the last temperature, since they take far longer than a short text does."""
        last: tuple[float, Floats] | None = vars(self).get("_last_word_sums")
        if last is None or last[0] != temperature:
            last = vars(self)["_last_word_sums"] = temperature, _tempered(self._known, temperature)
        return last[1]

    def _last_sentence(self, prompt: str) -> tuple[list[str], list[str]]:
        if self.source_format == "lines":
            prompt = prompt.rpartition("\n")[2]
        text = CodedText.of(prompt, self.language, self.source_format)
        forms = text.forms[text.starts[max(len(text.starts) - 2, 0)] :].tolist()
        return [text.keys[form] for form in forms], [text.spellings[form] for form in forms]

    def _state_after(self, keys: list[str], viterbi: bool) -> Floats:
        """The distribution over the states and the edge, at the last of these words."""
        weights = np.zeros(self.hmm.states + 1)
        words: Ids = self.vocabulary.ids(keys)
        if not keys:
            weights[-1] = 1
        elif viterbi:
            # The sentence goes on, so its path must not be bent toward a state that ends one.
            unending = self.hmm.chain.between(self.hmm.chain.log_start)
            scores = self.hmm.emissions.score(words).scores
            path, _ = best_paths(DenseLattice(unending, scores, np.array([0, len(words)]), words))
            weights[path[-1]] = 1
        else:
            weights[:-1] = self.hmm.filter(words)[-1]
        return weights


def perplexity(log_likelihood: float, tokens: int) -> float:
    with np.errstate(over="ignore"):  # one endless word can cost more than a float holds
        return float(np.exp(-log_likelihood / tokens))


def _tempered(weights: Floats, temperature: float) -> Floats:
    """Running sums to draw from."""
    return cumulative((weights / weights.max(axis=-1, keepdims=True)) ** (1 / temperature))


def describe(file: ModelFile) -> list[str]:
    """The lines of `postagger info`."""
    model = TextModel.from_file(file)
    with file.checking():
        source = f"Learnt from {model.training.tokens:,} tokens of {model.source_format}"
        training = [source, *model.training.summary()]
    if not model.charges_spelling:
        training.append("Its perplexities count all rare words as one. Fit it again to mend that")
    return [
        f"A text model with {model.hmm.states:,} states and {len(model.vocabulary) - 1:,} words",
        *training,
        "",
        "State  Commonest words",
        *(f"{state:5}  {' '.join(words)}" for state, words in enumerate(model.commonest_words())),
    ]

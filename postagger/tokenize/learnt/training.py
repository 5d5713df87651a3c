"""From a corpus's spacing to a tokenizer's file."""

import unicodedata
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.kernels.arrays import Array, objects
from postagger.kernels.column import Column
from postagger.network.hidden import Shape
from postagger.network.trainer import Settings
from postagger.tokenize.learnt.atoms import Atomiser, script_of
from postagger.tokenize.learnt.boundaries import is_hard, learn_boundaries
from postagger.tokenize.learnt.multiwords import learn_multiwords
from postagger.tokenize.learnt.neutral import SENTENCE, TOKEN, after, before
from postagger.tokenize.spacing import Written

_FEWEST_TOKENS = 100  # with fewer, the neutral rules find boundaries better than a network
_MOST_TOKENS = 500_000  # more would cost time and memory, and teach the boundaries little
_SENTENCES_IN_A_PARAGRAPH = 8  # on average, where the corpus marks fewer paragraphs
_TIGHTENED = 0.15  # of sentences lose the spaces that some corpora put around punctuation
_UNSPACED_PAIRS, _UNSPACED_TEXT = 0.05, 0.2  # shares of tokens: see _unspaced_scripts
_CLOSING, _OPENING = ("Pe", "Pf", *".,;:!?…"), ("Ps", "Pi")
_LEAST_EFFORT, _QUICK_EFFORT, _EFFORT, _MOST_EPOCHS = 20_000, 150_000, 800_000, 15


def learn_tokenizer(written: Written, *, quick: bool, seed: int, progress: bool) -> ModelFile:
    """`quick` makes fewer passes, for a tagger that itself trains in a moment."""
    rng, effort = np.random.default_rng(seed), _QUICK_EFFORT if quick else _EFFORT
    scripts = _unspaced_scripts(written)
    written = _with_whole_runs(written, scripts)
    file = ModelFile("learnt", {}, {})
    if multiwords := learn_multiwords(written, partial(_cautious, effort=effort), seed):
        file = file.with_part("multiwords", multiwords)
    if len(written.touching) < _FEWEST_TOKENS and not scripts:
        return file

    lesson = _varied(_sample(written, _QUICK_EFFORT if quick else _MOST_TOKENS, rng), rng)
    prose = lesson.prose()
    atoms = Atomiser(scripts).atoms(prose.data, "text")
    atoms = atoms.part(0, len(atoms.ids))
    owners = prose.starts.searchsorted(atoms.places.starts, "right") - 1
    verdicts = np.where(prose.starts[owners] == atoms.places.starts, TOKEN, 0).astype(np.uint8)
    verdicts[atoms.places.starts.searchsorted(prose.starts[lesson.sentence_starts[:-1]])] = SENTENCE
    tags = lesson.tags[lesson.word_starts[owners]]
    settings = _settings(len(verdicts), effort * (3 if is_hard(verdicts) and not quick else 1))
    boundaries = learn_boundaries(atoms, verdicts, tags, scripts, settings, seed, progress)
    return file.with_part("boundaries", boundaries)


def _settings(items: int, effort: int) -> Settings:
    """`effort` is how many items to read in all. The rest was chosen on dev files."""
    most_epochs = max(_MOST_EPOCHS, _LEAST_EFFORT // max(items, 100))
    return Settings(
        epochs=int(np.clip(round(effort / items), 1, most_epochs)),
        shape=Shape(units=64, reach=2),
        dimensions=32,
        batch_words=int(np.clip(min(items, effort // 5) // 100, 64, 512)),
        vector_dropout=0.3,
        unit_dropout=0.15,
    )


def _cautious(items: int, effort: int) -> Settings:
    """For multiword tokens, which are few, and not always split alike."""
    settings = _settings(items, min(effort, max(8 * items, _LEAST_EFFORT)))
    return replace(settings, vector_dropout=0.5, unit_dropout=0.3)


def _edge_scripts(tokens: Column) -> tuple[Array, Array]:
    """The script of each token's first letter and of its last, or "" for any other character."""
    names = [unicodedata.normalize("NFC", name) for name in tokens.names()]

    def script(character: str) -> str:
        return script_of(character) if unicodedata.category(character)[0] in "LM" else ""

    firsts, lasts = ([name[edge:][:1] for name in names] for edge in (0, -1))
    scripts = {letter: letter and script(letter) for letter in {*firsts, *lasts}}
    first, last = (objects(list(map(scripts.get, letters))) for letters in (firsts, lasts))
    return first[tokens.ids], last[tokens.ids]


def _unspaced_scripts(written: Written) -> list[str]:
    """Those in which tokens often touch, if together they are much of the corpus."""
    first, last = _edge_scripts(written.tokens)
    counts = Counter(last.tolist())
    touching = Counter(last[written.touching & (last == after(first))].tolist())
    scripts = [
        name for name in touching if name and touching[name] > _UNSPACED_PAIRS * counts[name]
    ]
    is_much = sum(map(counts.__getitem__, scripts)) > _UNSPACED_TEXT * len(last)
    return sorted(scripts) if is_much else []


def _with_whole_runs(written: Written, unspaced_scripts: list[str]) -> Written:
    """Tokens that part a run of letters, as *do* and *n't* can, become one multiword token."""
    first, last = (
        ~np.isin(edge, ["", *unspaced_scripts]) for edge in _edge_scripts(written.tokens)
    )
    is_joined = before(written.touching & last) & first
    if not is_joined.any():
        return written
    text, kept = written.prose(), np.flatnonzero(~is_joined)
    bounds = np.append(kept, len(is_joined))
    return written._replace(
        tokens=Column.of(text._replace(starts=text.starts[kept], ends=text.ends[bounds[1:] - 1])),
        touching=written.touching[bounds[1:] - 1],
        sentence_starts=bounds.searchsorted(written.sentence_starts),
        word_starts=written.word_starts[bounds],
    )


def _sample(written: Written, tokens: int, rng: np.random.Generator) -> Written:
    share = tokens / len(written.touching)
    return written.take(np.flatnonzero(rng.random(len(written.opens_paragraph)) < share))


def _varied(written: Written, rng: np.random.Generator) -> Written:
    """In paragraphs, and here and there with its punctuation set as running text has it."""
    sentences = len(written.opens_paragraph)
    opens = written.opens_paragraph | (rng.random(sentences) < 1 / _SENTENCES_IN_A_PARAGRAPH)
    marks = [name[:1] or " " for name in written.tokens.names()]
    closing, opening = (
        np.array([mark in some or unicodedata.category(mark) in some for mark in marks])
        for some in (_CLOSING, _OPENING)
    )
    tightened = (rng.random(sentences) < _TIGHTENED).repeat(np.diff(written.sentence_starts))
    ids = written.tokens.ids
    touching = written.touching | (tightened & (opening[ids] | after(closing[ids])))
    return written._replace(touching=touching, opens_paragraph=opens)

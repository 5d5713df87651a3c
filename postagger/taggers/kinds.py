"""The kinds of tagger. A new kind is a file with its trainer and its model, and a row here."""

from pkgutil import resolve_name
from typing import Any, NamedTuple


class Kind(NamedTuple):
    """Its code is named, not imported, so that a run loads only the kind that it uses."""

    summary: str  # completes "<name> ..." in --help
    options: tuple[str, ...]  # those of `postagger.train` that are its own
    trainer: str  # (corpus, fields, seed, progress, **options) -> ModelFile
    model: str  # (file, vocabulary, labels) -> decoding.model.Model

    def code(self, part: str) -> Any:
        return resolve_name(f"postagger.taggers.{getattr(self, part)}")


KINDS = {
    "simple": Kind(
        "is the baseline", ("prior",), "markov.model:train_simple", "markov.model:MarkovModel"
    ),
    "hmm": Kind(
        "trains in a blink",
        ("order", "lexicalise"),
        "markov.model:train_hmm",
        "markov.model:MarkovModel",
    ),
    "crf": Kind(
        "is the most accurate",
        ("epochs", "init", "dev"),
        "crf.training:train_crf",
        "crf.model:open_crf",
    ),
}
KIND_OF_OPTION = {option: name for name, kind in KINDS.items() for option in kind.options}

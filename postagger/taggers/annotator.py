"""From a text's labels to its columns: tags in each tagset, lemmas and features."""

from collections.abc import Iterable, Sequence

from postagger.basics.errors import InputError
from postagger.basics.modelfile import ModelFile
from postagger.decoding.decoder import Decoder
from postagger.kernels.arrays import Ids
from postagger.kernels.column import Column
from postagger.kernels.spans import Spans
from postagger.taggers.labels import Labels
from postagger.taggers.morphology.analyser import Analyser
from postagger.taggers.morphology.dictionary import MORPHOLOGY
from postagger.taggers.morphology.pinned import PinnedLemmas
from postagger.text.text import Text
from postagger.text.tokens import ANALYSES


class Annotator:
    def __init__(
        self, file: ModelFile, labels: Labels, tagset: str, analyser: Analyser | None
    ) -> None:
        self._version, self._analyser = file.version, analyser
        pins = file.fields.get("lexicon_lemmas")
        self._pinned_lemmas = PinnedLemmas(pins) if pins else None
        # The 12 universal tags stand where XPOS would.
        tagsets = {
            "tag": tagset,
            "upos": "upos",
            "xpos": tagset if tagset == "universal" else "xpos",
        }
        self._tags_of_labels = {
            column: Spans.of(labels.readings[name].names.tolist())
            for column, name in tagsets.items()
            if name in labels.readings
        }
        given = {*self._tags_of_labels, *(analyser.columns if analyser else ())}
        self.names = tuple(name for name in ANALYSES if name in given)

    def checked(self, columns: Iterable[str]) -> tuple[str, ...]:
        names = columns.replace(",", " ").split() if isinstance(columns, str) else list(columns)
        for name in names:
            if name.lower() not in self.names:
                choices = ", ".join(self.names)
                raise InputError(f"This model {self._lack_of(name)}. Choose from {choices}.")
        return tuple(dict.fromkeys(map(str.lower, names)))

    def columns(
        self, text: Text, labels: Ids, wanted: Sequence[str], decoder: Decoder
    ) -> dict[str, Column]:
        """`tag`, and the checked columns that are wanted."""
        tags = self._tags_of_labels
        found = {name: Column(tags[name], labels) for name in ("tag", *wanted) if name in tags}
        if self._analyser and not MORPHOLOGY.keys().isdisjoint(wanted):
            found |= self._analyser.analyse(text, labels, wanted, decoder)
        if self._pinned_lemmas and "lemma" in found:
            found["lemma"] = self._pinned_lemmas.over(found["lemma"], text.words, labels)
        return found

    def _lack_of(self, column: str) -> str:
        what = MORPHOLOGY.get(column.lower())
        if what is None:
            return f"gives no {column!r}"
        cause = "it is in format 1" if self._version == 1 else "it learnt none"
        return f"has no {what}: {cause}. For those, train a model on CoNLL-U that has them"

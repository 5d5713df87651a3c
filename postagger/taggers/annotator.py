"""From a text's labels to its columns: tags in each tagset, lemmas and features."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

from postagger.basics.errors import InputError
from postagger.basics.modelfile import ModelFile
from postagger.decoding.decoder import Decoded, Decoder
from postagger.kernels.arrays import Ids, row_runs
from postagger.kernels.column import Column
from postagger.kernels.spans import Spans
from postagger.taggers.labels import Labels
from postagger.taggers.morphology.analyser import Analyser
from postagger.taggers.morphology.dictionary import MORPHOLOGY
from postagger.taggers.morphology.pinned import PinnedLemmas
from postagger.text.text import Text
from postagger.text.tokens import ANALYSES

_WORDS_AT_ONCE = 48_000  # so that the words are still in the decoder's cache after their tagging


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

    def annotate(
        self, text: Text, wanted: Sequence[str], decoder: Decoder, tag_of_label: Ids | None
    ) -> Text:
        """With `tag` and the checked columns that are wanted; with `tag_of_label`, confidence."""
        found: dict[str, Column] = {}
        if self._analyser is None or MORPHOLOGY.keys().isdisjoint(wanted):
            labels, confidence = decoder.decode(text, tag_of_label)
        else:
            decoded: list[Decoded] = []

            def tagged(run: Text) -> tuple[Text, Ids]:
                decoded.append(decoder.decode(run, tag_of_label))
                return run, decoded[-1].labels

            found = self._analyser.analyse(map(tagged, _runs(text)), wanted, decoder)
            labels, confidence = Decoded.joined(decoded)
        if self._pinned_lemmas and "lemma" in found:
            found["lemma"] = self._pinned_lemmas.over(found["lemma"], text.words, labels)
        tags = self._tags_of_labels
        columns = {name: Column(tags[name], labels) for name in ("tag", *wanted) if name in tags}
        return text.with_columns(**columns, **found).replace(confidence=confidence)

    def _lack_of(self, column: str) -> str:
        what = MORPHOLOGY.get(column.lower())
        if what is None:
            return f"gives no {column!r}"
        cause = "it is in format 1" if self._version == 1 else "it learnt none"
        return f"has no {what}: {cause}. For those, train a model on CoNLL-U that has them"


def _runs(text: Text) -> Iterator[Text]:
    if text.word_count <= _WORDS_AT_ONCE:
        return iter([text])
    return starmap(text.sentences, row_runs(text.sentence_starts, _WORDS_AT_ONCE))

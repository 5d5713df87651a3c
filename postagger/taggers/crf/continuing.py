"""What a `crf` carries over from the model that it continues."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.decoding.decoder import Decoder, best_among
from postagger.decoding.pins import Lexicon
from postagger.kernels.arrays import Indices, row_runs
from postagger.kernels.column import Column
from postagger.kernels.keys import KeyIndex
from postagger.kernels.spans import Spans
from postagger.network.model import CrfModel
from postagger.network.network import Network
from postagger.taggers.coded import CodedCorpus
from postagger.taggers.labels import Labels
from postagger.taggers.morphology.analyser import Analyser
from postagger.taggers.morphology.dictionary import is_given
from postagger.taggers.morphology.part import PART
from postagger.taggers.vocabulary import Vocabulary


class EarlierModel:
    def __init__(self, file: ModelFile) -> None:
        self.file, self.labels = file, Labels.read(file)
        self.vocabulary = Vocabulary.read(file, len(self.labels.names))
        self._model = CrfModel(file, len(self.labels.names))
        self.analyser = Analyser(file, self.labels.classes) if PART in file.parts else None

    def relabelled(self, corpus: CodedCorpus, tagset: str) -> CodedCorpus:
        """The corpus in this model's labels, which are followed by any that it adds."""
        known = self.labels
        if known.choose(tagset) == known.tagset:
            names = known.names + sorted(set(corpus.tags) - set(known.names))
            labels = np.array([names.index(tag) for tag in corpus.tags], np.int32)
            return replace(corpus, tags=names, tag_ids=labels[corpus.tag_ids])
        # The corpus has only half of each pair: the model's best reading supplies the other half.
        pins, text, runs = known.pins(corpus.tags, tagset), corpus.batch(), []
        for first, last in row_runs(text.sentence_starts, 4096):
            tags = corpus.tag_ids[text.sentence_starts[first] : text.sentence_starts[last]]
            runs.append(best_among(self._model, text.sentences(first, last), pins.take(tags)))
        return replace(corpus, tags=known.names, tag_ids=np.concatenate(runs))

    def completed(self, corpus: CodedCorpus) -> CodedCorpus:
        """With this model's own lemmas and features where the corpus has none.

        Its choices rest on hidden units that training moves, so it must go on practising them.
        """
        if self.analyser is None:
            return corpus
        labels, analyses = len(self.labels.names), dict(corpus.analyses)
        decoder, is_old = Decoder(self._model, Lexicon({}, labels)), corpus.tag_ids < labels
        wanted = self.analyser.columns
        found = self.analyser.analyse([(corpus.batch(), corpus.tag_ids * is_old)], wanted, decoder)
        for name, own in found.items():
            given = corpus.column(name)
            shifted = own.ids + len(given.values.starts)
            ids = np.where(is_given(given) | ~is_old, given.ids, shifted)
            analyses[name] = Column(Spans.concatenate([given.values, own.values]), ids)
        return replace(corpus, analyses=analyses)

    def network(self, labels: int, attribute_keys: Indices) -> Network:
        """To train further, with these many labels and these attributes."""
        network = self._model.network().with_labels(labels)
        old_keys = self.analyser.stored.attribute_keys if self.analyser else attribute_keys[:0]
        padded = network.with_attributes(len(old_keys) + 1).weights.attributes  # for ABSENT
        attributes = padded[KeyIndex(old_keys).find(attribute_keys)]
        return network._replace(weights=network.weights._replace(attributes=attributes))

    def fields(self, new: Mapping[str, Any]) -> dict[str, Any]:
        """It keeps its tagset and lexicon, and the credit for what it learnt before."""
        old = self.file.fields
        fields = {**old, "language": new["language"]}
        for size in ("sentences", "words"):
            fields[size] = old[size] + new[size]
        further = new["source"] or f"{new['sentences']:,} further sentences"
        fields["source"] = "; then ".join(filter(None, [old["source"], further]))
        fields["credit"] = " ".join(filter(None, [old["credit"], new["credit"]]))
        return fields

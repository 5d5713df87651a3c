"""A CRF tagger from a corpus: from scratch or from a model, watched on a dev corpus."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.modelfile import ModelFile
from postagger.decoding.decoder import Decoder
from postagger.decoding.pins import Lexicon
from postagger.kernels.arrays import Array, Floats
from postagger.network.model import CrfModel, tempered
from postagger.network.trainer import Examples, Settings, fit
from postagger.taggers.coded import CodedCorpus
from postagger.taggers.crf.continuing import EarlierModel
from postagger.taggers.labels import Labels
from postagger.taggers.morphology.learning import Syllabus
from postagger.taggers.morphology.part import PART

_TEMPERATURES = np.geomspace(0.7, 2.0, 22)
_FEWEST_WORDS_TO_CALIBRATE = 1000
_log = logging.getLogger("postagger")


def train_crf(
    corpus: CodedCorpus,
    fields: dict[str, Any],
    *,
    seed: int,
    progress: bool,
    dev: CodedCorpus | None = None,
    init: ModelFile | None = None,
    epochs: int | None = None,
) -> ModelFile:
    tagset, tags = fields["tagset"], corpus.tags
    settings = Settings.for_corpus(len(corpus.word_ids), continuing=init is not None)
    if epochs is not None:
        if epochs < 1:
            raise InputError(f"Train for 1 epoch or more, not {epochs}.")
        settings = replace(settings, epochs=epochs)
    if init is None:
        start, vocabulary, parts = None, corpus.emissions, {}
        if corpus.has_features:
            settings = settings.beside_choices(len(corpus.word_ids))
        syllabus = Syllabus(corpus.dictionary()[0]) if corpus.analyses else None
    else:
        earlier = EarlierModel(init)
        tags = earlier.labels.readings[earlier.labels.choose(tagset)].tags + tags
        corpus = earlier.relabelled(corpus, tagset)
        syllabus = Syllabus(corpus.dictionary()[0]) if corpus.analyses else None
        if earlier.analyser is not None:
            syllabus = Syllabus.adapted(earlier.analyser.stored, corpus.dictionary()[0])
        attribute_keys = syllabus.attribute_keys if syllabus else np.empty(0, np.int64)
        start = earlier.network(len(corpus.tags), attribute_keys)
        settings, corpus = replace(settings, shape=start.shape), earlier.completed(corpus)
        vocabulary, parts = earlier.vocabulary + corpus.emissions, dict(init.parts)
        fields = earlier.fields(fields) | {"labels": corpus.tags}
    if dev is not None and tagset == "xpos":  # which any tags may be
        _check_dev(dev, tags)

    shares = np.ones((len(corpus.word_ids), 1), np.float32)
    examples = Examples(corpus.word_ids, corpus.sentence_starts, corpus.tag_ids[:, None], shares)
    if syllabus is not None:
        examples = examples._replace(answers=syllabus.answers(*corpus.dictionary()))
        parts[PART] = syllabus.for_network()
    snapshots = fit(
        corpus.emissions.spellings,
        lambda rng: examples,
        len(corpus.tags),
        settings,
        choices=syllabus.choices() if syllabus else None,
        start=start,
        seed=seed,
        progress=progress,
    )
    options = settings.shape._asdict() | {"epochs": settings.epochs, "seed": seed}
    blank = ModelFile("crf", fields | {"options": options}, vocabulary.arrays(), parts=parts)
    return best_epoch(blank, snapshots, dev, tagset)


def best_epoch(
    blank: ModelFile,
    snapshots: Iterable[Callable[[], dict[str, Array]]],
    dev: CodedCorpus | None,
    tagset: str,
) -> ModelFile:
    """Complete a model file with the last epoch, or with the best on `dev`, calibrated there."""

    def file_with(arrays: Mapping[str, Array]) -> ModelFile:
        return replace(blank, arrays={**blank.arrays, **arrays})

    if dev is None:
        *_, last = snapshots
        return file_with(last())

    best, best_accuracy = {}, -1.0
    for epoch, snapshot in enumerate(snapshots, 1):
        arrays = snapshot()
        accuracy = float(_judge(file_with(arrays), dev, tagset, False)[0].mean())
        _log.info("Epoch %d: %.2f%% of the dev words right", epoch, 100 * accuracy)
        if accuracy >= best_accuracy:
            best, best_accuracy = arrays, accuracy
    if len(dev.word_ids) < _FEWEST_WORDS_TO_CALIBRATE:
        return file_with(best)

    def surprise(temperature: float) -> float:
        right, confidence = _judge(file_with(tempered(best, temperature)), dev, tagset, True)
        assert confidence is not None
        return float(-np.log(np.where(right, confidence, 1 - confidence) + 1e-4).mean())

    return file_with(tempered(best, min(_TEMPERATURES, key=surprise)))


def _check_dev(dev: CodedCorpus, tags: list[str]) -> None:
    known = np.isin(np.char.upper(dev.tags), np.char.upper(tags))
    if known[dev.tag_ids].mean() < 0.5:
        raise InputError(
            f"Most words of the dev corpus have tags ({' '.join(np.array(dev.tags)[~known][:8])}) "
            f"that the training corpus lacks ({' '.join(tags[:8])}). Give both in one tagset."
        )


def _judge(
    file: ModelFile, dev: CodedCorpus, tagset: str, with_confidence: bool
) -> tuple[Array, Floats | None]:
    """Whether each word's tag is right, and the model's confidence in it."""
    known = Labels.read(file)
    reading, count = known.readings[known.choose(tagset)], len(known.names)
    decoder = Decoder(CrfModel(file, count), Lexicon(file.fields.get("lexicon", {}), count))
    tag_of_label = reading.tag_of_label if with_confidence else None
    labels, confidence = decoder.decode(dev.batch(), tag_of_label)
    found, gold = (np.char.upper(tags) for tags in (reading.names.tolist(), dev.tags))
    return (found[:, None] == gold)[labels, dev.tag_ids], confidence

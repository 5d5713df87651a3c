"""A CRF tagger from a corpus: from scratch or from a model, watched on a dev corpus."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.modelfile import ModelFile
from postagger.decoding.decoder import best_among
from postagger.decoding.model import Model
from postagger.kernels.arrays import Array, Floats, Ids, row_runs
from postagger.network.model import CrfModel, tempered
from postagger.network.trainer import Examples, Settings, fit
from postagger.taggers.counts import Counts
from postagger.taggers.labels import Labels
from postagger.taggers.tagger import Tagger

_TEMPERATURES = np.geomspace(0.7, 2.0, 22)
_FEWEST_WORDS_TO_CALIBRATE = 1000
_log = logging.getLogger("postagger")


def train_crf(
    counts: Counts,
    fields: dict[str, Any],
    *,
    dev: Counts | None,
    init: Tagger | None,
    epochs: int | None,
    seed: int,
    progress: bool,
) -> Tagger:
    tagset, labels, start = fields["tagset"], counts.tag_ids, None
    settings = Settings.for_corpus(len(labels), continuing=init is not None)
    if epochs is not None:
        if epochs < 1:
            raise InputError(f"Train for 1 epoch or more, not {epochs}.")
        settings = replace(settings, epochs=epochs)
    vocabulary = counts.emissions
    if init is not None:
        known_labels, known_words, model = init.parts()
        names, labels = _as_labels_of(known_labels, model, counts, tagset)
        start = cast(CrfModel, model).network().with_labels(len(names))
        settings = replace(settings, shape=start.shape)
        vocabulary = known_words + replace(counts, tags=names, tag_ids=labels).emissions
        fields = _continued_fields(init.file.fields, fields) | {"labels": names}

    if dev is not None and tagset == "xpos":  # which any tags may be
        _check_dev(dev, init.with_tagset(tagset).tags + counts.tags if init else counts.tags)

    shares = np.ones((len(labels), 1), np.float32)
    examples = Examples(counts.word_ids, counts.sentence_starts, labels[:, None], shares)
    snapshots = fit(
        counts.emissions.spellings,
        lambda rng: examples,
        len(fields["labels"]),
        settings,
        start=start,
        seed=seed,
        progress=progress,
    )
    options = settings.shape._asdict() | {"epochs": settings.epochs, "seed": seed}
    blank = ModelFile("crf", fields | {"options": options}, vocabulary.arrays())
    return best_tagger(blank, snapshots, dev, tagset)


def best_tagger(
    blank: ModelFile,
    snapshots: Iterable[Callable[[], dict[str, Array]]],
    dev: Counts | None,
    tagset: str,
) -> Tagger:
    """Complete a model file with the last epoch, or with the best on `dev`, calibrated there."""

    def tagger_with(arrays: Mapping[str, Array]) -> Tagger:
        return Tagger(replace(blank, arrays={**blank.arrays, **arrays}))

    if dev is None:
        *_, last = snapshots
        return tagger_with(last())

    best, best_accuracy = {}, -1.0
    for epoch, snapshot in enumerate(snapshots, 1):
        arrays = snapshot()
        accuracy = float(_judge(tagger_with(arrays), dev, tagset, False)[0].mean())
        _log.info("Epoch %d: %.2f%% of the dev words right", epoch, 100 * accuracy)
        if accuracy >= best_accuracy:
            best, best_accuracy = arrays, accuracy
    if len(dev.word_ids) < _FEWEST_WORDS_TO_CALIBRATE:
        return tagger_with(best)

    def surprise(temperature: float) -> float:
        right, confidence = _judge(tagger_with(tempered(best, temperature)), dev, tagset, True)
        assert confidence is not None
        return float(-np.log(np.where(right, confidence, 1 - confidence) + 1e-4).mean())

    return tagger_with(tempered(best, min(_TEMPERATURES, key=surprise)))


def _check_dev(dev: Counts, tags: list[str]) -> None:
    known = np.isin(np.char.upper(dev.tags), np.char.upper(tags))
    if known[dev.tag_ids].mean() < 0.5:
        raise InputError(
            f"Most words of the dev corpus have tags ({' '.join(np.array(dev.tags)[~known][:8])}) "
            f"that the training corpus lacks ({' '.join(tags[:8])}). Give both in one tagset."
        )


def _judge(
    tagger: Tagger, dev: Counts, tagset: str, with_confidence: bool
) -> tuple[Array, Floats | None]:
    """Whether each word's tag is right, and the tagger's confidence in it."""
    tagger = tagger.with_tagset(tagset)
    labels, confidence = tagger.decode(dev.batch(), with_confidence)
    found, gold = (np.char.upper(tags) for tags in (tagger.label_tags(), dev.tags))
    return (found[:, None] == gold)[labels, dev.tag_ids], confidence


def _as_labels_of(
    known: Labels, model: Model, counts: Counts, tagset: str
) -> tuple[list[str], Ids]:
    """The model's labels, with any that the corpus adds, and each of the corpus's words' label."""
    if known.choose(tagset) == known.tagset:
        names = known.names + sorted(set(counts.tags) - set(known.names))
        return names, np.array([names.index(tag) for tag in counts.tags], np.int32)[counts.tag_ids]
    # The corpus has only half of each pair: the model's best reading supplies the other half.
    pins = known.pins(counts.tags, tagset)
    batch, labels = counts.batch(), []
    for first, last in row_runs(batch.sentence_starts, 4096):
        tags = counts.tag_ids[batch.sentence_starts[first] : batch.sentence_starts[last]]
        labels.append(best_among(model, batch.sentences(first, last), pins.take(tags)))
    return known.names, np.concatenate(labels)


def _continued_fields(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """A continued model keeps its tagset and lexicon, and the credit for what it learnt before."""
    fields = {**old, "language": new["language"]}
    for size in ("sentences", "words"):
        fields[size] = old[size] + new[size]
    further = new["source"] or f"{new['sentences']:,} further sentences"
    fields["source"] = "; then ".join(filter(None, [old["source"], further]))
    fields["credit"] = " ".join(filter(None, [old["credit"], new["credit"]]))
    return fields

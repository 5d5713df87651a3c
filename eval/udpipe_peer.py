"""UDPipe 1's tokenizer and tagger, trained once on each treebank and kept under build/udpipe."""

import json
import os
import time
from pathlib import Path

from common import ROOT, treebank
from ufal import udpipe

FOLDER = Path(os.environ.get("POSTAGGER_UDPIPE", ROOT / "build" / "udpipe"))


def sentences_of(conllu: str) -> udpipe.Sentences:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(conllu)
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    return sentences


def trained(name: str, part: str, epochs: int | None) -> tuple[udpipe.Model, float]:
    """A model with only that part, and the CPU seconds that it took."""
    path = FOLDER / f"{name}-{part}{epochs or ''}.udpipe"
    record = path.with_suffix(".json")
    if not record.exists():
        options = {
            "tokenizer": "none",
            "tagger": "none",
            part: f"epochs={epochs}" if epochs else "",
        }
        corpus, error = treebank(name, "train").read_text("utf-8"), udpipe.ProcessingError()
        began = time.process_time()
        model = udpipe.Trainer.train(
            "morphodita_parsito",
            sentences_of(corpus),
            udpipe.Sentences(),
            options["tokenizer"],
            options["tagger"],
            "none",
            error,
        )
        spent = time.process_time() - began
        if error.occurred():
            raise RuntimeError(error.message)
        FOLDER.mkdir(parents=True, exist_ok=True)
        path.write_bytes(model)
        record.write_text(json.dumps({"cpu_seconds": spent}))
    return udpipe.Model.load(str(path)), json.loads(record.read_text())["cpu_seconds"]


class Peer:
    """Gives CoNLL-U with tags, lemmas and features."""

    def __init__(self, name: str, tokenizer_epochs: int | None) -> None:
        self._tagger, first = trained(name, "tagger", None)
        self._tokenizer, second = trained(name, "tokenizer", tokenizer_epochs)
        self.training_seconds = first + second

    def from_text(self, text: str) -> str:
        return self._tagged(self._tokenizer.newTokenizer(udpipe.Model.DEFAULT), text)

    def from_words(self, conllu: str) -> str:
        return self._tagged(udpipe.InputFormat.newConlluInputFormat(), conllu)

    def _tagged(self, reader: udpipe.InputFormat, text: str) -> str:
        writer, written = udpipe.OutputFormat.newConlluOutputFormat(), []
        reader.setText(text)
        while reader.nextSentence(sentence := udpipe.Sentence()):
            self._tagger.tag(sentence, udpipe.Model.DEFAULT)
            written.append(writer.writeSentence(sentence))
        return "".join(written)

"""Writing tagged sentences so that the readers give the same words and tags back."""

from postagger.basics.files import PathLike, check_output
from postagger.corpus.batches import Sentences, tagged_batches
from postagger.corpus.reader import Corpus
from postagger.formats.output import open_writer
from postagger.formats.registry import FORMATS, output_format
from postagger.kernels.column import Column
from postagger.text.position import Position
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text


def write_corpus(sentences: Sentences, path: PathLike, format: str | None = None) -> None:
    """Write a corpus, a `Text` or any `(words, tags)`, to a file or to standard output for "-".

    The format is by default the one that the name ends in, and otherwise slash. The file is
    written whole or not at all.
    """
    chosen = output_format(format, path) or FORMATS["slash"]
    files, tagset = (
        (sentences.files, sentences.tagset) if isinstance(sentences, Corpus) else ([], None)
    )
    position, file = Position(), None
    with open_writer(check_output(path, *files), chosen) as writer:
        for text in tagged_batches(sentences):
            if text.origin.file != file:
                position, file = position.in_next_file(), text.origin.file
            text, position = position.place(_in_tagset(text, tagset), file, writer.measures_words)
            writer.put(writer.render(text))


def _in_tagset(text: Text, tagset: str | None) -> Text:
    """A corpus that was read in one tagset is written without its other column of tags."""
    if tagset in (None, "both") or not {"upos", "xpos"} <= set(text.columns):
        return text
    own, other = ("upos", "xpos") if tagset == "upos" else ("xpos", "upos")
    blank = Column.filled(UNTAGGED, text.word_count)
    return text.with_columns(**{own: text.columns["tag"], other: blank})

"""Writing tagged sentences so that the readers give the same words and tags back."""

import codecs
import gzip
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike, atomic_write, check_output
from postagger.basics.terminal import styled
from postagger.corpus.batches import Sentences, tagged_batches
from postagger.corpus.reader import Corpus
from postagger.formats import columns, conllu, jsonl, pairs, slash
from postagger.formats.recognise import CONFIDENCE, check_format
from postagger.formats.render import Tagged, check_writable, escaped
from postagger.formats.source import STANDARD_STREAM, is_gzip
from postagger.kernels.arrays import Bytes
from postagger.kernels.spans import Spans, from_utf8
from postagger.text import tagsets

Write = Callable[[bytes], object]

_RENDERERS = {
    "pairs": pairs.render,
    "slash": slash.render,
    "columns": columns.render,
    "conllu": conllu.render,
    "jsonl": jsonl.render,
}
# What a format's words and tags cannot hold, besides tabs and line ends.
_FORBIDDEN = {"pairs": (" ", " "), "slash": (" ", " /"), "columns": ("", ""), "conllu": ("", "")}
_SUFFIXES = {".tsv": "columns", **{f".{name}": name for name in _RENDERERS}}
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf]")
_GZIP_LEVEL = 3  # three times as fast as the usual 6, for a file a fifth larger
# So that a text cannot drive the terminal that shows it.
_CONTROL_PICTURES = {chr(code): chr(0x2400 + code) for code in range(1, 32)}
_COLOURS = {"NOUN": 34, "PRON": 94, "VERB": 31, "ADJ": 32, "ADV": 35, "NUM": 36, "DET": 33}
_COLOURS |= {"ADP": 96, "CONJ": 95, "PRT": 91, ".": 2, "X": 2}


def format_of(path: PathLike) -> str | None:
    """The format that a file's name asks for."""
    return _SUFFIXES.get(Path(str(path).lower().removesuffix(".gz")).suffix)


def render(tagged: Tagged, format: str, *, coloured: bool = False) -> bytes:
    """The sentences as UTF-8 text, or a refusal if the format cannot hold them."""
    if format != "jsonl":
        _check(tagged, format)
    if coloured and format in ("pairs", "slash", "columns"):
        batch = tagged.batch.replace(words=escaped(tagged.batch.words, _CONTROL_PICTURES))
        tagged = tagged._replace(batch=batch, tags=list(map(_painted, tagged.tags)))
    written = _encoded(_RENDERERS[format](tagged), format)
    if tagged.first_sentence == 1 and written.startswith(codecs.BOM_UTF8):
        return codecs.BOM_UTF8 + written  # readers drop the file's own mark, and keep the word's
    return written


def _check(tagged: Tagged, format: str) -> None:
    in_words, in_tags = _FORBIDDEN[format]
    check_writable(tagged.batch.words, "word", format, in_words)
    used = np.flatnonzero(np.bincount(tagged.labels)).tolist()
    tags = [tagged.tags[label] for label in used]
    check_writable(Spans.of(tags), "tag", format, in_tags)
    if " " in in_tags and (tag := next(filter(CONFIDENCE.search, map("w/".__add__, tags)), None)):
        raise InputError(
            f"In the {format} format, the tag {tag[2:]!r} would be read as a confidence. "
            "Use --to conllu, columns or jsonl."
        )


def _encoded(data: Bytes, format: str) -> bytes:
    written = data.tobytes()
    if b"\xed" not in written or not _SURROGATE.search(written):
        return written
    if format != "jsonl":
        raise InputError(f"The {format} format cannot hold a lone surrogate. Use --to jsonl.")
    return from_utf8(data).encode(errors="backslashreplace")  # which is JSON's escape too


def _painted(tag: str) -> str:
    name = tagsets.split_pair(tag)[0].upper()
    family = tagsets.UPOS_TO_UNIVERSAL.get(name) or tagsets.PENN_TO_UNIVERSAL.get(name, name)
    return styled(tag, _COLOURS.get(family) or 31 + ord(name[0]) % 6)


@contextmanager
def open_output(path: PathLike) -> Iterator[Write]:
    """A way to write to standard output for "-", or else atomically, and compressed for .gz."""
    with atomic_write(path) as file:
        if not is_gzip(str(path)):
            yield partial(_write_through, file) if file.seekable() else file.write
            return
        with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as compressed:
            yield compressed.write


def _write_through(file: BinaryIO, data: bytes) -> None:
    """Linux then starts to store the data, so the final flush does not wait for all of it."""
    file.write(data)
    if sys.platform == "linux":
        os.posix_fadvise(file.fileno(), file.tell() - len(data), len(data), os.POSIX_FADV_DONTNEED)


def write_corpus(
    sentences: Sentences,
    path: PathLike,
    format: str | None = None,
) -> None:
    """Write `(words, tags)` to a file, whole or not at all, or to standard output for "-".

    The format is by default the one that the name ends in, and otherwise slash.
    """
    format = format or format_of(path) or "slash"
    check_format(format)
    if path != STANDARD_STREAM:
        check_output(path, *(sentences.files if isinstance(sentences, Corpus) else ()))
    tagset, number = None, 1
    with open_output(path) as write:
        for batch, labels, tags in tagged_batches(sentences):
            if tagset is None and tags:  # settled once, so that tags never change column
                tagset = tagsets.recognise(tags)
            tagged = Tagged(batch, labels, tags, *_columns(tags, tagset), first_sentence=number)
            write(render(tagged, format))
            number += int(np.count_nonzero(np.diff(batch.sentence_starts)))


def _columns(tags: list[str], tagset: str | None) -> tuple[list[str] | None, list[str] | None]:
    if tagset == "both":
        halves = [tagsets.split_pair(tag) for tag in tags]
        return [upos for upos, _ in halves], [xpos or tagsets.UNTAGGED for _, xpos in halves]
    return (tags, None) if tagset == "upos" else (None, tags)

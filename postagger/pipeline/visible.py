"""The text that the offsets of a web page's words refer to."""

import os

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.formats.registry import recognise
from postagger.formats.source import Reading, Source
from postagger.kernels.spans import from_utf8


def visible_text(path: PathLike, source_format: str | None = None, encoding: str = "utf-8") -> str:
    """What is tagged of an HTML, XML, Markdown, subtitle or plain text file."""
    reading = Reading(source_format, encoding, cut_prose=lambda data, mode: len(data))
    source = Source(os.fspath(path), reading)
    format, parts = recognise(source), []
    for parse in format.pieces(source):
        text = parse()
        if text.places is None or text.documents.are_rows:
            raise InputError(f"{source.name}: this is read as {format.name}, which is no one text.")
        parts.append(from_utf8(text.places.data))
    return "".join(parts)

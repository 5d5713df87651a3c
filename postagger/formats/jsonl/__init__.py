"""A JSON object on each line: a sentence with its `words` and `tags`, or else a row of a table."""

from postagger.formats.format import Format
from postagger.formats.jsonl.reading import read, recognise
from postagger.formats.jsonl.writing import JsonLinesWriter

JSONL = Format(
    "jsonl",
    (".jsonl", ".ndjson"),
    recognise,
    read,
    JsonLinesWriter,
    is_corpus=True,
    has_columns=True,
    has_fields=True,
)

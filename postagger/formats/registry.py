"""The table of formats, and how a file's is told."""

from collections.abc import Iterable

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.formats import columns, conllu, jsonl, pairs, prose, slash, vertical
from postagger.formats.format import Evidence, Format
from postagger.formats.markup import html, markdown, subtitles, xml
from postagger.formats.paths import suffix_of
from postagger.formats.source import Source
from postagger.formats.tables import excel, json_rows, parquet, separated

# The first format with the best evidence is taken. Those that need no decoded text come first,
# and corpora come before the tables that they may look like.
FORMATS = {
    format.name: format
    for format in (
        parquet.PARQUET,
        excel.EXCEL,
        vertical.VERTICAL,
        markdown.MARKDOWN,
        html.HTML,
        xml.XML,
        subtitles.SRT,
        subtitles.WEBVTT,
        conllu.CONLLU,
        conllu.CONLLU_PLUS,
        jsonl.JSONL,
        columns.COLUMNS,
        slash.SLASH,
        slash.UNDERSCORE,
        columns.WORDS,
        pairs.PAIRS,
        json_rows.JSON,
        separated.TSV,
        separated.CSV,
        prose.TEXT,
        prose.LINES,
        prose.TOKENS,
    )
}
SUFFIXES = {suffix: format for format in FORMATS.values() for suffix in format.suffixes}
# Other programs would misread our text under these names.
_FOREIGN_SUFFIXES = {".xls", ".xlsm", ".xlsb", ".ods", ".doc", ".docx", ".odt", ".rtf", ".pdf"}
_FOREIGN_SUFFIXES |= {".zip", ".bz2", ".xz", ".zst", ".tar", ".feather", ".arrow", ".yaml", ".yml"}
_FOREIGN_SUFFIXES |= {".db", ".sqlite", ".pkl", ".pickle", ".npy", ".spacy", ".png", ".svg"}


def format_named(name: str, choices: Iterable[Format]) -> Format:
    names = [format.name for format in choices]
    if name not in names:
        raise InputError(f"There is no format {name!r} here. Choose from {', '.join(names)}.")
    return FORMATS[name]


def input_format(name: str, *, needs_tags: bool = False) -> Format:
    """A format that holds the token table holds a corpus too."""
    readable = (x for x in FORMATS.values() if x.is_corpus or x.has_columns or not needs_tags)
    return format_named(name, readable)


def output_format(name: str | None, path: PathLike) -> Format | None:
    """The format that is named, or else the one that the path ends in. None if neither says."""
    writable = [format for format in FORMATS.values() if format.writer]
    if name is not None:
        return format_named(name, writable)
    if not is_telling(path):
        return None
    format = SUFFIXES.get(suffix_of(path))
    if format is None or format.writer is None:
        suffixes = ", ".join(each.suffixes[0] for each in writable if each.suffixes)
        raise InputError(
            f"{path}: {suffix_of(path)} files cannot be written. End the name in .txt, {suffixes}; "
            "or name a format with --to."
        )
    return format


def is_telling(path: PathLike) -> bool:
    """Whether a name promises some format, as .txt does not."""
    return suffix_of(path) in SUFFIXES or suffix_of(path) in _FOREIGN_SUFFIXES


def recognise(source: Source) -> Format:
    """The format that the user named, or else the one that the file is in."""
    reading = source.reading
    if reading.format is not None:
        return input_format(reading.format, needs_tags=reading.needs_tags)
    if not reading.needs_tags:
        return _evident(source, FORMATS.values()) or prose.TEXT
    if binary := _evident(source, (format for format in FORMATS.values() if format.is_binary)):
        return binary
    best, evidence = prose.TEXT, Evidence.NONE
    for format in FORMATS.values():
        if format.is_corpus and format.recognise and evidence < Evidence.EVIDENT:
            best, evidence = max(
                (best, evidence), (format, format.recognise(source)), key=lambda x: x[1]
            )
    others = (format for format in FORMATS.values() if not format.is_corpus)
    if evidence < Evidence.LIKELY and source.filled_lines and (other := _evident(source, others)):
        raise InputError(
            f"{source.name}: this looks like {other.name} with no tags, but a tagged corpus is "
            "needed. If it is one, name its format with --from. To tag it, use `postagger tag`."
        )
    return best


def _evident(source: Source, formats: Iterable[Format]) -> Format | None:
    found = (x for x in formats if x.recognise and x.recognise(source) == Evidence.EVIDENT)
    return next(found, None)

"""SRT and WebVTT. A sentence runs on from cue to cue, until someone else speaks."""

import html
import re
from collections.abc import Iterator
from functools import partial

lazy import webvtt
lazy from webvtt import Caption

from postagger.basics.errors import InputError
from postagger.formats.format import Evidence, Format, Parse
from postagger.formats.markup.visible import (
    BLOCK,
    LINE,
    Element,
    VisibleText,
    opening_of,
    read_whole,
    unescaped,
)
from postagger.formats.source import Source

_OPENINGS = {
    "srt": re.compile(r"[0-9]+[ \t]*[\r\n]+[0-9]+:[0-9]+:[0-9]+[,.][0-9]+ *-->"),
    "vtt": re.compile(r"WEBVTT(?!\S)"),
}
_TAG = re.compile(r"<rt>[^<]*|<[^<>]*>")  # `rt` is a reading, printed above its word
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_WORD_TIME = re.compile(r"<[0-9:.]+>")
_NEW_SPEAKER = re.compile(r"\s*(?:[-–—](?![-–—0-9])|>>)")
_NOT_SPOKEN = ("NOTE", "STYLE", "REGION")


def _recognise(kind: str, source: Source) -> Evidence:
    found = (each for each, opening in _OPENINGS.items() if opening.match(opening_of(source)))
    return Evidence.EVIDENT if next(found, source.suffix[1:]) == kind else Evidence.NONE


def _read(kind: str, source: Source) -> Iterator[Parse]:
    return read_whole(source, partial(_spoken, kind, source.name))


def _spoken(kind: str, file: str, content: str) -> Iterator[Parse]:
    visible, voice, said = VisibleText(), None, ""
    # Automatic captions time each word, and repeat the last line as it scrolls up.
    scrolls = bool(_WORD_TIME.search(content))
    for caption in _captions(kind, file, content):
        cue = Element("cue", {"start": caption.start, "end": caption.end})
        cue.is_inline = True
        visible.mark(cue)
        for number, line in enumerate(filter(str.strip, caption.lines)):
            text = html.unescape(_TAG.sub("", line))
            text = unescaped(text) if kind == "srt" else text  # the parser escapes every & in SRT
            if scrolls and not number and text.strip() == said and not _WORD_TIME.search(line):
                continue
            speaker = found[1] if (found := _VOICE.search(line)) else voice
            visible.widen(BLOCK if speaker != voice or _NEW_SPEAKER.match(text) else LINE)
            visible.write(text)
            voice, said = speaker, text.strip()
        visible.mark(cue)
    yield visible.cut(is_last=True)


def _captions(kind: str, file: str, content: str) -> list[Caption]:
    if not (body := content.lstrip()):
        return []
    skipped = content.count("\n", 0, len(content) - len(body))
    try:
        parsed = webvtt.from_string(body.replace("\r\r\n", "\n"), format=kind)
    except webvtt.errors.WebVTTError:
        wanted = "WEBVTT" if kind == "vtt" else "a cue's number and its times"
        raise InputError(
            f"{file}:{skipped + 1}: this does not start with {wanted}. "
            "Mend it, or name another format with --from."
        ) from None
    for issue in parsed.parse_issues:
        if "-->" not in issue.lines[-1] and not issue.lines[0].startswith(_NOT_SPOKEN):
            raise InputError(
                f"{file}:{skipped + issue.line}: {issue.lines[-1][:40]!r} is in no cue. Put a line "
                f"such as 00:01:02{'.' if kind == 'vtt' else ','}500 --> ... above it, or mend it."
            )
    return parsed.captions


SRT, WEBVTT = (
    Format(kind, (f".{kind}",), partial(_recognise, kind), partial(_read, kind))
    for kind in _OPENINGS
)

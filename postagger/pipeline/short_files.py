"""Short files of prose are tagged in one pass, since each pass has a fixed cost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from typing import NamedTuple

from postagger.basics.errors import InputError
from postagger.formats import pieces
from postagger.formats.format import Parse
from postagger.kernels.arrays import row_runs, starts_of
from postagger.pipeline.plan import text_size
from postagger.pipeline.steps import Input, Pipeline
from postagger.text.sharing import apart, together
from postagger.text.text import Text

_FILE_COST = 2048  # in bytes of text, so that a group of empty files has a bound too


def groups(paths: Sequence[str], short: int) -> Iterator[tuple[slice, bool]]:
    """Runs of these files, and whether they are under `short` bytes. A longer file is alone."""
    most = 2 * pieces.READ_SIZE + 2 * _FILE_COST
    sizes = [size + _FILE_COST if size < short else most + 1 for size in map(text_size, paths)]
    for first, last in row_runs(starts_of(sizes), most):
        yield slice(first, last), sizes[first] <= most


class ReadInput(NamedTuple):
    opened: Input
    prose: Text | None  # if that is all there is, as one document


def read_now(opened: Input) -> ReadInput:
    """So that its file is closed. A fault waits for its turn."""
    texts, fault = list[Text](), None
    try:
        for parse in opened.pieces:
            texts.append(parse())
    except InputError as error:
        fault = error
    is_plain = len(texts) == 1 and not (fault or texts[0].is_split or texts[0].documents.are_rows)
    return ReadInput(opened._replace(pieces=_again(texts, fault)), texts[0] if is_plain else None)


def tag_together(pipeline: Pipeline, inputs: Sequence[ReadInput]) -> list[Input]:
    """The same inputs, of which those that are plain prose are tagged."""
    read = [opened for opened, _ in inputs]
    alike = defaultdict[str, dict[int, Text]](dict)
    for place, (opened, prose) in enumerate(inputs):
        if prose is not None:
            alike[opened.format.mode][place] = prose
    for some in alike.values():
        texts = list(some.values())
        with suppress(InputError):  # tagging them apart will show whose it is
            tagged = pipeline.tag(read[min(some)], partial(together, texts), nullcontext())
            for place, text in zip(some, apart(tagged, texts), strict=True):
                read[place] = read[place]._replace(pieces=_again([text], None), is_tagged=True)
    return read


def _again(texts: list[Text], fault: InputError | None) -> Iterator[Parse]:
    yield from (text.replace for text in texts)
    if fault is not None:
        raise fault

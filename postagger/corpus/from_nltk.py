"""NLTK's tagged corpora, such as `nltk:treebank`, and the parts of Brown, as files of ours."""

import atexit
import io
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

lazy import nltk
lazy import nltk.corpus
lazy from nltk.tag import map_tag

from postagger.basics.errors import InputError, PostaggerError
from postagger.text.tagsets import UNTAGGED

PREFIX = "nltk:"
TRACE = "-NONE-"  # the Penn Treebank's tag for an element of the tree that is no word
# Sentences of NLTK's copy. The test part is that of Indiana University's B551, which lacks one.
_BROWN_PARTS = {"train": range(44204), "dev": range(44204, 45394), "test": range(45394, 47395)}
_BROWN_LEFT_OUT = 45454


class _NotInstalledError(InputError):
    """NLTK lacks the data."""


def fetched(name: str, mirror: str | None) -> Path:
    """`exported`, after NLTK has downloaded whatever it lacks."""
    with suppress(_NotInstalledError):
        return exported(name)
    if mirror:
        raise InputError(f"{name} comes through NLTK, which has no use for --mirror. Leave it out.")
    for package in _packages(name):
        if not nltk.download(package, quiet=True, print_error_to=io.StringIO()):
            raise InputError(
                f"{name}: NLTK could not download {package}. Try again, or unpack NLTK's data for "
                f"{' and '.join(_packages(name))} under $NLTK_DATA."
            )
    return exported(name)


@cache
def exported(name: str) -> Path:
    """A file that lasts as long as this process."""
    folder = Path(tempfile.mkdtemp(prefix="postagger-"))
    atexit.register(_remove, folder, os.getpid())
    corpus, _, part = name.removeprefix(PREFIX).partition(":")
    try:
        if name.startswith(PREFIX):
            path, lines = folder / f"{corpus}.jsonl", _json_lines(corpus, part)
        else:
            path, lines = folder / f"bc.{part}", _brown_lines(part)
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines)
    except LookupError:
        raise _NotInstalledError(
            f"{name}: not on this machine. Run `postagger corpus get {name}`, or unpack NLTK's "
            f"data for {' and '.join(_packages(name))} under a folder named by NLTK_DATA."
        ) from None
    except PostaggerError:
        raise
    except (OSError, ValueError, NotImplementedError) as error:
        raise InputError(f"{name}: NLTK cannot read this: {' '.join(str(error).split())}") from None
    return path


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave it to its parent
        shutil.rmtree(folder, ignore_errors=True)


def _packages(name: str) -> list[str]:
    """A reader's loader is named for its folder, which is in the package: `treebank/tagged`."""
    if not name.startswith(PREFIX):
        return ["brown", "universal_tagset"]
    return [getattr(nltk.corpus, name.split(":")[1]).__name__.partition("/")[0]]


def _reader(corpus: str) -> Any:
    reader = getattr(nltk.corpus, corpus, None)
    is_corpus = isinstance(reader, nltk.corpus.LazyCorpusLoader | nltk.corpus.CorpusReader)
    if not (is_corpus and hasattr(reader, "tagged_sents")):
        raise InputError(
            f"{PREFIX}{corpus}: NLTK has no tagged corpus of this name. Try treebank or conll2000."
        )
    return reader


def _json_lines(corpus: str, part: str) -> Iterator[str]:
    for sentence in _reader(corpus).tagged_sents(*filter(None, [part])):
        if kept := [(word, tag or UNTAGGED) for word, tag in sentence if word and tag != TRACE]:
            words, tags = zip(*kept, strict=True)
            yield json.dumps({"words": words, "tags": tags})


def _brown_lines(part: str) -> Iterator[str]:
    # Each tag is mapped once: NLTK's own tagset="universal" maps it again for every word.
    universal = cache(lambda tag: map_tag("brown", "universal", tag))
    wanted = _BROWN_PARTS[part]
    sentences = enumerate(_reader("brown").tagged_sents())
    for number, sentence in islice(sentences, wanted.start, wanted.stop):
        if number != _BROWN_LEFT_OUT:
            yield " ".join(f"{word} {universal(tag)}" for word, tag in sentence)

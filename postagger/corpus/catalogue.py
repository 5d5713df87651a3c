"""Corpora by name: `ewt:test`, `brown:train`, `nltk:treebank`. Only `get` uses the network."""

import atexit
import io
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from postagger.basics.errors import InputError, PostaggerError, needs_extra
from postagger.basics.files import atomic_write
from postagger.text.tagsets import UNTAGGED

SEARCHED_FIRST = "POSTAGGER_CORPORA"
_UD_FILES = "https://raw.githubusercontent.com/UniversalDependencies"
_NLTK = "nltk:"
_TRACE = "-NONE-"  # the Penn Treebank's tag for an element of the tree that is no word
# Sentences of NLTK's copy. The test part is that of Indiana University's B551, which lacks one.
_BROWN_SPLITS = {"train": range(44204), "dev": range(44204, 45394), "test": range(45394, 47395)}
_BROWN_LEFT_OUT = 45454
_BROWN_PACKAGES = ("brown", "universal_tagset")


class Entry(NamedTuple):
    title: str
    folder: str
    licence: str
    credit: str
    source: str = ""  # a UD repository and commit
    sha256: Mapping[str, str] = {}  # of each split

    @property
    def splits(self) -> list[str]:
        return list(self.sha256 or _BROWN_SPLITS)

    def file(self, split: str) -> Path:
        """Relative to a folder of corpora."""
        return Path(
            self.folder, f"{self.folder}-ud-{split}.conllu" if self.source else f"bc.{split}"
        )

    def address(self, split: str) -> str:
        return f"{_UD_FILES}/{self.source}/{self.file(split).name}"


CATALOGUE = {
    "ewt": Entry(
        "English, UD EWT 2.16",
        "en_ewt",
        "CC BY-SA 4.0",
        "Silveira, Dozat, Manning, Schuster, de Marneffe, Schneider and others, Stanford",
        "UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb",
        {
            "train": "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b",
            "dev": "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6",
            "test": "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd",
        },
    ),
    "gum": Entry(
        "English, UD GUM",
        "en_gum",
        "CC BY-NC-SA 4.0",
        "Amir Zeldes, Siyao Peng and the GUM annotators, Georgetown University",
        "UD_English-GUM/afb41ee9bca57991125814fa04d96a0e61470c8b",
        {"dev": "581997015a2d878ad49619032d265a9753e1b6b03d75ca18b04a00bb9ee8991d"},
    ),
    "bosque": Entry(
        "Portuguese, UD Bosque 2.16",
        "pt_bosque",
        "CC BY-SA 4.0",
        "Rademaker, Freitas, de Souza, Bick and others",
        "UD_Portuguese-Bosque/5de7ac34028ff6d1718031a4b0ae895717ed8dbe",
        {
            "train": "b56d7124af821e2968302c38298904ec67af342304a33ae8a9dc4fa57df89648",
            "dev": "f8a67abae12fbab85a3995204a6459d1958c11065062d4ea5349d6b914e78f81",
            "test": "9a824650b7a02cf411f6e09b39e8fb423c85e1a5fb3a55b87e7f4c0c2ea5b3bb",
        },
    ),
    "idt": Entry(
        "Irish, UD IDT 2.6",
        "ga_idt",
        "CC BY-SA 3.0",
        "Lynn, Foster, McGuinness, Walsh, Phelan",
        "UD_Irish-IDT/84cb13adec7fdf6c905f664a719aa8c913457282",
        {
            "train": "ff7994e885986c667260c0208e7db81245b7232d0e2a3f9e886fd0c016f09d28",
            "dev": "b088ff9678a2f5a90eb80c0e56bcf3abd93ef2f4d9052c552583c683a016376f",
            "test": "5d891c5d99c8f5c2591cf2720376282e87cd8ba6b21d99e1cb47190c3b263bfd",
        },
    ),
    "gsd": Entry(
        "Korean, UD GSD 2.10",
        "ko_gsd",
        "CC BY-SA 4.0 (annotations)",
        "McDonald, Nivre, Zeman, Choi, Han, Hwang, Chun",
        "UD_Korean-GSD/95c092e9c9ae5cafd1710d293df1cb5a5146e326",
        {
            "train": "2ed449cf0a91283c526fab93e0cb89736eb4fecaa9d0ed7b45ecf4fb14e3faa0",
            "dev": "e5fb7a0fef26f7172751b2791112bbc9ae560940e4f1250b6a33f25716b5bbca",
            "test": "875b8cf2223767c44c641c63a87fe266725c3e5ff0d7080732f7d5ba98eb4a19",
        },
    ),
    "vtb": Entry(
        "Vietnamese, UD VTB 2.17",
        "vi_vtb",
        "CC BY-SA 4.0",
        "Nguyễn Thị Lương, Hà Mỹ Linh, Lê Hồng Phương, Nguyễn Thị Minh Huyền",
        "UD_Vietnamese-VTB/e8fa54835582fb5d0c767f19f0992675726fa084",
        {
            "train": "1df180722db99b724f7368aca50597133bee28606de3394cd8d12a57da89978d",
            "dev": "0b779257b9225575b3b30e15d64cc4ef9945a77f8cceb9f92d794b483a2752dd",
            "test": "abc1b0ea98661bbb494a8c0da123ba2fe1a3ef71322c380fe66468884d9b4285",
        },
    ),
    "brown": Entry(
        "English, Brown, 12 tags",
        "brown",
        "non-commercial use",
        "W. N. Francis and H. Kucera, Brown University; tags mapped by Petrov, Das and McDonald",
    ),
}


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("postagger", appauthor=False) / "corpora"


def find(entry: Entry, split: str) -> Path | None:
    """The split's file, if it is on this machine."""
    first = os.environ.get(SEARCHED_FIRST)
    folders = [Path(first), cache_folder()] if first else [cache_folder()]
    paths = (folder / entry.file(split) for folder in folders)
    return next(filter(os.path.isfile, paths), None)


def resolve(path: str) -> str:
    """The file that a corpus's name stands for. Any other path, or one that exists, is itself."""
    if os.path.lexists(path):
        return path
    if path.startswith(_NLTK):
        return str(_exported(path))
    if not _entry(path):
        return path
    entry, splits = look_up(path)
    if ":" not in path:
        raise InputError(f"{path}: name a part: {', '.join(f'{path}:{x}' for x in splits)}.")
    if found := find(entry, splits[0]):
        return str(found)
    if not entry.source:
        return str(_exported(f"{entry.folder}:{splits[0]}"))
    folder = Path(os.environ.get(SEARCHED_FIRST) or cache_folder())
    raise InputError(
        f"{path}: not on this machine. Run `postagger corpus get {path}`, or download "
        f"{entry.address(splits[0])} and save it as {folder / entry.file(splits[0])}"
    )


def _entry(name: str) -> Entry | None:
    corpus = name.partition(":")[0]
    return next((x for key, x in CATALOGUE.items() if corpus in (key, x.folder)), None)


def look_up(name: str) -> tuple[Entry, list[str]]:
    """The corpus and splits that a name like `ewt` or `ewt:test` means."""
    entry, (corpus, colon, split) = _entry(name), name.partition(":")
    if entry is None:
        raise InputError(
            f"{name}: no such corpus. Choose from {', '.join(CATALOGUE)} or nltk:NAME."
        )
    if colon and split not in entry.splits:
        raise InputError(
            f"{name}: {corpus} has no such part. Choose from {', '.join(entry.splits)}."
        )
    return entry, [split] if colon else entry.splits


def terms(name: str) -> str:
    """A corpus's licence and credit."""
    if name.startswith(_NLTK):
        return f"{name}: its licence and credit are in its README, in NLTK's data folder."
    entry, _ = look_up(name)
    return f"{entry.title}. Licence: {entry.licence}. Credit: {entry.credit}."


def get(name: str, *, mirror: str | None = None, progress: bool = False) -> list[Path]:
    """Download what is missing of a corpus, and give its paths.

    `mirror` is the address of a folder of UD treebanks, laid out as the cache is.
    """
    if name.startswith(_NLTK):
        _get_from_nltk(name, mirror)
        return []  # it stays in NLTK's folder, in NLTK's format
    entry, splits = look_up(name)
    paths = []
    for split in splits:
        path, cached = find(entry, split), cache_folder() / entry.file(split)
        if entry.source and path in (None, cached):  # a cached copy is checked again
            _download(entry, split, mirror, progress)
        elif path is None:
            exported = _get_from_nltk(f"{entry.folder}:{split}", mirror)
            cached.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(cached) as file:
                file.write(exported.read_bytes())
        paths.append(path or cached)
    return paths


def _download(entry: Entry, split: str, mirror: str | None, progress: bool) -> None:
    with needs_extra("download"):
        import pooch

    file = entry.file(split)
    address = f"{mirror.rstrip('/')}/{file.as_posix()}" if mirror else entry.address(split)
    target = cache_folder() / file
    target.parent.mkdir(parents=True, exist_ok=True)
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(progress and sys.stderr.isatty(), chunk_size=1 << 16)
    try:
        pooch.retrieve(
            address, f"sha256:{entry.sha256[split]}", file.name, target.parent, None, downloader
        )
    except (OSError, ValueError) as error:  # requests' errors are OSErrors
        if getattr(error, "errno", None):  # the disk's own
            raise
        raise InputError(
            f"{address}: {_cause(error)}, so nothing was saved. Try again, or download it "
            f"yourself and save it as {target}"
        ) from error


def _cause(error: OSError | ValueError) -> str:
    from requests.exceptions import ChunkedEncodingError

    if not isinstance(error, OSError):
        return "the file does not have the expected sha256"
    if isinstance(error, ChunkedEncodingError):
        return "the transfer was cut off"
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    return f"it cannot be reached ({type(error).__name__})"


def _get_from_nltk(name: str, mirror: str | None) -> Path:
    import nltk

    with suppress(_NotInstalledError):
        return _exported(name)
    if mirror:
        raise InputError(f"{name} comes through NLTK, which has no use for --mirror. Leave it out.")
    packages = _packages(name)
    for package in packages:
        if not nltk.download(package, quiet=True, print_error_to=io.StringIO()):
            raise InputError(
                f"{name}: NLTK could not download {package}. Try again, or unpack NLTK's data "
                f"package{'s' * (len(packages) > 1)} {' and '.join(packages)} under $NLTK_DATA."
            )
    return _exported(name)


class _NotInstalledError(InputError):
    """NLTK lacks the data."""


def _packages(name: str) -> tuple[str, ...]:
    return (name.split(":")[1],) if name.startswith(_NLTK) else _BROWN_PACKAGES


@cache
def _exported(name: str) -> Path:
    """A corpus of NLTK's as a file that lasts as long as this process."""
    from postagger.corpus.writer import write_corpus

    folder = Path(tempfile.mkdtemp(prefix="postagger-"))
    atexit.register(_remove, folder, os.getpid())
    corpus, _, part = name.removeprefix(_NLTK).partition(":")
    try:
        if name.startswith(_NLTK):
            sentences = _nltk_reader(corpus).tagged_sents(*filter(None, [part]))
            path, format = folder / f"{corpus}.jsonl", "jsonl"
        else:
            sentences = _brown(part)
            path, format = folder / f"bc.{part}", "pairs"
        write_corpus(_words_and_tags(sentences), path, format)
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


def _nltk_reader(corpus: str) -> Any:
    import nltk.corpus

    reader = getattr(nltk.corpus, corpus, None)
    is_corpus = isinstance(reader, nltk.corpus.LazyCorpusLoader | nltk.corpus.CorpusReader)
    if not (is_corpus and hasattr(reader, "tagged_sents")):
        raise InputError(
            f"{_NLTK}{corpus}: NLTK has no tagged corpus of this name. Try treebank or conll2000."
        )
    return reader


def _brown(split: str) -> Iterator[list[tuple[str, str]]]:
    from nltk.tag import map_tag

    # Each tag is mapped once: NLTK's own tagset="universal" maps it again for every word.
    universal = cache(lambda tag: map_tag("brown", "universal", tag))
    wanted = _BROWN_SPLITS[split]
    sentences = enumerate(_nltk_reader("brown").tagged_sents())
    for number, sentence in islice(sentences, wanted.start, wanted.stop):
        if number != _BROWN_LEFT_OUT:
            yield [(word, universal(tag)) for word, tag in sentence]


def _words_and_tags(
    sentences: Iterable[Iterable[tuple[str, str | None]]],
) -> Iterator[tuple[list[str], list[str]]]:
    for sentence in sentences:
        if kept := [(word, tag or UNTAGGED) for word, tag in sentence if word and tag != _TRACE]:
            yield [word for word, _ in kept], [tag for _, tag in kept]

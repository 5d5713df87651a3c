"""Corpora by name: `french:train`, `ewt:test`, `nltk:treebank`. Only `get` uses the network."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

lazy from platformdirs import user_cache_path

from postagger.basics.errors import InputError
from postagger.basics.files import atomic_write
from postagger.corpus import from_nltk
from postagger.corpus.download import download

SEARCHED_FIRST = "POSTAGGER_CORPORA"
_UD_FILES = "https://raw.githubusercontent.com/UniversalDependencies"


class Entry(NamedTuple):
    """A table of catalogue.toml."""

    folder: str
    title: str
    language: str
    licence: str
    credit: str
    files: Mapping[str, str]  # the hash of each
    names: Sequence[str] = ()
    repository: str = ""  # Brown has none
    commit: str = ""

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(file.partition("-")[0] for file in self.files))

    @property
    def terms(self) -> str:
        limit = ", for non-commercial use only" * ("-NC" in self.licence)
        return f"{self.title}. Licence: {self.licence}{limit}. Credit: {self.credit}."

    def paths(self, part: str) -> dict[Path, str]:
        """A part's files under a folder of corpora, and their hashes. Several share a folder."""
        if not self.repository:
            return {Path(self.folder, f"bc.{part}"): ""}
        files = {file: digest for file, digest in self.files.items() if file.startswith(part)}
        folder = Path(self.folder, part if len(files) > 1 else "")
        treebank = "_".join(self.folder.split("_")[:2])
        return {folder / f"{treebank}-ud-{file}.conllu": digest for file, digest in files.items()}

    def address(self, path: Path) -> str:
        return f"{_UD_FILES}/{self.repository}/{self.commit}/{path.name}"


@cache
def entries() -> dict[str, Entry]:
    """By folder."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {folder: Entry(folder, **table) for folder, table in tables.items()}


def entry_named(name: str) -> Entry | None:
    """The corpus of a name such as `french` or `ewt:test`. If a file has that name, none."""
    return None if os.path.lexists(name) else _entry(name)


def _entry(name: str) -> Entry | None:
    corpus = name.partition(":")[0].lower()
    return next((x for x in entries().values() if corpus in (x.folder, *x.names)), None)


def with_part(name: str, part: str) -> str:
    """A corpus's bare name with the part that a command is for. Anything else is itself."""
    return f"{name}:{part}" if ":" not in name and entry_named(name) else name


def described(corpora: Sequence[Entry | None]) -> tuple[str | None, str, str]:
    """The language, source and credit of a model trained on these. None stands for a file."""
    named = list({entry.folder: entry for entry in corpora if entry}.values())
    languages = {entry.language for entry in named}
    titles = [entry.title for entry in named] + ["other files"] * (bool(named) and None in corpora)
    credit = " ".join(entry.terms for entry in named)
    return languages.pop() if len(languages) == 1 else None, " and ".join(titles), credit


def cache_folder() -> Path:
    return user_cache_path("postagger", appauthor=False) / "corpora"


def find(entry: Entry, part: str) -> Path | None:
    """The folder of corpora that has the whole part, if there is one on this machine."""
    first = os.environ.get(SEARCHED_FIRST)
    for folder in [Path(first), cache_folder()] if first else [cache_folder()]:
        if all(os.path.isfile(folder / path) for path in entry.paths(part)):  # noqa: PTH113
            return folder
    return None


def resolve(path: str) -> str:
    """The file or folder that a name stands for. Any other path, or one that exists, is itself."""
    if path.startswith(from_nltk.PREFIX) and not os.path.lexists(path):
        return str(from_nltk.exported(path))
    if not entry_named(path):
        return path
    entry, parts = look_up(path)
    if ":" not in path:
        raise InputError(f"{path}: name a part: {', '.join(f'{path}:{x}' for x in parts)}.")
    file, *others = entry.paths(parts[0])
    if folder := find(entry, parts[0]):
        return str(folder / (file.parent if others else file))
    if not entry.repository:
        return str(from_nltk.exported(f"{entry.folder}:{parts[0]}"))
    folder = Path(os.environ.get(SEARCHED_FIRST) or cache_folder())
    likewise = f", and likewise {' '.join(other.name for other in others)}" if others else ""
    raise InputError(
        f"{path}: not on this machine. Run `postagger corpus get {path}`, or download "
        f"{entry.address(file)} and save it as {folder / file}{likewise}"
    )


def look_up(name: str) -> tuple[Entry, list[str]]:
    """The corpus and parts that a name like `ewt` or `ewt:test` means."""
    entry, (corpus, colon, part) = _entry(name), name.partition(":")
    if entry is None:
        raise InputError(f"{name}: no such corpus. `postagger corpus list` shows their names.")
    if colon and part not in entry.parts:
        raise InputError(
            f"{name}: {corpus} has no such part. Choose from {', '.join(entry.parts)}."
        )
    return entry, [part] if colon else entry.parts


def terms(name: str) -> str:
    """A corpus's licence and credit."""
    if name.startswith(from_nltk.PREFIX):
        return f"{name}: its licence and credit are in its README, in NLTK's data folder."
    return look_up(name)[0].terms


def get(name: str, *, mirror: str | None = None, progress: bool = False) -> list[Path]:
    """Download what is missing of a corpus, and give its paths.

    `mirror` is the address of a folder of UD treebanks, laid out as the cache is.
    """
    if name.startswith(from_nltk.PREFIX):
        from_nltk.fetched(name, mirror)
        return []  # it stays in NLTK's folder, in NLTK's format
    entry, parts = look_up(name)
    paths = []
    for part in parts:
        folder = find(entry, part) or cache_folder()
        for path, digest in entry.paths(part).items():
            if entry.repository and folder == cache_folder():  # a cached copy is checked again
                address = f"{mirror.rstrip('/')}/{path.as_posix()}" if mirror else None
                download(address or entry.address(path), digest, folder / path, progress)
            elif not (folder / path).exists():
                exported = from_nltk.fetched(f"{entry.folder}:{part}", mirror)
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(folder / path) as file:
                    file.write(exported.read_bytes())
            paths.append(folder / path)
    return paths

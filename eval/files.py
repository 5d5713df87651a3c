"""`postagger tag` as a whole process: speed beside spaCy, jobs, memory and start-up.

python eval/files.py                      # the quick sections
python eval/files.py jobs memory          # the long ones: 300 MB, and 100 MB beside 1 GB
python eval/files.py jobs --scale 0.1     # any section on a tenth of its text
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from common import UNLABELLED, print_table, unrepeated_text

SENTENCE = "Time flies like an arrow."
POSTAGGER = [sys.executable, "-m", "postagger", "tag"]
# Each peer reads a file of paragraphs and writes a line for each, as postagger does for sentences.
SPACY = """
import sys, spacy
nlp = {load}
with open(sys.argv[1], encoding="utf-8") as text, open(sys.argv[2], "w", encoding="utf-8") as out:
    for doc in {docs}(line.strip() for line in text if line.strip()):
        {write}
"""
SPACY_TOKENIZER = SPACY.format(load="spacy.blank('en')", docs="nlp.tokenizer.pipe", write="pass")
SPACY_TAGGER = SPACY.format(
    load="spacy.load('en_core_web_sm', exclude=['parser', 'senter', 'lemmatizer', 'ner'])",
    docs="nlp.pipe",
    write="print(*[f'{token.text}/{token.pos_}' for token in doc], file=out)",
)
SPACY_SENTENCE = (
    f"import spacy; print([t.pos_ for t in spacy.load('en_core_web_sm')({SENTENCE!r})])"
)


class Run(NamedTuple):
    seconds: float
    peak_megabytes: float


def run(*command, repeats=1, **environment):
    """The fastest of some runs of a process."""
    runs = []
    for _ in range(repeats):
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"Failed: {process.args}")
        runs.append(Run(time.perf_counter() - began, usage.ru_maxrss / 1024))
    return min(runs)


def tag(source, model, *options, **settings):
    if (earlier := source.with_name("out")).is_file():
        earlier.unlink()  # or this run would pay for freeing it
    return run(*POSTAGGER, source, "-m", model, *options, **settings)


def write_words(folder, words):
    """A file of unrepeated text, and how many words whitespace parts it into."""
    text, path = unrepeated_text(int(words)), folder / f"{int(words)}.txt"
    path.write_text(text, "utf-8")
    return path, sum(len(line.split()) for line in text.splitlines())


def write_megabytes(path, megabytes):
    """A file of this size. Past 37 MB, the text repeats."""
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            for source in sorted(UNLABELLED.glob("*.txt")):
                room = max(int(megabytes * 1e6) - file.tell(), 0)
                with source.open("rb") as text:
                    file.write((text.read(room) + text.readline()).replace(b"\n", b"\n\n"))
                if not room:
                    break
    return path


def compile_for(folder, model, *options):
    (folder / "sentence.txt").write_text(SENTENCE + "\n\n" + SENTENCE)
    tag(folder / "sentence.txt", model, *options)


def speed(folder, options):
    def rows():
        everything = write_words(folder, 6.4e6 * options.scale)
        # spaCy's tagger gets less text, since it would take minutes. Its start-up is left out.
        pairs = [
            ("english-hmm", "spaCy's tokenizer alone", SPACY_TOKENIZER, None),
            ("english", "en_core_web_sm's tokenizer and tagger", SPACY_TAGGER, 1e5),
        ]
        for model, peer, script, peer_words in pairs:
            if model not in options.models:
                continue
            compile_for(folder, model)
            source, words = everything
            ours = words / tag(source, model, "-o", folder / "out", "--jobs", 1, repeats=2).seconds
            command, start_up = (sys.executable, "-c", script), 0.0
            if peer_words:
                source, words = write_words(folder, peer_words * options.scale)
                start_up = run(*command, folder / "sentence.txt", folder / "out").seconds
            theirs = words / (run(*command, source, folder / "out").seconds - start_up)
            yield model, f"{ours:,.0f}", peer, f"{theirs:,.0f}", f"{ours / theirs:.1f}x"

    print_table(["File to file, one job", "Words/s", "Peer", "Words/s", "Ratio"], rows())


def formats(folder, options):
    source, words = write_words(folder, 3e6 * options.scale)
    model = options.models[0]

    def row(source, *flags):
        compile_for(folder, model, *flags)
        seconds = tag(source, model, "-o", folder / "out", "--jobs", 1, *flags).seconds
        return source.suffix, " ".join(flags), f"{words / seconds:,.0f}"

    def rows():
        for format in ("slash", "pairs", "columns", "conllu", "jsonl"):
            yield row(source, "--to", format)
            yield row((folder / "out").replace(folder / f"tagged.{format}"), "--to", format)
        yield row(source, "--from", "lines")
        yield row(source, "--from", "tokens")
        yield row(source, "--confidence")

    print_table([f"{model}, one job: input", "Options", "Words/s"], rows())


def jobs(folder, options):
    megabytes = 300 * options.scale
    source = write_megabytes(folder / "large.txt", megabytes)

    def row(model):
        compile_for(folder, model)
        one, two = (tag(source, model, "-o", folder / "out", "--jobs", n).seconds for n in (1, 2))
        return model, f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x"

    print_table([f"{megabytes:g} MB", "One job", "Two jobs", "Ratio"], map(row, options.models))


def memory(folder, options):
    sizes = [100 * options.scale, 1000 * options.scale]
    sources = [write_megabytes(folder / f"{size}.txt", size) for size in sizes]

    def row(model):
        compile_for(folder, model)
        runs = (tag(source, model, "--jobs", 2) for source in sources)
        return model, *(f"{run.peak_megabytes:.0f} MB" for run in runs)

    header = ["Peak memory, two jobs", *(f"{size:g} MB of text" for size in sizes)]
    print_table(header, map(row, options.models))


def sentence(folder, options):
    theirs = run(sys.executable, "-c", SPACY_SENTENCE, repeats=3).seconds

    def row(model):
        compile_for(folder, model)
        ours = tag(folder / "sentence.txt", model, repeats=3).seconds
        return model, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}"

    print_table(
        ["One sentence", "Whole process", "en_core_web_sm", "Ratio"], map(row, options.models)
    )


def first(folder, options):
    (folder / "sentence.txt").write_text(SENTENCE)

    def row(model):
        cache = str(folder / f"cache-{model}")
        return model, f"{tag(folder / 'sentence.txt', model, NUMBA_CACHE_DIR=cache).seconds:.1f} s"

    print_table(["The very first run", "Whole process"], map(row, options.models))


SECTIONS = {
    section.__name__: section for section in (speed, sentence, first, formats, jobs, memory)
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on every text's size")
    parser.add_argument("--models", nargs="+", default=["english-hmm", "english"])
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    for name in options.sections or ["speed", "sentence", "first", "formats"]:
        with tempfile.TemporaryDirectory() as folder:
            SECTIONS[name](Path(folder), options)


if __name__ == "__main__":
    main()

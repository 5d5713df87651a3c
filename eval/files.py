"""`postagger tag` as a whole process: speed beside spaCy, jobs, memory and start-up.

python eval/files.py                      # all sections: about 6 minutes, and 1 GB of disk
python eval/files.py speed sentence       # some of them
python eval/files.py jobs --scale 0.1     # any section on a tenth of its text
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import UNLABELLED, print_table, seconds, unrepeated_text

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
# A child's peak memory starts at its parent's, so a small process stands between.
PEAK_OF = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run(*command, repeats=1, **environment):
    """The seconds of the fastest of some runs of a process."""
    settings = {"stdout": subprocess.DEVNULL, "env": os.environ | environment, "check": True}
    return seconds(lambda: subprocess.run(list(map(str, command)), **settings), repeats)


def peak_megabytes(*command):
    return float(subprocess.check_output([sys.executable, "-c", PEAK_OF, *map(str, command)]))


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
            ours = words / tag(source, model, "-o", folder / "out", "--jobs", 1, repeats=2)
            command, start_up = (sys.executable, "-c", script), 0.0
            if peer_words:
                source, words = write_words(folder, peer_words * options.scale)
                start_up = run(*command, folder / "sentence.txt", folder / "out")
            theirs = words / (run(*command, source, folder / "out") - start_up)
            yield model, f"{ours:,.0f}", peer, f"{theirs:,.0f}", f"{ours / theirs:.1f}x"

    print_table(["File to file, one job", "Words/s", "Peer", "Words/s", "Ratio"], rows())


def formats(folder, options):
    """Every format in and out, and the options, on 100 MB of text and on what that becomes."""
    source = write_megabytes(folder / "text.txt", 100 * options.scale)
    words = sum(len(line.split()) for line in source.open(encoding="utf-8"))
    (folder / "lexicon").write_text("Python PROPN\nlike ADP VERB\n")
    model = options.models[0]

    def row(name, source, *flags, output="out"):
        compile_for(folder, model, *flags)
        if source.suffix != ".txt":
            tag(folder / "sentence.txt", model, *flags, "-o", folder / f"short{source.suffix}")
            tag(folder / f"short{source.suffix}", model, *flags)
        time = tag(source, model, "-o", folder / output, "--jobs", 1, *flags)
        return name, f"{words / time:,.0f}"

    def rows():
        for format in ("slash", "pairs", "columns", "conllu", "jsonl"):
            yield row(f"text to {format}", source, "--to", format)
            tagged = (folder / "out").replace(folder / f"tagged.{format}")
            yield row(f"{format} to {format}", tagged, "--to", format)
            tagged.unlink()
        yield row("--from lines", source, "--from", "lines")
        yield row("--from tokens", source, "--from", "tokens")
        yield row("--confidence", source, "--confidence")
        yield row("--lexicon", source, "--lexicon", folder / "lexicon")
        yield row("text to .gz", source, output="out.gz")

    print_table([f"{model}, one job", "Words/s"], rows())


def folders(folder, options):
    """The same text as one file, and as folders of shorter and shorter files."""
    source, words = write_words(folder, 3e6 * options.scale)
    paragraphs, model = source.read_text("utf-8").split("\n\n"), options.models[0]
    compile_for(folder, model)

    def row(files):
        (inputs := folder / str(files)).mkdir()
        size = -(-len(paragraphs) // files)
        for first in range(0, len(paragraphs), size):
            (inputs / str(first)).write_text("\n\n".join(paragraphs[first : first + size]), "utf-8")
        times = (tag(inputs, model, "-o", f"{inputs}-{n}", "--jobs", n) for n in (1, 2))
        return f"{len(list(inputs.iterdir())):,}", *(f"{time:.1f} s" for time in times)

    print_table([f"{words:,} words in files", "One job", "Two jobs"], map(row, (1, 100, 3000)))


def jobs(folder, options):
    megabytes = 300 * options.scale
    source = write_megabytes(folder / "large.txt", megabytes)

    def row(model):
        compile_for(folder, model)
        one, two = (
            min(tag(source, model, "-o", folder / "out", "--jobs", n) for _ in range(2))
            for n in (1, 2)
        )
        return model, f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x"

    print_table([f"{megabytes:g} MB", "One job", "Two jobs", "Ratio"], map(row, options.models))


def memory(folder, options):
    sizes = [100 * options.scale, 1000 * options.scale]
    sources = [write_megabytes(folder / f"{size}.txt", size) for size in sizes]

    def row(model):
        compile_for(folder, model)
        peaks = (peak_megabytes(*POSTAGGER, path, "-m", model, "--jobs", 2) for path in sources)
        return model, *(f"{peak:.0f} MB" for peak in peaks)

    header = ["Peak memory, two jobs", *(f"{size:g} MB of text" for size in sizes)]
    print_table(header, map(row, options.models))


def sentence(folder, options):
    theirs = run(sys.executable, "-c", SPACY_SENTENCE, repeats=3)

    def row(model):
        compile_for(folder, model)
        ours = tag(folder / "sentence.txt", model, repeats=3)
        return model, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}"

    print_table(
        ["One sentence", "Whole process", "en_core_web_sm", "Ratio"], map(row, options.models)
    )


def first(folder, options):
    (folder / "sentence.txt").write_text(SENTENCE)
    theirs = run(sys.executable, "-c", SPACY_SENTENCE, repeats=3)

    def row(model):
        cache = str(folder / f"cache-{model}")
        ours = tag(folder / "sentence.txt", model, NUMBA_CACHE_DIR=cache)
        return model, f"{ours:.1f} s", f"{theirs:.2f} s", f"{ours / theirs:.1f}"

    header = ["The very first run", "Whole process", "A start of en_core_web_sm", "Ratio"]
    print_table(header, map(row, options.models))


SECTIONS = {
    section.__name__: section
    for section in (speed, sentence, first, formats, folders, jobs, memory)
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on every text's size")
    parser.add_argument("--models", nargs="+", default=["english", "english-hmm"])
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    for name in options.sections or SECTIONS:
        with tempfile.TemporaryDirectory() as folder:
            SECTIONS[name](Path(folder), options)


if __name__ == "__main__":
    main()

"""Tables and DataFrames: speed beside plain text and spaCy, and memory.

python eval/tables.py speed
python eval/tables.py memory    # about 2 minutes, and 2 GB of disk
"""

import argparse
import csv
import json
import tempfile
from pathlib import Path

from common import print_table, seconds, unrepeated_text
from files import POSTAGGER, peak_megabytes, run

import postagger

WORDS_A_ROW, SPACY_ROWS = 20, 2000


def rows_of(words):
    """Short reviews, cut from unrepeated text, each with an id and a rating."""
    for paragraph in unrepeated_text(words).split("\n\n"):
        items = paragraph.split()
        for first in range(0, len(items), WORDS_A_ROW):
            text = " ".join(items[first : first + WORDS_A_ROW])
            yield {"id": f"r{hash(text) % 10**9}", "rating": len(text) % 5 + 1, "text": text}


def write_csv(path, rows, repeats=1):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for _ in range(repeats):
            writer.writerows(rows)


def speed(folder, options):
    import pandas as pd
    import spacy

    rows = list(rows_of(2e6 * options.scale))
    frame = pd.DataFrame(rows)
    words = sum(row["text"].count(" ") + 1 for row in rows)
    write_csv(folder / "a.csv", rows)
    frame.to_parquet(folder / "a.parquet")
    (folder / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "a.txt").write_text("\n\n".join(frame["text"]), "utf-8")

    def tagging(source, output, *options):
        """As a whole process."""
        command = *POSTAGGER, folder / source, "-o", folder / output, "--jobs", 1, *options
        return words / run(*command, repeats=3)

    def files():
        plain = tagging("a.txt", "out.columns")
        yield "Plain text to `columns`", f"{plain:,.0f}", ""
        for name, *arguments in [
            ("CSV to Parquet", "a.csv", "out.parquet"),
            ("JSON lines to Parquet", "a.jsonl", "out.parquet"),
            ("CSV to Parquet, tags alone", "a.csv", "out.parquet", "--columns", "upos,xpos"),
            ("CSV to Parquet, two kept columns", "a.csv", "out.parquet", "--keep", "id,rating"),
            ("Parquet to Parquet", "a.parquet", "out.parquet"),
            ("CSV to CSV", "a.csv", "out.csv"),
        ]:
            ours = tagging(*arguments)
            yield name, f"{ours:,.0f}", f"{ours / plain:.2f}x"

    print_table([f"{words:,} words in {len(rows):,} rows", "Words/s", "Over plain text"], files())

    # One run, so that neither the model nor the tokenizer has met the words.
    tagger = postagger.load()
    tagger.annotate(["Loading isn't tagging."]).to_pandas()
    ours = words / seconds(lambda: tagger.annotate(frame["text"]).to_pandas())
    nlp = spacy.load("en_core_web_sm", exclude=["parser", "senter", "ner"])
    some = frame["text"][:: len(rows) // SPACY_ROWS].tolist()
    theirs = sum(text.count(" ") + 1 for text in some) / seconds(lambda: list(nlp.pipe(some)))
    print_table(
        ["A pandas column", "Words/s", "spaCy sm's tagger and lemmatizer", "Ratio"],
        [
            (
                "`annotate`, `to_pandas`",
                f"{ours:,.0f}",
                f"{theirs:,.0f}",
                f"{ours / theirs:.0f}x",
            )
        ],
    )


def memory(folder, options):
    rows, path = list(rows_of(6.4e6 * options.scale)), folder / "large.csv"
    write_csv(path, rows)
    write_csv(path, rows, round(1e9 * options.scale / path.stat().st_size))
    peak = peak_megabytes(*POSTAGGER, path, "--keep", "id,rating", "-o", folder / "out.parquet")
    size = f"{path.stat().st_size / 1e6:,.0f} MB"
    print_table(["CSV to Parquet, default jobs", "Peak memory"], [(size, f"{peak:.0f} MB")])


def main():
    sections = {"speed": speed, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", nargs="?", choices=sections)
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on every table's size")
    options = parser.parse_args()
    for name in [options.section] if options.section else sections:
        with tempfile.TemporaryDirectory() as folder:
            sections[name](Path(folder), options)


if __name__ == "__main__":
    main()

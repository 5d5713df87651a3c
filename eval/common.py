"""What the benchmarks share: one thread, the data's place, timing and tables.

Import this before numpy, which reads the thread limits when it loads.
"""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

for _pool in ("OPENBLAS", "OMP", "MKL", "BLIS", "RAYON"):
    os.environ[f"{_pool}_NUM_THREADS"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # users' installations have bytecode

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("POSTAGGER_DATA", ROOT.parent / "shared"))
CORPORA = DATA / "corpora"
UNLABELLED = DATA / "text" / "unlabelled"
# Models of peers, put here by `make bench`.
PEERS = Path(os.environ.get("POSTAGGER_PEERS", ROOT / "build" / "peers"))


def treebank(name: str, split: str) -> Path:
    if name == "brown":
        return CORPORA / name / f"bc.{split}"
    return CORPORA / name / f"{name}-ud-{split}.conllu"


def unrepeated_text(words: int) -> str:
    """About this many words, the same share of every genre, with a blank line after paragraphs."""
    files = sorted(UNLABELLED.glob("*.txt"))
    texts = [path.read_text("utf-8").splitlines() for path in files]
    share = words / sum(line.count(" ") + 1 for lines in texts for line in lines)
    return "".join(f"{line}\n\n" for lines in texts for line in lines[: round(share * len(lines))])


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest wall time of some runs, leaving out the time to free the result."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
        del result
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("\n|", " | ".join(header), "|\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)

"""`postagger tag FOLDER --scheduler` here: one worker over a local job, and two over one.

python eval/cluster.py                   # 300 MB in 50 files
python eval/cluster.py --megabytes 50
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from common import print_table
from files import compile_for, tag, write_megabytes

FILES = 50


def write_folder(folder, megabytes):
    whole = write_megabytes(folder.with_suffix(".txt"), megabytes)
    folder.mkdir()
    with whole.open("rb") as text:
        for number in range(FILES):
            part = text.read(int(megabytes * 1e6 / FILES)) + text.readline()
            (folder / f"{number}.txt").write_bytes(part)
    whole.unlink()


def seconds_on(workers, folder, model):
    """The whole command's time on a new cluster, whose workers have yet to load anything."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_port=0,
    ) as cluster:
        options = ("-o", folder / "out", "--scheduler", cluster.scheduler_address)
        fresh, again = (tag(folder / "in", model, *options) for _ in range(2))
    shutil.rmtree(folder / "out")
    return fresh, again


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--megabytes", type=float, default=300)
    parser.add_argument("--model", default="english")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_folder(folder / "in", options.megabytes)
        compile_for(folder, options.model)
        local = tag(folder / "in", options.model, "-o", folder / "out", "--jobs", 1)
        shutil.rmtree(folder / "out")
        (one, _), (two, again) = (seconds_on(workers, folder, options.model) for workers in (1, 2))
    print_table(
        [f"{options.model}, {options.megabytes:g} MB", "Seconds", "Speed over the row above"],
        [
            ["One local job", f"{local:.1f}", ""],
            ["One worker", f"{one:.1f}", f"{local / one:.2f}x"],
            ["Two workers", f"{two:.1f}", f"{one / two:.2f}x"],
            ["A rerun, with every file skipped", f"{again:.1f}", ""],
        ],
    )


if __name__ == "__main__":
    main()

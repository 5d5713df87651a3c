import os
import subprocess
import sys
from pathlib import Path

from postagger.cli.first_run import KERNELS

ROOT = Path(__file__).parents[2]


def test_the_list_is_of_the_kernels_that_tagging_calls():
    listed = subprocess.check_output(
        [sys.executable, ROOT / ".ci/list_first_kernels.py"], text=True
    )
    assert listed == KERNELS.read_text(), "Run: make first-run"


def test_what_a_helper_compiles_is_what_tagging_then_loads(tmp_path):
    names = [row.split('"')[1] for row in KERNELS.read_text().splitlines()]
    place = names[::-1].index("postagger.kernels.spans:_pack")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    helper = [sys.executable, "-m", "postagger.cli.first_run", str(place), str(len(names))]
    subprocess.run(helper, env=environment, check=True)
    use = """
import numpy as np
from postagger.kernels import spans
spans.Spans(spans.to_utf8("a"), np.array([0]), np.array([1])).joined()
print(len(spans._pack.stats.cache_hits))
"""
    assert subprocess.check_output([sys.executable, "-c", use], env=environment).strip() == b"1"

import os
import subprocess
import sys

import numba
import pytest

from postagger.kernels.jit import kernel

KERNELS = """
import sys
import numpy as np
from postagger.kernels.jit import kernel

@kernel
def ones(count):
    return np.ones(count)

@kernel
def total(count):
    return ones(count).sum()

made = len(ones(3))
is_light = "numba.np.linalg" not in sys.modules
print(made, len(ones.stats.cache_hits), is_light, total(4) if sys.argv[1:] else "")
"""


def test_a_cached_kernel_loads_without_the_compiler_and_can_still_be_compiled_against(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)

    def run(*arguments):
        command = [sys.executable, tmp_path / "kernels.py", *arguments]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(command, text=True, env=environment).split()

    assert run() == ["3", "0", "False"]
    assert run("total") == ["3", "1", "True", "4.0"]


def test_a_kernel_is_compiled_again_when_one_that_it_imports_changes(tmp_path):
    head = "from postagger.kernels.jit import kernel\n"
    caller = "from lender import lent\n@kernel\ndef outer(): return lent()\nprint(outer())"
    (tmp_path / "caller.py").write_text(head + caller)
    for value in (1, 22):
        (tmp_path / "lender.py").write_text(f"{head}@kernel\ndef lent(): return {value}")
        assert int(subprocess.check_output([sys.executable, tmp_path / "caller.py"])) == value


def double(number):
    return 2 * number


@pytest.fixture
def is_loaded(tmp_path, monkeypatch):
    """Calls a fresh kernel, as a new process would, and tells whether it came from the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def call():
        compiled = kernel(double)
        assert compiled(21) == 42
        return bool(compiled.stats.cache_hits)

    return call


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-99], lambda data: data[:999] + bytes(99) + data[1098:]],
    ids=["empty", "cut off", "zeros inside"],
)
def test_a_damaged_cache_is_a_miss_and_is_mended(tmp_path, is_loaded, damage):
    assert [is_loaded(), is_loaded()] == [False, True]
    for file in tmp_path.rglob("*.nb?"):
        file.write_bytes(damage(file.read_bytes()))
    assert [is_loaded(), is_loaded()] == [False, True]


def test_a_cache_that_cannot_be_read_or_written_is_skipped(tmp_path, is_loaded):
    is_loaded()
    for file in list(tmp_path.rglob("*.nb?")):
        file.unlink()
        file.mkdir()  # stops root too, as a mode would not
    assert [is_loaded(), is_loaded()] == [False, False]

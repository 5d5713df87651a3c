from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "corpora").is_dir():
        pytest.skip("needs the real corpora in ../shared")
    return folder


@pytest.fixture(scope="session")
def samples():
    """The folder of the project's own sample text and tagged sample."""
    return ROOT / "corpora"

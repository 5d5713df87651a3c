import pytest

import postagger


@pytest.fixture(scope="session")
def tagger():
    return postagger.load("english-hmm")


@pytest.fixture
def saved(tmp_path):
    def saved(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return saved


@pytest.fixture
def tagged(tmp_path, tagger):
    """Tags a file into another, and gives that one's path."""

    def tagged(path, output, tagger=tagger, **options):
        postagger.tag_files(path, tmp_path / output, tagger, **options)
        return tmp_path / output

    return tagged

import pytest

import postagger


@pytest.fixture(scope="session")
def sample(samples):
    return samples / "sample.conllu"


@pytest.fixture(scope="session")
def hmm():
    return postagger.load("english-hmm")


@pytest.fixture(scope="session")
def slash():
    """Sentences from strings like "the/D cat/N"."""

    def parse(*lines):
        pairs = ([item.rsplit("/", 1) for item in line.split()] for line in lines)
        return [([word for word, _ in row], [tag for _, tag in row]) for row in pairs]

    return parse

import pytest

import postagger


@pytest.fixture(scope="package")
def sample(samples):
    return list(postagger.read_corpus(samples / "sample.conllu", "both"))


@pytest.fixture(scope="package", params=["simple", "hmm", "crf"])
def tagger(request, sample):
    """A tagger of each kind that predicts pairs and answers in UPOS."""
    return postagger.train(sample, request.param, epochs=12)

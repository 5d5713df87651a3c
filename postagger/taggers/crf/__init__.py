"""The CRF tagger: the network, trained on a corpus."""

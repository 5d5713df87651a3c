"""Lemmas and morphological features, for words that have their labels."""

"""Thin adapters for spaCy, NLTK and Dask."""

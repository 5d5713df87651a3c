"""Tokenizers that know no language: one that a corpus teaches, and neutral rules."""

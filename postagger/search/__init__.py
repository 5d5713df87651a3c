"""Patterns over a tagged text, their matches and their counts."""

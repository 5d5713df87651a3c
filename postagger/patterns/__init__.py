"""Patterns over words and their columns, in the core of CQL."""

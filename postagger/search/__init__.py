"""Searching files by pattern: concordances, counts and plots."""

from postagger.search.files import search_files

__all__ = ["search_files"]

"""Streaming files through a tagger, in constant memory and on every core."""

from postagger.pipeline.files import tag_files

__all__ = ["tag_files"]

"""Streaming files through a tagger, in constant memory and on every core."""

from postagger.pipeline.files import tag_files
from postagger.pipeline.visible import visible_text

__all__ = ["tag_files", "visible_text"]

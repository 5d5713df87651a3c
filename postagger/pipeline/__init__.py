"""Streaming files through a tagger, in constant memory and on every core."""

from postagger.pipeline.files import tag_files
from postagger.pipeline.steps import Pipeline

__all__ = ["Pipeline", "tag_files"]

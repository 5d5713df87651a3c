"""Raw text to sentences of tokens, as spans of its bytes."""

from postagger.tokenize.offsets import character_offsets
from postagger.tokenize.tokenizer import Tokenizer, tokenize

__all__ = ["Tokenizer", "character_offsets", "tokenize"]

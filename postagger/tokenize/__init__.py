"""Raw text to sentences of tokens, as spans of its bytes."""

from postagger.text.offsets import character_offsets
from postagger.tokenize.tokenizer import RuleTokenizer, borrowed_tokenizer, tokenize

__all__ = ["RuleTokenizer", "borrowed_tokenizer", "character_offsets", "tokenize"]

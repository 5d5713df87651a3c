"""Fast, accurate part-of-speech tagging, and hidden Markov models."""

# Every `spacy.blank()` in the user's environment imports this module, so names load on first use.
lazy from postagger.basics.errors import PostaggerError
lazy from postagger.corpus import read_corpus, write_corpus
lazy from postagger.evaluation import evaluate
lazy from postagger.integrations.nltk_functions import pos_tag, pos_tag_sents
lazy from postagger.pipeline import tag_files
lazy from postagger.taggers import Tagger, load, train
lazy from postagger.text.glossary import explain
lazy from postagger.text.text import Text
lazy from postagger.text.tokens import TaggedSentence, Token

__all__ = [
    "PostaggerError",
    "TaggedSentence",
    "Tagger",
    "Text",
    "Token",
    "evaluate",
    "explain",
    "load",
    "pos_tag",
    "pos_tag_sents",
    "read_corpus",
    "tag_files",
    "train",
    "write_corpus",
]

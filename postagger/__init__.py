"""Fast, accurate part-of-speech tagging, and hidden Markov models."""

# Every `spacy.blank()` in the user's environment imports this module, so names load on first use.
from postagger.basics.exports import LazyExports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from postagger.basics.errors import PostaggerError as PostaggerError
    from postagger.corpus import read_corpus as read_corpus
    from postagger.corpus import write_corpus as write_corpus
    from postagger.evaluation import evaluate as evaluate
    from postagger.integrations.nltk_functions import pos_tag as pos_tag
    from postagger.integrations.nltk_functions import pos_tag_sents as pos_tag_sents
    from postagger.pipeline import tag_files as tag_files
    from postagger.taggers import Tagger as Tagger
    from postagger.taggers import load as load
    from postagger.taggers import train as train
    from postagger.text.glossary import explain as explain
    from postagger.text.text import Text as Text
    from postagger.text.tokens import TaggedSentence as TaggedSentence
    from postagger.text.tokens import Token as Token

_HOMES = {
    "PostaggerError": "basics.errors",
    "TaggedSentence": "text.tokens",
    "Text": "text.text",
    "Token": "text.tokens",
    "read_corpus": "corpus",
    "write_corpus": "corpus",
    "evaluate": "evaluation",
    "explain": "text.glossary",
    "pos_tag": "integrations.nltk_functions",
    "pos_tag_sents": "integrations.nltk_functions",
    "tag_files": "pipeline",
    "Tagger": "taggers",
    "load": "taggers",
    "train": "taggers",
}
__all__ = list(_HOMES)
_exports = LazyExports(__name__, _HOMES)
__getattr__, __dir__ = _exports.find, _exports.names

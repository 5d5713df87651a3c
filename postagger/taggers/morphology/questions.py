"""What is left to decide about a word once it has its label, and the options for each question.

features   which of the sets of features that the label has had?
casing     is its lemma in lower case, capitalised, in capitals or mixed?
homograph  which lemma, if the word has had several with this label and the same features?
"""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Floats32, Ids, Indices, starts_of
from postagger.kernels.keys import ABSENT, NO_KEY, KeyIndex, numbered
from postagger.kernels.spans import Spans
from postagger.network.choices import NO_ANSWER, Choices
from postagger.taggers.morphology.dictionary import Entries, keys_of
from postagger.taggers.morphology.forms import LOWER, Forms, combined

QUESTIONS = FEATURES, CASING, HOMOGRAPH = range(3)
_FEWEST_FOR_A_HOMOGRAPH = 2  # one sighting of another lemma is mostly a slip
_FEWEST_FOR_AN_ATTRIBUTE, _MOST_OWN_ATTRIBUTES = 20, 150


class LabelledWords(NamedTuple):
    forms: Forms
    words: Ids  # (rows,) into forms
    labels: Ids  # (rows,)

    def take(self, rows: Array) -> LabelledWords:
        return LabelledWords(self.forms, self.words[rows], self.labels[rows])

    def keys(self) -> Indices:
        return combined(self.forms.keys[self.words], self.labels)


class Questions:
    """The options of a dictionary, numbered group by group. Threads may share it.

    Options and attributes are known to model files by their keys, which last through `--init`.
    """

    def __init__(self, entries: Entries) -> None:
        self._entries = entries
        groups, keys = _group_and_option_keys(entries)
        keys[~_is_homograph(entries), HOMOGRAPH] = NO_KEY
        asked = np.flatnonzero(keys != NO_KEY)
        asked = asked[np.lexsort((keys.ravel()[asked], groups.ravel()[asked]))]
        self.keys, options = numbered(keys.ravel()[asked])
        firsts = asked[np.flatnonzero(np.diff(options, prepend=-1))]
        self._index, self.groups = KeyIndex(self.keys), numbered(groups.ravel()[firsts])[1]
        # For each option, an entry that has it. The extra one at the end is for NO_ANSWER.
        self.examples = np.append(firsts // len(QUESTIONS), ABSENT).astype(np.int32)
        self.questions = firsts % len(QUESTIONS)
        self._options = self._index.find(keys)

        weights = np.broadcast_to(entries.counts[:, None], keys.shape).ravel()
        self.counts = np.bincount(self.answers(entries).ravel() + 1, weights, len(self.keys) + 1)[
            1:
        ]
        shares = (self.counts + 0.5) / np.bincount(self.groups, self.counts + 0.5)[self.groups]
        self.log_priors: Floats32 = np.log(shares).astype(np.float32)

    def answers(self, entries: Entries) -> Ids:
        """(entries, questions) the right option wherever context has a say, or else NO_ANSWER."""
        options = self._index.find(_group_and_option_keys(entries)[1])
        options[entries.word_forms.casings[entries.words] == LOWER, CASING] = NO_ANSWER
        is_open = np.append(np.bincount(self.groups)[self.groups] > 1, False)
        return np.where(is_open[options], options, np.int32(NO_ANSWER))

    def sightings(self, question: int) -> tuple[LabelledWords, Ids, Indices]:
        """The entries that answer a question: their words, options and counts."""
        entries, rows = self._entries, np.flatnonzero(self._options[:, question] != ABSENT)
        words = LabelledWords(entries.word_forms, entries.words[rows], entries.labels[rows])
        return words, self._options[rows, question], entries.counts[rows]

    def choices_by_word(self, attribute_keys: Indices) -> Choices:
        """`choices`, with priors in which each distinct word counts once."""
        counts = np.bincount(self._options.ravel() + 1, minlength=len(self.keys) + 1)[1:]
        return self.choices(attribute_keys)._replace(log_priors=np.log(counts).astype(np.float32))

    def attribute_keys(self) -> Indices:
        """What is worth a vector in the network: features, casings, lemmas and common options."""
        is_open = np.bincount(self.groups)[self.groups] > 1
        common = np.flatnonzero(is_open & (self.counts >= _FEWEST_FOR_AN_ATTRIBUTE))
        common = common[np.argsort(-self.counts[common], kind="stable")[:_MOST_OWN_ATTRIBUTES]]
        options, shared = self._shared_attributes()
        return np.unique(np.append(shared[is_open[options]], self.keys[common]))

    def choices(self, attribute_keys: Indices) -> Choices:
        """The options as the network takes them, each with those of the attributes that it has."""
        options, keys = self._shared_attributes()
        options = np.append(options, np.arange(len(self.keys)))
        attributes = KeyIndex(attribute_keys).find(np.append(keys, self.keys))
        kept = np.flatnonzero(attributes != ABSENT)
        kept = kept[np.argsort(options[kept], kind="stable")]
        starts = starts_of(np.bincount(options[kept], minlength=len(self.keys)))
        return Choices.of(
            self.groups, self.log_priors, starts, attributes[kept], len(attribute_keys)
        )

    def _shared_attributes(self) -> tuple[Indices, Indices]:
        """Pairs of an option and the key of something that it shares with others."""
        entries, examples = self._entries, self.examples[:-1]
        features, others = (np.flatnonzero((self.questions == FEATURES) == x) for x in (1, 0))
        sets = entries.dictionary.feats.take(examples[features]).strings()
        names = [name for feats in sets for name in feats.split("|")]
        owners = features.repeat([feats.count("|") + 1 for feats in sets])
        is_casing, examples = self.questions[others] == CASING, examples[others]
        keys = np.where(
            is_casing, entries.lemma_casings[examples] + 1, entries.lemma_keys[examples]
        )
        return np.append(owners, others), np.append(keys_of(Spans.of(names)), keys)


def _group_and_option_keys(entries: Entries) -> tuple[Indices, Indices]:
    """Each (entries, questions). An option that the entry does not give is NO_KEY."""
    labels, dictionary = entries.labels + 1, entries.dictionary
    subjects = np.column_stack([labels, labels, combined(entries.word_keys, labels)])
    groups = combined(subjects, np.array(QUESTIONS))
    values = np.column_stack([entries.feats_keys, entries.lemma_casings, entries.lemma_keys])
    given = np.column_stack([dictionary.has_feats, dictionary.has_lemma, dictionary.has_lemma])
    return groups, combined(groups, values) * given


def _is_homograph(entries: Entries) -> Array:
    """Whether each entry's word and label have, with some features, more than one usual lemma."""
    labelled = combined(entries.word_keys, entries.labels)
    analysed = combined(labelled, entries.feats_keys)
    _, readings = numbered(combined(analysed, entries.lemma_keys))
    counts = np.bincount(readings, entries.counts * entries.dictionary.has_lemma)
    usual = np.flatnonzero(counts[readings] >= _FEWEST_FOR_A_HOMOGRAPH)
    usual = usual[np.unique(readings[usual], return_index=True)[1]]
    _, analyses = numbered(analysed[usual])
    return np.isin(labelled, labelled[usual[np.bincount(analyses)[analyses] > 1]])

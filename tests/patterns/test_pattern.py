import random
import re
from collections import Counter

import numpy as np
import pytest

import postagger
from postagger.basics.errors import InputError
from postagger.kernels.column import Column
from postagger.kernels.spans import Spans
from postagger.text.text import Text

TAGS = {"a": "ADJ", "n": "NOUN", "v": "VERB"}
WORDS = [
    ("ADJ", "a"),
    ("NOUN", "n"),
    ('"v"', "v"),
    ("[]", "."),
    ('[upos!="NOUN"]', "[av]"),
    ('[word="A"%c | upos="V.*" & !(word="a")]', "[av]"),
]
REPEATS = ["", "", "", "?", "*", "+", "{2}", "{0,2}", "{2,}", "{,3}"]


def tagged(sentences, **columns):
    made = {name: Column.of(Spans.of(cells.split())) for name, cells in columns.items()}
    return Text.of(sentences).with_columns(**made)


def lettered(sentences):
    return tagged(map(list, sentences), upos=" ".join(map(TAGS.get, "".join(sentences))))


def spans(matches):
    return list(zip(matches.starts.tolist(), matches.ends.tolist(), strict=True))


def random_pattern(rng, depth):
    """The same pattern in our language and in that of `re`."""
    if not depth or rng.random() < 0.2:
        ours, theirs = rng.choice(WORDS)
    else:
        parts = [random_pattern(rng, depth - 1) for _ in range(rng.randint(1, 3))]
        joint = rng.choice(["|", " ", " "])
        ours, theirs = (f"({joint.join(halves)})" for halves in zip(*parts, strict=True))
    repeat = rng.choice(REPEATS)
    return ours + repeat, (theirs + repeat).replace(" ", "")


def enumerated(regex, sentences):
    found, base = [], 0
    for sentence in sentences:
        start = 0
        while start < len(sentence):
            ends = range(start + 1, len(sentence) + 1)
            end = max((end for end in ends if re.fullmatch(regex, sentence[start:end])), default=0)
            found += [(base + start, base + end)] * bool(end)
            start = end or start + 1
        base += len(sentence)
    return found


def test_matches_agree_with_enumeration():
    rng = random.Random(0)
    for _ in range(150):
        ours, theirs = random_pattern(rng, 2)
        sentences = ["".join(rng.choices("anv", k=rng.randint(0, 6))) for _ in range(5)]
        assert spans(lettered(sentences).search(ours)) == enumerated(theirs, sentences), ours


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("ADJ+ NOUN", "a+n"),
        ("ADJ*", "a+"),
        ("(ADJ NOUN)+ VERB?", "(an)+v?"),
        ("NOUN []{0,9} VERB", "n.{0,9}v"),
        ("NOUN []{60,140} VERB VERB VERB", "n.{60,140}vvv"),  # more slots than one limb holds
    ],
)
def test_matches_agree_with_re_where_greedy_is_longest(ours, theirs):
    letters = "".join(random.Random(1).choices("anv", k=3000))
    expected = [found.span() for found in re.finditer(theirs, letters)]
    assert expected
    assert spans(lettered([letters]).search(ours)) == expected


def test_a_typed_word_finds_the_typeset_one():
    text = Text.of([["n’t", "n't", "cafe\u0301", "—", "so"]])
    assert text.search('''"n't" | "café"''').starts.tolist() == [0, 1, 2]
    assert text.search('"n’t" | ".."').starts.tolist() == [0, 4]


def test_many_tests_on_two_columns():
    pairs = [(str(word), str(lemma)) for word in range(70) for lemma in range(70)]
    text = tagged([[word for word, _ in pairs]], lemma=" ".join(lemma for _, lemma in pairs))
    either = " | ".join(f'word="{n}" & lemma="{n}"' for n in range(70))
    assert text.search(f"[{either}]").starts.tolist() == list(range(0, 4900, 71))


def test_patterns_that_defeat_restarts_automata_and_backtracking():
    """Each would outlast the suite if it were not linear."""
    count = 500_000
    text = Text(Spans.of(["a"] * count), np.array([0, count]))
    assert len(text.search('"a" | "a"+ "b"')) == count
    assert len(text.search('[]* "a" []{40} "b"')) == 0
    assert len(Text.of([["a" * 5000]]).search('"(a|aa)+b"')) == 0


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r'"\w+"', ["Her", "café", "ÉTÉ", "42"]),
        (r'"\W"', ["?"]),
        (r'"[\w]{4}|\d+"', ["café", "42"]),
        ('"[[:upper:]]+"', ["ÉTÉ"]),
        ('"été"%c', ["ÉTÉ"]),
        (r'"\Acafé\Z"', ["café"]),
        ('"caf"', []),
        ('"[^x]*2"', ["42"]),
        (r"'\?'", ["?"]),
        ("PRP$", ["Her"]),
        ('[xpos="PRP$"]', ["Her"]),
        ('[xpos="nn"%c]', ["café", "ÉTÉ"]),
        ("NOUN CD .", ["ÉTÉ 42 ?"]),
        ("VBN | INTJ", []),  # real tags that no word here has
        ('[feats="Number=Sing"]', ["Her", "café"]),
        ('[feats="Number=Sing" & feats!="Poss=.*"]', ["café"]),
        ('[feats="Tense=Fut"]', []),
        ('[feats=".*Sing.Poss.*"]', ["Her"]),
    ],
)
def test_conditions(pattern, expected):
    text = tagged(
        [["Her", "café", "ÉTÉ", "42", "?"]],
        upos="PRON NOUN NOUN NUM PUNCT",
        xpos="PRP$ NN NN CD .",
        feats="Number=Sing|Poss=Yes Number=Sing _ _ _",
    )
    assert [match.text for match in text.search(pattern)] == expected


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("", "Character 1 .* expected a tag"),
        ("ADJ+ NUON", r"Character 6 .*ADJ\+ ►NUON .*Did you mean NOUN\?"),
        ("running", "'running'. For a word"),
        ("noun", 'mean NOUN.*write "noun"'),
        ('[upos!="NOUN|VREB"]', "no upos 'VREB'. Did you mean VERB"),
        ('[upos="NN"]', r'mean \[xpos="NN"\]'),
        ('[xpos="VX.+"]', "no xpos"),
        ('[lema="be"]', "Character 2 .*Did you mean lemma"),
        ('[lemma="be"]', "no lemma"),
        ('[feats="Tense=Pst"]', "Did you mean Tense=Past"),
        ('[word="be"', "Character 11 .* expected &, . or ]"),
        ("[word=be]", "Character 7 .* quotes"),
        ('"be', "never closed"),
        ("(ADJ NOUN", r"Character 10 .* expected \)"),
        ("ADJ)", "Character 4 .* closes no"),
        ("ADJ+?", "Character 5"),
        ('"?"', "no regular expression"),
        ('"a)(b"', "no regular expression"),
        ('"a"%d', "only flag"),
        ("ADJ{3,2}", "smaller number"),
        ("ADJ{0}", "no word"),
        ("([]{30}){30}", "over 500 words"),
        ("ADJ{" + "9" * 5000 + "}", "over 500 words"),
        ("ADJ " * 6000, "over 20,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_pattern_gets_its_place_and_cause(pattern, message):
    with pytest.raises(InputError, match=message):
        tagged([["dog"]], upos="NOUN", xpos="NN", feats="_").search(pattern)


def test_any_string_is_a_pattern_or_is_refused():
    rng, text = random.Random(2), lettered(["anv"])
    parts = [*"[]()|&!=\"'\\?*+{},%c 1é\n\0\ud800", "ADJ", "word", '[upos="', '"a"', "{2}", "[]"]
    outcomes = Counter()
    for _ in range(1500):
        try:
            text.search("".join(rng.choices(parts, k=rng.randint(1, 6))))
            outcomes["read"] += 1
        except InputError as error:
            outcomes["refused"] += 1
            assert "\n" not in str(error)
    assert min(outcomes["read"], outcomes["refused"]) > 10
    assert len(text.search("(" * 5000 + "ADJ" + ")" * 5000)) == 1


def test_the_views_of_matches():
    reviews = ["We had good food. The café has good food and slow service here.", None, "Big dogs!"]
    matches = postagger.load("english").annotate(reviews).search("ADJ NOUN")
    assert list(matches.counts().items()) == [
        ("good food", 2),
        ("slow service", 1),
        ("Big dogs", 1),
    ]
    assert matches.counts("xpos") == {"JJ NN": 3, "JJ NNS": 1}
    assert [reviews[m.document][m.start : m.end] for m in matches] == list(map(str, matches))
    assert [(token.text, token.xpos) for token in matches[-1]] == [("Big", "JJ"), ("dogs", "NNS")]
    frame = matches.to_pandas(context=8)
    assert frame[["document", "sentence", "start", "end", "left", "right"]].values.tolist() == [
        [0, 0, 7, 16, "We had", "."],
        [0, 1, 31, 40, "café has", "and slow"],
        [0, 1, 45, 57, "food and", "here ."],
        [2, 2, 0, 8, "", "!"],
    ]


@pytest.mark.parametrize("documents", ["", [], "Go."])
def test_no_matches(documents):
    matches = postagger.load("english").annotate(documents).search('ADJ "x"')
    assert (list(matches), matches.counts(), len(matches.to_pandas())) == ([], {}, 0)

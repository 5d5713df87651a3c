"""Expected tokens are parted by spaces, and expected sentences by bars."""

import json
import random
import re
import textwrap
import unicodedata
from itertools import pairwise

import pytest

import postagger
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.text.typography import normalise
from postagger.tokenize import character_offsets, tokenize
from postagger.tokenize.english.rules import split_chunk
from postagger.tokenize.english.splitter import shapes_of
from postagger.tokenize.sentences import LONGEST_SENTENCE


def sentences_of(text):
    batch = tokenize(text)
    starts, ends = character_offsets(batch.words)
    firsts = batch.sentence_starts
    return [text[starts[a] : ends[b - 1]] for a, b in pairwise(firsts)]


@pytest.mark.parametrize(
    "expected",
    [
        "I ‿'m sure she ‿'d ‿'ve said we ca‿n't ‿, and wo‿n't ‿.",
        "DO‿N'T ‿! They ‿’ll say it ‿’s Jo ‿’s",
        "We can‿not ‿, but we ‿'re gon‿na try ‿; i do‿nt know",
        "the girls ‿' ids were ill and well wed",
        "'‿Hello ‿, ‿' said O'Neil at six o'clock",
        "It was '‿John ‿'s ‿' idea",
        "'T‿is the '90s ‿, get 'em ‿, nothin' doin' in the 1980's",
        "a well ‿- ‿known 12 ‿- ‿year ‿- ‿old co-worker ‿'s e-mail",
        "over ‿- ‿the ‿- ‿counter non-stop anti-war",
        "wait ‿— ‿no ‿—— ‿yes ‿-- ‿maybe ‿… ‿so ‿... ‿there",
        "pages 100 ‿– ‿1200 and 1999 ‿- ‿2004",
        "$ ‿1,250.50 ‿, £ ‿3 ‿m ‿, US$ ‿4 ‿, 15 ‿% ‿, .5 and 40 ‿kg",
        "the 21st 3D 5G 12B $ ‿12 ‿B B12 X100K at 9:30 ‿pm",
        "1 ‿, ‿2 ‿, ‿3 and ‿/ ‿or 1 ‿/ ‿2",
        "on 2024-03-01 or 03/01/2024 call 555-867-5309",
        "Dr. Li and Mrs. J. R. Ortiz of Acme Inc. met at 5 p.m. today",
        "See No. 5 and Fig. 2 ‿, but say no ‿.",
        "They sell nails ‿, glue ‿, etc ‿.",
        "Heat it to 450 ‿F ‿. Wait",
        "AT&T does R&D in C++ and C# w/o pay",
        "( ‿https://example.org/a_(b)?c=d&e=f#g ‿) ‿, www.example.org ‿.",
        "see https://example.org/x ‿— ‿or example.com/y ‿!",
        "< ‿first.last+tag@mail.example.org ‿> ‿, @some_one #topic # ‿1",
        "open notes_v2.txt and call os.path or __init__ on snake_case",
        "fine :) really ‿:-( ok ;D <3 ^_^",
        "yes ‿👍🏽 ‿👨‍👩‍👧‍👦 ‿🇮🇪 ‿🇧🇷 ‿❤️ ‿🏳️‍🌈 ‿no 1️⃣",
        "What ‿?! No ‿!!! *** ---",
        "It fell ‿. ‿[ ‿12 ‿] Then",
        "a .NET app ‿, * ‿.csv ‿, 1e-5 ‿, ( ‿.tar.gz ‿) and .env files",
        "but we left . ‿then it rained",
        "call io.StringIO or fmt.Println ‿( ‿x ‿)",
        "he pass'd o'er th' hill to-day ‿, day ‿- ‿to ‿- ‿day ‿, OK'd it",
        "and Jo ‿'d say who ‿'d go 'twixt '‿o ‿'",
        "from -5 ‿°C ( ‿-0.5 ‿) to 98.6 ‿°F at 45 ‿° and 3 ‿- ‿5 ‿mcg at 1 - ‿2:30",
        "do‿n&#39;t ‿, it ‿&#x27;s &quot;‿AT&amp;T ‿&quot; &amp; caf&eacute; &lt;3 a ‿&nbsp; ‿b",
        "Take 2 tabs. daily ‿, 5 ‿mg. b.i.d. or open a tab ‿. then wait",
        "add 10 ‿µg to 4 ‿m² at 120 ‿mmHg",
        "in 12 F.3d 34 and 5 N.E.2d 6 ‿, as Hosp. ‿, Wkly. ‿; say",
        "write to jo@example.org ‿. ‿Thanks ‿, not Jo@Example.Org or jo@mail.In.example",
        "here‿s notes ( ‿2 ‿) ‿.doc ‿, you‿ll need it @ ‿9:30 ‿, @9lives",
        "naïve Zoë ‿'s Ångström हिन्दी ශ්\u200dරී слово ‿.",
    ],
)
def test_tokens(expected):
    """A tie marks where the text has no space."""
    text = expected.replace(" ‿", "").replace("‿", "")
    assert tokenize(text).words.strings() == expected.replace("‿", " ").split()


@pytest.mark.parametrize(
    "expected",
    [
        "It rained.|Did it stop?|Never!|We left.",
        "Prof. Adeyemi met Mr. and Mrs. Cole on Jan. 5 in St. Louis.",
        "Pack light, i.e. one bag, cf. Table 2, approx. five kilos.",
        "Smith et al. (2019) agree, as does J. K. Tan.",
        "The U.S. Army left at 6 a.m. Monday.",
        "She works for Acme Inc.|He does not.",
        "We met at 5 p.m.|Then we ate.",
        "Bring pens, paper, etc.|Lunch is free.",
        "He said no.|She said yes.",
        "It is No. 7 on p. 12 of vol. 3.",
        "It cost 3.50.|That is cheap.",
        "“So it is,” said I.|Marta smiled.",
        "“Run!” cried the boy.|“Where?” Mr. Okoye asked.|“Home!” I said.",
        "'Who is it?' she asked.|'Me.'|The door opened.",
        '"Go away!"|She slammed the door.',
        '"It is late."|Tom said nothing.',
        "He left (nobody knows why!) and never wrote.",
        "He left.|(Nobody knows why.)|We stayed.",
        "Alas! who can say what became of them?",
        "It was a home . . . for every family.",
        "Well... maybe not.",
        "The dam broke.[3]|Towns flooded. [4] [5]|Few died.[citation needed]|It was rebuilt.",
        "1. Boil the water.|2. Add the rice.",
        "III. The Storm",
        "Bring these:|• a torch|• a map",
        "We won! 🎉|See you there. :)|Bring food.",
        "It was _over._|_Nobody_ spoke.",
        "Please find The Wind in the Willows and tell Anna I called.",
        "“I never—”|“Hush.”|“But—”|He stopped.",
        "It follows from Eq. (3) at once.",
        "Visit example.com.|It is free.",
        "Read Phil. 4:13 and 1 Cor. 13 aloud.|I met Phil.|40 people came.",
        "See Fed. R. Evid. 403 and 12 F. Supp. 2d 34 (9th Cir. 1998).|It was fed.|Ann left.",
        "Cut it 12 in. wide.|Then come in.|Dinner is ready.",
        "It is in Art. IV, Fig. S2 and Isa. xl. 3.|Id. at 9.|Rep. Diaz read it Sat. and Sun. too.",
        "At 5 p.m. Marta left.|We open at 9 a.m. GMT.|We shut at 6 p.m.|Visitors must leave.",
        "Take one b.i.d.|Alcohol is unsafe.|Keep the max. dose low.",
        "It sued the Bd. of Educ. and lost.|See J. Am. Chem. Soc. 12 for more.",
        "Do ten reps.|Rest 200 ms.|Ask my prof.|Reps. Li and Ms. Roy met ms. diaz.",
        "i got there late.|the shop was shut.",
    ],
)
def test_sentences(expected):
    assert sentences_of(expected.replace("|", " ")) == expected.split("|")


@pytest.mark.parametrize(
    "expected",
    [
        "It was built in 1902.|The roof came later.",
        "It was built in 1902.|Fire took it.",
        "Rents rose by 4%.|Tenants were angry.",
        "We flew to Oslo.|It was cold.",
        "We all went home early.|Marta stayed behind.",
        "She moved to the U.S.|He did not.",
        "It works!|Tell everyone.|Why?|Because it does.",
        'He said "stop."|Then he left.',
        "Then call System.Console for it.",
        "See section 3.Results are there.",
    ],
)
def test_sentences_with_no_space_between(expected):
    assert sentences_of(expected.replace("|", "")) == expected.split("|")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't, it’s Jo's. We CANNOT.", ["don't", "it’s", "Jo's", "CANNOT"]),
        (
            "gonna dunno shouldn't've dont y'all",
            ["gonna", "dunno", "shouldn't've", "dont", "y'all"],
        ),
        ("We left the U.S. It's the U.K.'s turn, etc. I'm off.", ["It's", "U.K.'s", "I'm"]),
        ("The girls' room has 'no boys' on the twins' door", ["girls'", "twins'"]),
        ("alot of 5m well-known do n't _Jo_'s (it)'s", []),
    ],
)
def test_multiwords(text, expected):
    found = tokenize(text)
    words, (firsts, lasts, forms) = found.words.strings(), found.multiwords
    assert forms.strings() == expected
    assert ["".join(words[a:b]) for a, b in zip(firsts, lasts, strict=True)] == expected


def test_no_multiword_crosses_a_sentence():
    found = tokenize("Jo" + "'s" * (LONGEST_SENTENCE + 5))
    assert len(found) == 2
    assert found.multiwords.starts.tolist() == found.sentence_starts[:-1].tolist()


def test_a_run_of_combining_marks_is_sorted_in_short_pieces():
    """Sorting the whole run would put the marks below before those above, and take minutes."""
    word = "a" + "\u0301\u0316" * 200_000
    [[token]] = postagger.load("english").annotate(word)
    assert token.text == word
    assert max(map(len, re.findall("\u0316+", normalise(word)))) <= 64


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\r\r", "\n \t\n", "\n\n\n", "\u2029"])
def test_a_blank_line_ends_a_sentence(gap):
    assert sentences_of(f"Dear Dr.{gap}and so on") == ["Dear Dr.", "and so on"]


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\r", " \n  ", "\n\f"])
def test_a_line_break_does_not(gap):
    assert len(sentences_of(f"We went to{gap}London by train.")) == 1


def test_shared_cases(shared):
    lines = (shared / "cases" / "english.jsonl").read_text("utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if {"words", "sentences"} & set(case)]
    assert cases
    for case in cases:
        if "words" in case:
            assert tokenize(case["text"]).words.strings() == case["words"]
        else:
            assert sentences_of(case["text"]) == case["sentences"]


PROSE = (
    '"Where\'s the café?" Zoë asked. "It isn\'t far," said É. Durand, "but it\'s shut." '
    "They'd walked from St. Denis, i.e. six miles; the boys' feet hurt. 'Never again!' "
    "Nobody cared. It cost $4.50 (or so). We left the U.K. The rain followed."
)


def outline(text):
    """Words without typography or markup, sentence by sentence."""
    batch = tokenize(text)
    words, firsts, markup = batch.words.strings(), batch.sentence_starts, set(batch.markup)
    return [
        [normalise(words[index]) for index in range(a, b) if index not in markup]
        for a, b in pairwise(firsts)
    ]


@pytest.mark.parametrize(
    "typeset",
    [
        lambda text: (
            re.sub(r"(?<!\S)'", "‘", re.sub(r'(?<!\S)"', "“", text))
            .replace('"', "”")
            .replace("'", "’")
        ),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(" ", "\u202f"),
        lambda text: textwrap.fill(text, 17),
        lambda text: textwrap.fill(text, 23).replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("walked", "wal\u00adked"),
        lambda text: re.sub(r"\b(far|Zoë|Nobody|cared|boys|They|again)\b", r"_\1_", text),
        lambda text: text.replace("Never again!", "_Never again!_").replace(
            "The rain", "_The rain_"
        ),
        lambda text: f"_{text}_",
    ],
)
def test_typography_changes_nothing(typeset):
    assert typeset(PROSE) != PROSE
    assert len(outline(PROSE)) == 8
    assert outline(typeset(PROSE)) == outline(PROSE)


def test_italics_are_markup():
    batch = tokenize("From the U.S. It is _not at all_ a_b, _ or __x__.")
    words = batch.words.strings()
    assert [words[index - 1 : index + 2] for index in batch.markup] == [
        ["is", "_", "not"],
        ["all", "_", "a_b"],
    ]


def test_a_chunk_splits_as_its_shape_does():
    rng = random.Random(0)
    parts = "Word word WORD does n't 's can not etc Mr co com www http :// 2024 15 3 kg é ’ iii"
    parts = [*parts.split(), "&#39;", "&amp;", "'d", "Matt", "day", "to", *".,-'\"(@/_&$:;°"]
    chunks = Numbering()
    chunks.add(Spans.of(["".join(rng.choices(parts, k=rng.randint(1, 5))) for _ in range(5000)]))
    shapes = shapes_of(chunks.spans()).strings()
    assert len(set(shapes)) < len(shapes)
    for chunk, shape in zip(chunks.spans().strings(), shapes, strict=True):
        assert split_chunk(chunk) == split_chunk(shape), chunk

import pytest

from postagger.basics.errors import InputError
from postagger.corpus import read_lexicon

TAGS = ["NOUN", "PROPN", "SYM", "VERB"]


def test_entries(tmp_path):
    text = "\ufeff# Our terms\r\nPython PROPN \r\n\r\nNew York\tpropn\r\n"
    text += "# SYM\r\nrun NOUN\nrun  VERB NOUN"
    (tmp_path / "a").write_bytes(text.encode())
    assert read_lexicon(tmp_path / "a", TAGS) == {
        "Python": ["PROPN"],
        "New York": ["PROPN"],
        "#": ["SYM"],
        "run": ["NOUN", "VERB"],
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("b NOUN NAME", "the model has no tag 'NAME'"),
        ("#b X", "the model has"),
        ("b", "'b' has no"),
    ],
)
def test_bad_lines(tmp_path, line, message):
    (tmp_path / "a").write_text(f"a NOUN\n\n{line}\n")
    with pytest.raises(InputError, match=f"a:3: {message}"):
        read_lexicon(tmp_path / "a", TAGS)


def test_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "a").write_text('"word"\t"tag"\n"1,000"\t"SYM"\t\n\t\t\n"6"""\tNOUN\tSYM\n')
    assert read_lexicon(tmp_path / "a", TAGS) == {"1,000": ["SYM"], '6"': ["NOUN", "SYM"]}
    (tmp_path / "a").write_text("café NOUN", "cp1252")
    with pytest.raises(InputError, match=r"not utf-8\. Save it as UTF-8"):
        read_lexicon(tmp_path / "a", TAGS)

import csv

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from postagger.basics.errors import InputError
from postagger.series import Options, write_table
from postagger.series.panel import Panel
from postagger.series.tables import GivenTable

CLEAN = """person,date,sleep,steps,place,mood
007,2024-03-12,7.5,1200,home,3
007,2024-03-14,,15000,work,
7,2024-03-12,-0.25,,home,2
"""
COLUMNS = {"subject": "person", "time": "date", "label": "mood"}
COLUMNS |= {"features": "sleep", "counts": "steps", "categorical": "place"}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "t.csv").write_bytes(text.encode(options.get("encoding", "utf-8")))
        return Panel.read(tmp_path / "t.csv", Options(**COLUMNS | options))

    return read


def assert_is_the_clean_table(rows):
    assert rows.subjects.tolist() == ["007", "007", "7"]
    assert (rows.times / 86400).tolist() == [19794, 19796, 19794]
    assert_array_equal(rows.numbers, [[7.5, 1200], [np.nan, 15000], [-0.25, np.nan]])
    assert rows.categories.tolist() == [["home"], ["work"], ["home"]]
    assert rows.labels.tolist() == ["3", "", "2"]


def dated(twelfth, fourteenth):
    return CLEAN.replace("2024-03-12", twelfth).replace("2024-03-14", fourteenth)


HEADER, *BODY = CLEAN.splitlines(keepends=True)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "thousands": EUROPEAN.replace("1200", "1.200").replace("15000", "15 000"),
    "quoted numbers": CLEAN.replace("7.5", '"7,5"').replace("-0.25", '"−0,25"'),
    "quoted thousands": CLEAN.replace("15000", '"15,000"'),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n\n,,,,,\n  \n"),
    "title": "Moods, by person, March\n\n" + CLEAN,
    "padded title": "Moods;;;;;\n;;;;;\n" + EUROPEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "names": " Person , DATE,Sleep ,steps,place,Mood\n" + "".join(BODY),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": HEADER + "".join(BODY).replace("\n", ",\n"),
    "NA": CLEAN.replace(",,", ",NA,").replace("work,", "work,n/a"),
    "reversed": HEADER + "".join(BODY[::-1]),
    "joined": HEADER + BODY[0] + HEADER + "".join(BODY[1:]),
    "float labels": CLEAN.replace(",3\n", ",3.0\n"),
    "letter case": CLEAN.replace("home,2", "Home,2"),
    "full width": CLEAN.replace("7.5", "７．５"),
    "day first": dated("12/03/2024", "14/03/2024"),
    "month first": dated("3/12/2024", "3/14/2024"),
    "short years": dated("12.03.24", "14.03.24"),
    "month names": dated("12-Mar-24", '"Thursday, March 14th, 2024"'),
    "times": dated("2024-03-12T23:30:00-08:00", "2024/3/14 0:05"),
    "compact": dated("20240312", "20240314"),
    "mixed": dated("2024-03-12", "14/03/2024"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_table_as_people_save_it_equals_the_clean_one(read, form):
    assert_is_the_clean_table(read(SAME[form]))


def test_options_settle_what_the_table_cannot(read):
    assert_is_the_clean_table(read(CLEAN, encoding="utf-16"))
    assert_is_the_clean_table(read(dated("24/03/12", "24/03/14"), date_order="ymd"))
    doubtful = dated("01/02/2024", "03/02/2024")
    assert np.diff(read(doubtful, date_order="dmy").ticks)[0] == 2
    assert np.diff(read(doubtful, date_order="mdy", step="day").ticks)[0] == 60
    doubtful = CLEAN.replace("7.5", '"7,500"').replace("-0.25", "1")
    assert [read(doubtful, decimal=mark).numbers[0, 0] for mark in ".,"] == [7500, 7.5]


def test_a_data_frame_of_any_types_equals_the_file():
    frame = pd.DataFrame(
        {
            "person": pd.Categorical(["007", "007", "7"]),
            "date": pd.to_datetime(
                ["2024-03-12 23:00", "2024-03-14 01:00", "2024-03-12 00:00"]
            ).tz_localize("Asia/Tokyo"),
            "sleep": [7.5, None, -0.25],
            "steps": pd.array([1200, 15000, None], "Int64"),
            "place": ["home", "work", "home"],
            "mood": [3, np.nan, 2],
        }
    )
    assert_is_the_clean_table(Panel.read(frame, Options(**COLUMNS)))


def test_one_column_with_decimal_commas(read):
    rows = read("x\n1,5\nNA\n2,25\n", **dict.fromkeys(COLUMNS))
    assert_array_equal(rows.numbers[:, 0], [1.5, np.nan, 2.25])
    with pytest.raises(InputError, match="no header"):
        read("1.5,2\n3,4\n", **dict.fromkeys(COLUMNS))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (dated("01/02/2024", "03/02/2024"), "row 2: '01/02/2024'.*--date-order dmy or"),
        (dated("24/03/12", "24/03/14"), "--date-order ymd"),
        (dated("13/03/2024", "03/14/2024"), "row 3: .* not in the order of the others"),
        (dated("2024-03-12", "2024-02-30"), "row 3: '2024-02-30' in column 'date' is not a date"),
        (dated("12 March", "14 March"), "row 2: .* is not a date"),
        (dated("2024-03-12", ""), "row 3: .* gives no time"),
        (dated("1", "2.5"), "row 3: '2.5' .* is not a date or a whole number"),
        (dated("1710201600", "1710374400"), "172,800 apart, so they are not days"),
        (dated("2024-03-12", "2024-03-12 18:00"), "row 3: subject '007' already .* in row 2"),
        ("Title\n\n" + CLEAN.replace("7.5", "about 7"), "row 4: 'about 7' in column 'sleep'"),
        (CLEAN.replace("7.5", "inf"), "row 2: 'inf'"),
        (CLEAN.replace("7.5", '"7,500"').replace("-0.25", "1"), "row 2: '7,500'.*--decimal"),
        (CLEAN.replace("7.5", "7,5"), "t.csv:2: more cells than the header"),
        (CLEAN.replace("1200", "-4"), "row 2: '-4' in column 'steps' is not a count"),
        (CLEAN.replace("sleep", "sleeps"), "no column 'sleep'. Did you mean 'sleeps'"),
        (CLEAN.replace("steps", "sleep"), "2 columns are called 'sleep'"),
        (CLEAN.replace("\n7,", "\n,"), "row 4: .* names no subject"),
        (CLEAN.replace("work", '"work'), "t.csv:3: a quote in this row is never closed"),
        (CLEAN.replace("\n", ",\n").replace("7.5", "7,5"), "row 2: '3' .* is beyond the header"),
        (HEADER, "no rows"),
        ("", "no rows"),
    ],
)
def test_a_fault_is_refused_with_its_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_row_may_be_long_but_not_endless(read):
    wide = [row + "".join(f",{'x' * 20}{n}" for n in range(9000)) for row in CLEAN.splitlines()]
    assert_is_the_clean_table(read("\n".join(wide)))
    with pytest.raises(InputError, match="over 10,000 columns"):
        read("a," * 10_001 + "\n1\n")
    with pytest.raises(InputError, match="most rows have far fewer"):
        read(wide[0] + "\n1" * 5000)


def test_a_written_table_equals_what_pandas_writes(tmp_path):
    frame = pd.DataFrame(
        {
            "a,b": ['say "hi"', None, "one\ntwo"],
            "day": pd.to_datetime(["2024-03-12", None, "2024-03-14"]),
            "x": [1 / 3, np.nan, -1e-300],
            "n": pd.array([1, None, -3], "Int64"),
            "kind": pd.Categorical(["p", "q", None]),
            "p": [1 / 3, 1e-300, 1],
        }
    )
    for part in (frame, frame[["x"]], frame[:0]):
        write_table(part, tmp_path / "t.csv")
        expected = part.to_csv(index=False, lineterminator="\r\n")
        assert (tmp_path / "t.csv").read_bytes().decode() == expected
    write_table(frame[["p"]], tmp_path / "t.csv", digits=3)
    assert (tmp_path / "t.csv").read_text().split() == ["p", "0.333", "1e-300", "1"]


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    notes = ["=1+1", "+A1", "-2+3", "@SUM(1)", " =x", "a\r=b", "-2.5"]
    write_table(pd.DataFrame({"=id": "-7", "note": notes, "x": -1.5}), tmp_path / "t.csv", ["=id"])
    with (tmp_path / "t.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=id", "note", "x"]
    expected = ["'=1+1", "'+A1", "'-2+3", "'@SUM(1)", "' =x", "a\r=b", "-2.5"]
    assert rows == [["'-7", note, "-1.5"] for note in expected]


@pytest.mark.parametrize(
    ("name", "separator"), [("t.csv", ","), ("t.tsv", "\t"), ("t.tsv.gz", "\t")]
)
def test_a_written_table_reads_back_row_for_row(tmp_path, name, separator):
    notes = ['"', "=1+1", "'=x", 'say "a,b"', "one\ntwo", "a\tb", "-", "", "@home", '"open']
    write_table(pd.DataFrame({"n": range(len(notes)), "=note": notes}), tmp_path / name)
    assert GivenTable.of(tmp_path / name, [], "utf-8").column("=note").tolist() == notes
    theirs = pd.read_csv(tmp_path / name, sep=separator, keep_default_na=False)["'=note"]
    assert theirs.tolist() == [
        f"'{note}" if note[:2] in ["=1", "'=", "@h"] else note for note in notes
    ]
    write_table(pd.DataFrame({"alone": ["a", "", " ", None]}), tmp_path / name)
    assert len(pd.read_csv(tmp_path / name, sep=separator)) == 4

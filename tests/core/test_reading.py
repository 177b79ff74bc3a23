"""A file as people save it gives the result of a clean one, or a message."""

import csv
import gzip
import io
import json
import re
from datetime import date, timedelta
from pathlib import Path

import duckdb
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drift_explorer import InputError, audit, recovery, split
from drift_explorer.sources.columns import numbers, order
from drift_explorer.sources.files import unpacking
from drift_explorer.sources.tables import table as tables

DAYS = [date(2024, 1, 25) + timedelta(3 * index) for index in range(6)]
HEADER = ["round", "score", "rescore", "note"]
ROWS = [
    [day, 1200.5 + 7.25 * index**2, 1190.25 + index if index else "", "café"]
    for index, day in enumerate(DAYS)
]


def table(rows=ROWS, header=HEADER, above=(), below=(), **dialect):
    written = io.StringIO()
    csv.writer(written, **{"lineterminator": "\n"} | dialect).writerows(
        [*above, header, *rows, *below]
    )
    return written.getvalue()


def changed(column, change):
    return [
        [change(cell) if index in column and cell != "" else cell for index, cell in enumerate(row)]
        for row in ROWS
    ]


def european(number):
    return f"{number:,}".translate(str.maketrans(".,", ",."))


RECORDS = [
    dict(zip(HEADER, [str(row[0]), row[1], row[2] or None, row[3]], strict=True)) for row in ROWS
]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
SAME = {
    "tabs": table(delimiter="\t"),
    "semicolons and decimal commas": table(changed((1, 2), european), delimiter=";"),
    "thousands": table(changed((1, 2), "{:,}".format)),
    "a byte order mark": "\ufeff" + table(),
    "CRLF": table(lineterminator="\r\n"),
    "CR": table(lineterminator="\r"),
    "titles": table(above=[["Nightly, as of May"], [], ["Owner", "ops", "", ""]]),
    "empty rows": table([*ROWS[:2], [], ["", "", "", ""], *ROWS[2:]]),
    "a total and a note": table(below=[["Total", 7000, 6000], [], ["Source: the nightly job"]]),
    "the header again": table([*ROWS[:3], HEADER, *ROWS[3:]]),
    "newest first": table(ROWS[::-1]),
    "NA": table().replace(",,", ",NA,"),
    "a row of units": table([["", "ms", "(ms)", "-"], *ROWS]),
    "names in another case": table(header=[" Round", "SCORE", "Re-score ", "note"]),
    "an unused name twice": table([[*row, "x"] for row in ROWS], [*HEADER, "note"]),
    "cells over several lines": table(changed((3,), lambda note: 'one,\n\n"two"')),
    "day first": table(changed((0,), "{:%d/%m/%Y}".format)),
    "month first": table(changed((0,), "{:%m/%d/%y}".format)),
    "dotted dates": table(changed((0,), "{:%d.%m.%Y}".format)),
    "names of months": table(changed((0,), "{:%B %d, %Y}".format)),
    "JSON Lines": LINES,
    "JSON Lines cut short": LINES + '{"round": "2024-03',
    "a JSON array": json.dumps(RECORDS, indent=1),
}


@pytest.fixture
def clean(write):
    result = split(write(table(), "clean.csv"))
    assert result.summary["learning_total"].value == pytest.approx(
        sum(row[1] - row[2] for row in ROWS[1:])
    )
    return result.cells


@pytest.mark.parametrize("name", SAME)
def test_the_same_result(name, write, clean):
    assert split(write(SAME[name])).cells == clean
    assert Path("log.csv").read_bytes() == SAME[name].encode()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_encodings(encoding, write, clean):
    assert split(write(table(), encoding=encoding), where="note=CAFÉ").cells == clean


def test_other_containers(write, clean):
    frame = pandas.read_csv(write(table()), parse_dates=["round"])
    with pandas.ExcelWriter("log.xlsx") as book:
        pandas.DataFrame({"about": ["nothing"]}).to_excel(book, sheet_name="Read me")
        frame.to_excel(book, sheet_name="Data", startrow=2, index=False)
    texts = {name: object for name, kind in frame.dtypes.items() if kind == "str"}
    with duckdb.connect() as database:  # version 1.4.0 does not know the type "str"
        database.from_df(frame.astype(texts)).to_parquet("log[1].parquet")
    Path("log.csv.gz").write_bytes(gzip.compress(table().encode()))
    for log in (frame, frame.set_index("round"), "log.xlsx", Path("log[1].parquet"), "log.csv.gz"):
        assert split(log).cells == clean


def test_nested_and_late_json_keys(write):
    lines = [{"round": index, "m": {"a/b": 1.0 * index}} for index in range(300)]
    lines[-1]["rescore"] = 290
    result = split(write("\n".join(map(json.dumps, lines))), score="m.a/b")
    assert result.summary["learning_total"].value == 9


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "is empty"),
        ("round,score,rescore\n", "no rows to use"),
        (
            "round,points,rescore\n1,2,3\n",
            "no column 'score'. Name one with --score. It has 'round', 'points'",
        ),
        (
            "Title\n\nround,score,rescore\n1,2,\n\n\n2,oops,3\n",
            "row 7: 'oops' in 'score' is not a number",
        ),
        ("round,score,rescore\n1,inf,\n2,1,3\n", "row 2: 'inf'"),
        ("round,score,score,rescore\n1,2,3,4\n", "Choose between 'score (1)' and 'score (2)'"),
        ("round,score,rescore\n1,2,\n2,0,5,0,4\n3,1,1\n", "row 3 has more cells"),
        ('round,score,rescore\n1,2,\n2,"3,4\n3,1,1\n', "row 3 has a quote that does not close"),
        ('round,score,rescore\n1,2,\n2,"3,4\n3,"1",1\n', "a quote that does not close"),
        ("round;score;rescore\n1;1,234;\n2;1,300;1,200\n", "Give --decimal"),
        ("round;score;rescore\n1;1.234;\n2;1.300;1.200\n", "Give --decimal"),
        ("round;score;rescore\n1;0,5;\n2;0.7;0,6\n", "row 2: '0,5'"),
        ("round,score,rescore\n01/02/2024,1,\n02/01/2024,2,1\n", "Give --dates"),
        ("round,score,rescore\n13/02/2024,1,\n02/14/2024,2,1\n", "the other way round"),
        ("round,score,rescore\nalpha,1,\nbeta,2,1\n", "cannot be put in order"),
        ("round,score,rescore\n1,1,\n2,2,1\n2,3,1\n", "row 4 has the same round as row 3"),
        ('{"round": 1, "score": 1}\n{"round": 2,\n{"round": 3}\n', "is damaged"),
        ("PK\x03\x04 and no more", "not a whole xlsx file"),
    ],
)
def test_a_fault_names_its_place(text, says, write):
    with pytest.raises(InputError, match=re.escape(says)):
        split(write(text))


def test_flags_settle_what_is_ambiguous(write):
    log = write("round;score;rescore\n01/02/2024;1,000;\n02/01/2024;3,000;2,000\n")
    assert split(log, decimal="comma", dates="month-first").summary["naive_total"].value == 2
    assert (
        split(log, decimal="point", dates="day-first", rescore="none").summary["naive_total"].value
        == -2000
    )


def test_rows_left_out_are_accounted_for(write):
    text = "unit,found,team\na,1,x\n\n,1,x\nb,oops,y\nA,0,X\n"
    result = audit(write(text), where="team!=y")
    assert result.input["rows_used"] == 2
    assert [(each["reason"], each["first"]) for each in result.input["rows_left_out"]] == [
        ("empty", [3]),
        ("not wanted by --where", [5]),
        ("no 'unit'", [4]),
    ]
    assert {"case_merged", "rows_left_out"} <= {warning.code for warning in result.warnings}
    assert len(audit("log.csv", where="team!=y", keep_case=True).cells) == 2


def test_names_and_cells_are_never_sql(write):
    name = "x\"'); DROP TABLE log; --"
    log = write(
        table([[2, 1, 0, name], [3, 1, 1, "b"]], ["baseline", name, "oracle", "group"]),
        "it's *.csv",
    )
    assert (
        recovery(log, policy=name, where=f"group={name}")
        .cell(policy=name)
        .metrics["recovery"]
        .value
        == 0.5
    )


def test_limits_refuse(write, monkeypatch):
    monkeypatch.setattr(tables, "MOST_ROWS", 3)
    with pytest.raises(InputError, match="over 3 rows"):
        split(write(table()))
    monkeypatch.setattr(unpacking, "MOST_BYTES", 10)
    with pytest.raises(InputError, match="the limit"):
        split("log.csv")


@pytest.mark.parametrize("log", ["nowhere.csv", ".", "~nobody-at-all/log.csv", 42])
def test_what_is_no_log(log):
    with pytest.raises(InputError, match=r"Cannot read|a path or a data frame"):
        split(log)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12.5%", 0.125),
        ("Yes", 1),
        ("FALSE", 0),
        ("−3", -3),
        ("(4.5)", None),
        ("$1,200", 1200),
        ("1 200.5", 1200.5),
        ("１２", 12),
        ("1,2", None),
        ("1.2.3", None),
        ("12 kg", None),
    ],
)
def test_spellings_of_numbers(text, value):
    assert numbers.parse(text, ".") == value


@given(st.floats(-1e12, 1e12).map(lambda value: round(value, 2)))
def test_any_number_survives_both_conventions(value):
    assert numbers.parse(f"{value:,}", ".") == numbers.parse(european(value), ",") == value


@pytest.mark.parametrize(
    "texts",
    [
        ["2", "9", "10"],
        ["round 2", "Round 10"],
        ["v1.9", "v1.10"],
        ["Q4 2023", "Q1 2024"],
        ["2023-W52", "2024-W01"],
        ["Jan", "February", "Apr", "Dec"],
        ["Dec-23", "Jan-24"],
        ["12/2023", "1/2024"],
        ["2024-01-01T10:00+05:00", "2024-01-01T08:00Z"],
    ],
)
def test_periods_never_sort_as_text(texts):
    places = order.places(texts, "auto")
    assert places == sorted(set(places))


def rising(labels):
    rows = (f"{label},{place},{place - 1}\n" for place, label in enumerate(labels.split(";")))
    return "round,score,rescore\n" + "".join(rows)


@pytest.mark.parametrize(
    "labels",
    [
        "11/23;12/23;01/24;02/24",
        "11.2023;12.2023;01.2024;02.2024",
        "Q3 23;Q4 23;Q1 24;Q2 24",
        "1.8;1.9;1.10;1.11",
        "0.5;1.0;1.25;1.5",
        "Jan;Feb;Mar;Apr",
    ],
)
def test_short_labels_keep_their_order(labels, write):
    assert split(write(rising(labels))).summary["naive_total"].value == 3


@pytest.mark.parametrize("labels", ["Nov 23;Dec 23;Jan 24", "30-Dec;31-Dec;2-Jan", "Dec;Jan"])
def test_labels_across_an_unnamed_new_year_are_refused(labels, write):
    with pytest.raises(InputError, match="Write each year in full"):
        split(write(rising(labels)))


@pytest.mark.parametrize(
    "text",
    [
        ",unit,visits,found\n0,North,100,10\n1,South,50,10\n2,Total,150,20\n",
        "unit,visits,found\nNorth,100,10\nSouth,50,10\nAll,150,20\n",
        "unit,visits,found\nNorth,100,10\nNorth Total,100,10\nSouth,50,10\nSouth Total,50,10\n",
    ],
)
def test_totals_are_not_counted_twice(text, write):
    assert audit(write(text)).summary["visits"].value == 150


def test_an_unlabelled_sum_is_no_state(write):
    result = recovery(write("baseline,policy,oracle\n10,8,5\n10,7,5\n12,8,5\n32,23,15\n"))
    assert result.cells[0].n == 3


def test_one_columns_decimal_comma_settles_anothers_points(write):
    log = write("baseline\tpolicy\toracle\n1.200\t900,5\t800,5\n1.500\t950,5\t700,5\n")
    assert recovery(log).cells[0].metrics["gain"].value == 424.5


def test_na_names_no_plan_but_may_name_a_unit(write):
    log = write("round,plan,score,rescore\n1,NA,0.5,NA\n2,NA,0.6,NA\n")
    assert [each.code for each in split(log).warnings] == ["missing_rescore"]
    assert "odd_label" in [each.code for each in audit(write("unit,found\nNA,1\nEU,0\n")).warnings]


def test_a_json_array_may_be_nested(write):
    records = '[\n{"round": 1,\n"m": {"a": 1}},\n{"round": 2, "m": {"a": 3, "b": 2}}]'
    assert split(write(records), score="m.a", rescore="m.b").summary["learning_total"].value == 1


def test_the_special_columns_of_pandas():
    days = pandas.date_range("2024-01-01", periods=2, freq="MS", tz="Europe/Berlin")
    log = pandas.DataFrame({"period": days, "unit": pandas.cut([1, 9], 2), "found": 1})
    log["unused"] = pandas.period_range("2024", periods=2, freq="M")
    assert audit(log, every="month").input["periods"] == ["2024-01-01", "2024-02-01"]
    matrix = pandas.DataFrame([[5, 4], [3, 6]], [2020, 2021], [2020, 2021])
    assert split(matrix, matrix=True).summary["learning_total"].value == 2


def test_counts_with_exponents(write):
    log = write("unit,visits,found\na,1.440e+03,3\nb,2.100e+03,4\n")
    assert audit(log).summary["visits"].value == 3540

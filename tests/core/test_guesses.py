"""Where a file can be read two ways, the reader names the row, and does not pick one."""

import json
from datetime import date, timedelta
from pathlib import Path

import duckdb
import openpyxl
import pandas
import pytest

from drift_explorer import InputError, audit, split, versus
from drift_explorer.sources.files.unpacking import zipfile
from tests.core.test_reading import rising
from tests.core.test_sources import codes, put, zipped


def scores(log, **settings):
    result = versus(log, **{"noise": 0.001} | settings)
    return {cell.key["plan"]: round(cell.metrics["score"].value, 6) for cell in result.cells}


@pytest.mark.parametrize("name", ["mean", "Average", "all", "overall", "avg"])
@pytest.mark.parametrize("score", [0.42, 0.45])  # the others' mean, and the best
def test_a_plan_is_never_dropped_for_its_name(name, score, write):
    log = write(f"plan,score\nfirst,0.41\nlast,0.43\n{name},{score}\n")
    assert scores(log)[name] == score
    (warning,) = [each for each in versus(log, noise=0.001).warnings if each.code == "odd_label"]
    assert "row 4" in warning.message
    assert "--where" in warning.message


@pytest.mark.parametrize("row", ["Total,0.84", "Sum,0.84", "Grand total,0.42"])
def test_a_true_row_of_totals_is_no_plan(row, write):
    assert scores(write(f"plan,score\na,0.41\nb,0.43\n{row}\n")) == {"a": 0.41, "b": 0.43}


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_a_row_of_means_is_left_out_wherever_it_stands(place, ending):
    rows = [("sums", 0.2, 0.3), ("maps", 0.4, 0.7), ("code", 0.9, 0.8)]
    rows.insert(place, ("Average", 0.5, 0.6))
    frame = pandas.DataFrame(rows, columns=["task", "old", "new"])
    saved = frame.to_json(orient="records", lines=True)
    log = put(f"log.{ending}", frame.to_csv(index=False) if ending == "csv" else saved)
    read = versus(log, score="old,new").input
    assert (read["rows_used"], read["rows_left_out"][0]["reason"]) == (3, "a total")


def test_a_total_among_the_periods_is_no_visit_without_a_unit(write):
    result = audit(write("period,unit,visits,found\n1,a,10,1\n2,b,10,1\nTotal,,20,2\n"))
    assert result.input["rows_left_out"] == [{"reason": "a total", "rows": 1, "first": [4]}]


def test_thousands_of_subtotals_are_left_out(write):
    rows = (f"1,u{unit},5,1\n2,u{unit},5,0\nTotal,u{unit},10,1\n" for unit in range(2_100))
    assert audit(write("period,unit,visits,found\n" + "".join(rows))).input["rows_used"] == 4_200


def test_a_row_that_only_says_average_stays_and_is_named(write):
    log = write("task,old,new\nAverage,0.1,0.9\nsums,0.2,0.3\nmaps,0.4,0.7\ncode,0.9,0.8\n")
    result = versus(log, score="old,new")
    assert result.input["rows_used"] == 4
    assert any("row 2, 'Average'" in each.message for each in result.warnings)


@pytest.mark.parametrize(
    ("below", "reason"),
    [
        ("new model,", "no 'score'"),
        ("new", "no 'score'"),
        ("Source: the nightly job,", "a note below the table"),
        ("\nExported on Monday,", "a note below the table"),
    ],
)
def test_a_last_plan_with_no_score_is_no_note(below, reason, write):
    result = versus(write(f"plan,score\na,0.4\nb,0.5\n{below}\n"), noise=0.001)
    assert result.input["rows_left_out"][-1]["reason"] == reason
    assert ("rows_left_out" in codes(result)) == (reason == "no 'score'")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("plan,seed,score,secs\na,1,0.3,40\nb,0.2,41\nc,1,0.4,39", "row 3 has fewer cells"),
        ("plan,seed,score,secs,note\na,1,0.3,40,ok\nb,0.2,41,ok", "row 3 has fewer cells"),
        ("plan;seed;score;secs\na;1;0,3;40\nb;0,2;41", "row 3 has fewer cells"),
        ("plan,score\na,41%\nb,52\nc,63%", "row 3: '52' in 'score' is unlike the rest"),
        ("plan,score\na,0.41\nb,0.52\nc,63 %", "row 4: '63 %' in 'score' is unlike the rest"),
        ("plan,score\na,0.2\nb,(0.4)\nc,0.3", r"row 3: '\(0.4\)' in 'score' is not a number"),
        ("plan,score\na,0.2\nb,F\nc,0.3", "row 3: 'F' in 'score' is a yes or no among"),
        ("plan,score\na,7\nb,9\nc,true", "row 4: 'true' in 'score' is a yes or no among"),
    ],
)
def test_a_cell_unlike_its_column_is_named(text, says, write):
    with pytest.raises(InputError, match=says):
        scores(write(text))


@pytest.mark.parametrize(
    "text",
    [
        "plan,score,note\na,0.3,slow\nb,0",
        "plan,score,secs,note\na,0.3,40,slow\nb,0,41",
        "plan,score,secs\na,0.3,40\nb,0,",
        "plan,score\na,30%\nb,0",
    ],
)
def test_what_has_one_reading_is_read(text, write):
    assert scores(write(text)) == {"a": 0.3, "b": 0}


def test_where_sets_aside_a_cell_in_another_unit(write):
    log = write("plan,metric,score\na,acc,30%\na,ms,120\nb,acc,40%\nb,ms,130\n")
    assert scores(log, where="metric=acc") == {"a": 0.3, "b": 0.4}


ABOVE = "plan,score\r\ncafé,0.2\r\nb,0.3\r\n"


@pytest.mark.parametrize(
    "content",
    [
        ABOVE.encode("utf-16") + b"c,0.95\r\n",
        ABOVE.encode("utf-16") + b"c,0.9\r\n",
        ABOVE.encode("utf-16") + b"c,0.9\n",
        ABOVE.encode("utf-16") + b"c,0.95\r\n" + "d,0.1\r\n".encode("utf-16-le"),
        ABOVE.encode("cp1252") + "café,0.9\r\n".encode(),
        ABOVE.encode("utf-8-sig") + "thé,0.9\r\n".encode("cp1252"),
    ],
)
def test_lines_in_another_encoding_are_named(content):
    with pytest.raises(InputError, match=r"line [24] is cut off or is not"):
        scores(put("log.csv", content))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_joined_end_to_end_read_as_one(encoding):
    parts = (f"plan,score\n{row}\n".encode(encoding) for row in ("a,0.2", "b,0.3"))
    assert scores(put("log.csv", b"".join(parts))) == {"a": 0.2, "b": 0.3}


def test_half_a_letter_spoils_no_json():
    rows = [("a\U0001f600", 0.2, "cut \ud83d"), ("b", 0.3, "\ude00 and \\ud83d")]
    lines = "".join(json.dumps({"plan": a, "score": b, "text": c}) + "\n" for a, b, c in rows)
    result = versus(put("log.jsonl", lines.encode() + '{"plan": "thé'.encode()[:-1]), noise=0.001)
    assert {cell.key["plan"] for cell in result.cells} == {"a\U0001f600", "b"}
    assert result.input["rows_left_out"][0]["reason"] == "an unfinished last line"


MONDAYS = [date(2025, 10, 20) + timedelta(7 * week) for week in range(6)]


def change(labels, **settings):
    log = put("log.csv", rising(";".join(labels)))
    return split(log, **settings).summary["naive_total"].value


@pytest.mark.parametrize("form", ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d"])
def test_a_short_year_that_may_come_first_reorders_nothing(form):
    labels = [day.strftime(form) for day in MONDAYS]
    with pytest.raises(InputError, match=r"row 2.*year-first"):
        change(labels)
    assert change(labels, dates="year-first") == 5


@pytest.mark.parametrize("form", ["%d.%m.%y", "%d/%m/%y", "%d-%m-%y", "%m/%d/%y"])
def test_a_short_year_that_comes_last_needs_no_flag(form):
    labels = [day.strftime(form) for day in MONDAYS]
    assert (change(labels), change(labels[::-1])) == (5, -5)


def test_years_of_months_need_no_flag():
    assert change([f"01.{month % 12 + 1:02}.{20 + month // 12}" for month in range(60)]) == 59


@pytest.mark.parametrize("zone", ["IST", "CST", "MSK"])
def test_a_zone_of_no_certain_offset_is_never_set_against_another(zone):
    with pytest.raises(InputError, match=r"row 2.*zone of no certain offset"):
        change([f"2025-03-01 10:00 {zone}", "2025-03-01 08:00 UTC"])
    assert change([f"2025-03-01 {hour}:00 {zone}" for hour in (10, 11, 12)]) == 2


VISITS = "1,2,3\n2,2,0\n1,3,1\n2,3,1\n"  # its first row is like the columns' numbers


@pytest.mark.parametrize("separator", ",;\t")
def test_columns_go_by_number_where_there_is_no_header(separator, write):
    log = write(VISITS.replace(",", separator))
    result = audit(log, no_header=True, unit="1", period="2", found="3>0")
    assert (result.summary["visits"].value, result.summary["found"].value) == (4, 3)
    with pytest.raises(InputError, match="give --no-header"):
        audit(log)


def test_rows_are_numbered_from_one_where_there_is_no_header(write):
    with pytest.raises(InputError, match="row 2: 'x' in '2'"):
        scores(write("a,0.2\nb,x\n"), no_header=True, plan="1", score="2")


def test_no_header_is_refused_where_a_file_names_its_columns():
    with pytest.raises(InputError, match="Leave out --no-header"):
        scores(put("log.json", [{"plan": "a", "score": 1}]), no_header=True)


def book_with_a_hidden_sheet():
    book = openpyxl.Workbook()
    draft, final = book.active, book.create_sheet("final")
    for row in (["plan", "score"], ["a", 0.9], ["b", 0.1]):
        draft.append(row)
    for row in (["model", "score"], ["a", 0.2], ["b", 0.625]):
        final.append(row)
    draft.sheet_state, book.active = "hidden", 1
    book.save("log.xlsx")
    return "log.xlsx"


def test_a_hidden_sheet_is_read_only_by_its_name():
    log = book_with_a_hidden_sheet()
    assert scores(log, plan="model") == {"a": 0.2, "b": 0.625}
    assert scores(log, sheet="Sheet") == {"a": 0.9, "b": 0.1}


def test_a_cell_that_the_workbooks_library_refuses_gets_a_message():
    with zipfile.ZipFile(book_with_a_hidden_sheet()) as archive:
        parts = {name: archive.read(name).replace(b"0.625", b"NaN") for name in archive.namelist()}
    with pytest.raises(InputError, match=r"a cell or a style that cannot be read.*NaN"):
        scores(put("log.xlsx", zipped(parts)), plan="model")


def parquet(query, note, name="log.parquet"):
    duckdb.sql(f"COPY ({query}) TO 'made' (FORMAT parquet, KV_METADATA {{pandas: '{note}'}})")
    return str(Path("made").rename(name))


@pytest.mark.parametrize(("stop", "is_kept"), [(0, True), (-9, False)])
def test_an_index_that_pandas_only_noted_is_a_column(stop, is_kept):
    index = {"kind": "range", "name": "round", "start": 6, "stop": stop, "step": -2}
    log = parquet("SELECT unnest([5, 7, 9]) AS score", json.dumps({"index_columns": [index]}))
    if is_kept:
        assert split(log, rescore="none").summary["naive_total"].value == -4
    else:  # the note is of other rows
        with pytest.raises(InputError, match="no column 'round'"):
            split(log, rescore="none")


@pytest.mark.parametrize(("zone", "day"), [("CET", 5), ("Japan", 5), ("EST", 4), ("UTC", 4)])
def test_a_zone_with_a_short_name_sets_the_day(zone, day):
    note = json.dumps({"columns": [{"name": "period", "metadata": {"timezone": zone}}]})
    query = "SELECT TIMESTAMPTZ '2025-01-04 23:30:00Z' AS period, 'a' AS unit, 1 AS found"
    assert audit(parquet(query, note)).input["periods"] == [f"2025-01-0{day}"]


@pytest.mark.parametrize("name", ["log.parquet", "l[o]g.parquet", "l?g.parquet", "it's.parquet"])
def test_parquet_is_read_with_no_link_and_by_its_exact_name(name, monkeypatch):
    monkeypatch.delattr("os.symlink")
    parquet("SELECT 'other' AS unit, 0 AS found", "{}")
    log = parquet("SELECT 'a' AS unit, 1 AS found", "{}", name)
    assert [cell.key["unit"] for cell in audit(log).cells] == ["a"]


@pytest.mark.parametrize("step", [2, -1, -3])
@pytest.mark.parametrize("kind", ["Float64", "Int64", "float64"])
def test_a_slice_of_a_frame_keeps_its_missing_values_in_place(step, kind):
    values = [None if row % 5 == 1 else row for row in range(24)]
    frame = pandas.DataFrame({"plan": list("aaabbb") * 4, "score": pandas.array(values, kind)})
    part = frame.iloc[::step]
    assert scores(part, noise=None) == pytest.approx(part.groupby("plan").score.mean().to_dict())
    assert "rows_left_out" in codes(versus(part))

"""Many files, containers and tools' logs. Each gives the result of one plain file."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import duckdb
import openpyxl
import pandas
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from drift_explorer import InputError, audit, split
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.settings import inputs
from drift_explorer.sources import log as reading
from drift_explorer.sources.files import unpacking
from drift_explorer.sources.files.unpacking import zipfile, zstd
from drift_explorer_tui.cli import commands
from tests.terminal import COMMAND

VISITS = pandas.DataFrame(
    {
        "period": ["2025-01-05"] * 2 + ["2025-01-06"] * 2,
        "unit": ["North", "South"] * 2,
        "visits": [10, 20, 30, 40],
        "found": [1, 2, 3, 5],
    }
)
IN_ONE_FOLDER = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(
                name, content if isinstance(content, str | bytes) else json.dumps(content)
            )
    return packed.getvalue()


def put(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def parquet(frame):
    texts = {name: object for name, kind in frame.dtypes.items() if kind == "str"}
    with duckdb.connect() as database:  # version 1.4.0 does not know the type "str"
        database.from_df(frame.astype(texts)).to_parquet("scratch.parquet")
    return Path("scratch.parquet").read_bytes()


def csv(frame):
    return frame.to_csv(index=False).encode()


def records(frame):
    return frame.to_dict("records")


CONTAINERS = {
    "gzip": lambda frame: gzip.compress(csv(frame)),
    "bz2": lambda frame: bz2.compress(csv(frame)),
    "xz": lambda frame: lzma.compress(csv(frame)),
    "zstd": lambda frame: zstd.compress(csv(frame)),
    "zip": lambda frame: zipped({"a.csv": csv(frame), "__MACOSX/._a.csv": b"\0"}),
    "gzip in a zip": lambda frame: zipped({"a.csv.gz": gzip.compress(csv(frame))}),
    "Parquet": parquet,
    "JSON Lines": lambda frame: frame.to_json(orient="records", lines=True),
    "rows inside": lambda frame: {"tags": [{"a": 1}], "log": {"rows": records(frame)}},
    "lists": lambda frame: frame.to_dict("list"),
    **{
        f"pandas {orient}": lambda frame, orient=orient: frame.to_json(orient=orient)
        for orient in ("columns", "index", "split", "table")
    },
}


def codes(result):
    return [warning.code for warning in result.warnings]


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_container(name):
    assert audit(put("log", CONTAINERS[name](VISITS))).cells == audit(VISITS).cells


@settings(IN_ONE_FOLDER, max_examples=25)
@given(
    st.lists(st.tuples(st.integers(1, 3), st.sampled_from("abc"), st.integers(0, 9)), min_size=6),
    st.lists(st.sampled_from(sorted(CONTAINERS)), min_size=3, max_size=3),
    st.permutations(range(3)),
)
def test_neither_the_containers_nor_the_order_of_files_changes_a_result(rows, containers, order):
    frame = pandas.DataFrame(rows, columns=["period", "unit", "found"]).assign(visits=9)
    parts = [frame[part::3].reset_index(drop=True) for part in range(3)]
    names = [put(f"part{at}", CONTAINERS[containers[at]](parts[at])) for at in order]
    assert audit(names).cells == audit(frame).cells


def test_a_folder_a_pattern_and_a_list_are_one_table_with_the_files_names(capsys):
    for unit, rows in VISITS.groupby("unit"):
        for period, row in rows.groupby("period"):
            own = row[["found", "visits"]].rename(columns=str.upper if unit == "North" else str)
            put(f"logs/region={unit}/{period}.csv.gz", gzip.compress(csv(own)))
    put("logs/README.md", "Notes")
    put("logs/.cache/a.csv", "unit,found\nx,1\n")
    files = sorted(Path("logs").glob("r*/*"))
    for log in ("logs", "logs/**/*.gz", files, [*files, files[0]]):
        assert audit(log, unit="region", period="file").cells == audit(VISITS).cells
    assert "README.md" in audit("logs", unit="folder").warnings[-1].message
    result = audit(files, unit="folder")
    assert commands.run([*shlex.split(result.command)[1:], "--export", "json"]) == 0
    assert capsys.readouterr().out == result.to_json()
    assert commands.run(["audit", "logs", "--export", "csv", "--output", str(files[0])]) == 2


def test_a_fault_names_its_own_file_and_row():
    put("d/a.csv", "unit,found\na,1\n")
    put("d/b.csv", "Title\nunit,found\na,1\nb,oops\n")
    with pytest.raises(InputError, match=re.escape("d/b.csv, row 4: 'oops'")):
        audit("d")
    put("d/a.csv", 'unit,found\na,1\nb,"1\n')
    with pytest.raises(InputError, match=re.escape("d/a.csv, row 3 has a quote")):
        audit("d")


def test_json_with_several_lists_needs_rows():
    log = put("log.json", {"train": records(VISITS[:2]), "test": records(VISITS)})
    with pytest.raises(InputError, match=r"train, test\. Name one with --rows"):
        audit(log)
    assert audit(log, rows="test").cells == audit(VISITS).cells


def test_only_the_keys_in_use_count_wherever_they_appear():
    lines = [{"round": at, f"id{at}": 1, "m": {"score": at}} for at in range(6000)]
    lines[-1]["m"] |= {"old": {"score": 5990}}
    log = put("log.jsonl", "\n".join(map(json.dumps, lines)))
    result = split(log, score="m.score", rescore="m.old.score", where="round>5990")
    assert result.summary["learning_total"].value == 9


def test_parquet_has_structs_and_the_writers_zone():
    note = json.dumps({"columns": [{"name": "period", "metadata": {"timezone": "Asia/Tokyo"}}]})
    row = "SELECT TIMESTAMPTZ '2025-01-04 16:00:00Z' AS period, 'a' AS unit, {'f': 1} AS m"
    duckdb.sql(f"COPY ({row}) TO 'log.parquet' (KV_METADATA {{pandas: '{note}'}})")
    assert audit("log.parquet", found="m.f").input["periods"] == ["2025-01-05"]


def test_the_machines_zone_never_changes_a_result():
    duckdb.sql(
        "SELECT TIMESTAMPTZ '2025-01-04 23:30:00Z' AS period, 'a' AS unit, 1 AS found"
    ).to_parquet("a.parquet")
    times = ["01:30 EDT", "01:10 EST", "09:00 GMT+2", "18:15 +05:30"]
    put("b.csv", "round,score\n" + "".join(f"2024-11-03 {each},1\n" for each in times))
    put("c.csv", "round,score\n2024-11-04 10:00 IST,1\n2024-11-04 11:00 IST,1\n")
    runs = "audit a.parquet", "split b.csv --rescore none", "split c.csv --rescore none"
    script = "; ".join(f"{COMMAND} {each} --export json" for each in runs)
    outputs = {
        subprocess.check_output(script, shell=True, env=os.environ | {"TZ": zone}, text=True)
        for zone in ("UTC", "America/New_York", "Asia/Kolkata")
    }
    (output,) = outputs
    assert '"periods":["2025-01-04"]' in output
    assert '"round":"2024-11-04 11:00:00"' in output
    assert re.findall(r'"round":"2024-11-03 ([\d:]+)', output) == [
        "06:10:00",
        "07:00:00",
        "12:45:00",
    ]


def workbook(rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("log.xlsx")
    return "log.xlsx"


def test_merged_cells_are_filled_and_formulas_with_no_value_are_named():
    head = ["unit", "visits", "found"]
    rows = [["Report"], head, ["a", 10, 1], [None, 20, 2], ["b", 5, 1], ["Total", "=B3", "=C3"]]
    assert audit(workbook(rows, "A1:C1", "A3:A4")).cell(unit="a").metrics["visits"].value == 30
    with pytest.raises(InputError, match="row 3: 'found' has formulas"):
        audit(workbook([head, ["a", 10, 1], ["b", 10, "=1+1"]]))


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.yaml", "- unit: a\n  found: 1\n", "a YAML file"),
        ("a", "% iris\n@RELATION iris\n", "an ARFF file"),
        ("a", b"SQLite format 3\0", "an SQLite database"),
        ("a", gzip.compress(b"a" * 257 + b"ustar\0"), "a tar"),
        ("a", zipped({"mimetype": "x"}), "an OpenDocument file"),
        ("a", zipped({"xl/workbook.xml": "purl.oclc.org/ooxml"}), "Strict Open XML"),
        ("a", zstd.compress(b"unit,found\n" * 99)[:-3], "not a whole packed file"),
        ("a", zipped({"b": zipped({"c": zipped({"d": zipped({"e": "x"})})})}), "over 3 times"),
        ("a", '{"a":' * 5000, "nested too deeply"),
        ("a", "unit,found\n" + "a,1\n" * 300_000 + "b" * 9_000_000 + ",1\n", "over 8 MB"),
    ],
    ids=lambda each: each if len(each) < 20 else "",
)
def test_what_is_not_read_is_named(name, content, says):
    with pytest.raises(InputError, match=says):
        audit(put(name, content))


def test_the_limits_hold_for_every_format_and_for_the_sum(monkeypatch):
    monkeypatch.setattr(unpacking, "MOST_BYTES", 100_000)
    large = "unit,found\n" + "a,1\n" * 15_000
    many = "SELECT repeat('a', 1000) AS unit, 1 AS found FROM range(5000)"
    duckdb.sql(many).to_parquet("small.parquet")
    assert audit(put("d/a.csv", large)).summary["found"].value == 15_000
    put("d/b.csv", large)
    packed = [put(name, CONTAINERS[name](pandas.concat([VISITS] * 2000))) for name in ("xz", "zip")]
    for log in ("d", "small.parquet", workbook([["unit", "found"]] + [["a", 1]] * 3000), *packed):
        with pytest.raises(InputError, match="unpacked, the limit"):
            audit(log)
    monkeypatch.setattr(inputs, "MOST_FILES", 1)
    with pytest.raises(InputError, match="over 1 files"):
        audit("d")


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGHUP, 129)])
def test_a_signal_during_a_read_leaves_no_copy(number, code, tmp_path):
    rows = "SELECT md5(i::VARCHAR) AS unit, 1 AS found FROM range(1500000) AS numbers(i)"
    duckdb.sql(rows).to_csv("log.csv")
    (scratch := tmp_path / "scratch").mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    process = subprocess.Popen(
        [COMMAND, "audit", "log.csv"], env=environment, stderr=subprocess.PIPE
    )
    while not list(scratch.glob("*/*")):
        assert process.poll() is None
        time.sleep(0.01)
    time.sleep(0.5)  # by now DuckDB is at work
    process.send_signal(number)
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == code
    assert not list(scratch.iterdir())


def test_follow_sees_a_new_file_and_waits_while_one_is_empty():
    put("d/a.csv", "unit,found\na,1\n")
    command = [COMMAND, "audit", "d", "--follow", "--export", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["input"]["rows_used"] == 1
            put("d/b.csv", "")
            assert b"Waiting" in process.stderr.readline()
            Path(put("b.csv", "unit,found\nb,1\n")).replace("d/b.csv")
            assert json.loads(process.stdout.readline())["input"]["rows_used"] == 2
        finally:
            process.kill()


@pytest.mark.parametrize("folder", ["c3=7", "json=5", "a[1]*?", "it's"])
def test_the_name_of_the_temporary_folder_never_changes_a_result(folder, tmp_path, monkeypatch):
    logs = [
        put("log.csv", csv(VISITS)),
        put("log.jsonl", VISITS.to_json(orient="records", lines=True)),
        put("log.json", {"rows": records(VISITS)}),
        put("log.parquet", parquet(VISITS)),
    ]
    expected = audit("log.csv").cells
    (tmp_path / folder).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / folder))
    for name in logs:
        assert audit(name).cells == expected


def test_neither_the_machines_zone_nor_its_calendar_changes_a_label():
    note = json.dumps({"columns": [{"name": "period", "metadata": {"timezone": "Asia/Tokyo"}}]})
    row = "SELECT TIMESTAMPTZ '2025-01-04 16:00:00Z' AS period, [period] AS unit, 1 AS found"
    duckdb.sql(f"COPY ({row}) TO 'log.parquet' (KV_METADATA {{pandas: '{note}'}})")
    machine = os.environ | {"TZ": "Asia/Bangkok", "LC_ALL": "th_TH.UTF-8"}  # in the year 2568
    command = f"{COMMAND} audit log.parquet --export json"
    result = json.loads(subprocess.check_output(command, shell=True, env=machine))
    assert result["input"]["periods"] == ["2025-01-05"]
    assert "2025-01-04 16:00:00+00" in result["cells"][0]["key"]["unit"]


def test_text_of_pandas_reaches_duckdb_in_a_type_that_every_version_knows(monkeypatch):
    kinds = []
    register = duckdb.DuckDBPyConnection.register

    def watched(database, name, frame):
        kinds.append(str(frame.dtypes["unit"]))
        return register(database, name, frame)

    monkeypatch.setattr(duckdb.DuckDBPyConnection, "register", watched)
    assert audit(VISITS).summary["found"].value == 11
    assert kinds == ["string"]


def test_duckdb_keeps_to_the_cores_that_the_process_may_use(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0}, raising=False)
    given = inputs.Input((put("log.csv", csv(VISITS)),))
    with reading.opened(AuditSettings(file=given)) as opened:
        assert opened.table.database.sql("SELECT current_setting('threads')").fetchall() == [(1,)]
        opened.rows([0])
        assert opened.table.database.sql("SELECT current_setting('threads')").fetchall() == [(1,)]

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
from drift_explorer.sources.tables.table import threads_of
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


# Tools. Each log has two runs of four items, whose mean score goes from 0.25 to 0.625.
SCORES = {1: [1, 0, 0, 0], 2: [1, 1, 0.5, 0]}


def change(log, **flags):
    result = split(log, rescore="none", **flags)
    assert result.cells[0].n == 4
    return result.summary["naive_total"].value


def inspect_log(run, status="success", task="sums"):
    letters = {1: "C", 0.5: "P", 0: "IN"[run - 1]}
    samples = [
        {"id": at, "epoch": epoch, "scores": {"match": {"value": letters[score]}}}
        for at, score in enumerate(SCORES[run])
        for epoch in (1, 2)
    ]
    spec = {"task": task, "model": "m", "task_args": {"shots": run}, "dataset": {"name": "d"}}
    return {"version": 2, "status": status, "eval": spec}, samples


def test_inspect():
    header, samples = inspect_log(1)
    put(
        "logs/a.eval",
        zipped({"header.json": header, "summaries.json": samples}, zipfile.ZIP_ZSTANDARD),
    )
    header, samples = inspect_log(2)
    put("logs/b.json", header | {"samples": samples})
    put("logs/logs.json", {"a.eval": header})
    del header["status"]
    unfinished = {"_journal/start.json": header, "_journal/summaries/1.json": samples[:1]}
    put("logs/c.eval", zipped(unfinished))
    assert change("logs", round="task_args.shots") == 0.375
    assert "failed_runs" in codes(split("logs", round="task_args.shots", rescore="none"))


def test_the_same_id_in_two_tasks_is_two_items():
    for run in (1, 2):
        for task in "ab":
            header, samples = inspect_log(run, task=task)
            put(f"logs/{task}{run}.json", header | {"samples": samples})
    assert split("logs", round="task_args.shots", rescore="none").cells[0].n == 8


def test_promptfoo_as_json_pairs_tests_by_name_and_not_by_place():
    for run, scores in SCORES.items():
        results = [
            {
                "prompt": {"label": "short"},
                "provider": {"id": "echo"},
                "testIdx": at if run == 1 else 3 - at,
                "vars": {"n": at},
                "score": score,
            }
            for at, score in enumerate(scores)
        ]
        results.append(results[0] | {"vars": {"n": 9}, "score": 0, "failureReason": 2})
        summary = {"version": 3, "results": results, "stats": {}}
        put(f"runs/{run}.json", {"results": summary, "config": {"description": f"v{run}"}})
    assert change("runs", round="description") == 0.375
    assert change("runs", round="description", where="item!=n=9") == 0.375


@pytest.mark.parametrize(
    ("names", "cells"),
    [("[echo] v{},Status,Score", "out,PASS,{:.2f}"), ("[echo] v{}", '"[PASS] ({:.2f})\n\nout"')],
)
def test_promptfoo_as_csv(names, cells):
    lines = [f"n,{names.format(1)},{names.format(2)}"]
    for at, pair in enumerate(zip(*SCORES.values(), strict=True)):
        lines.append(",".join([str(at), *map(cells.format, pair)]))
    assert change(put("out.csv", "\n".join(lines)), round="prompt") == 0.375


def test_lm_evaluation_harness():
    for run, scores in SCORES.items():
        lines = [
            {
                "doc_id": at,
                "doc": {},
                "filter": name,
                "metrics": ["acc"],
                "acc": score * (name == "a"),
            }
            for name in "ab"
            for at, score in enumerate(scores)
        ]
        time = f"2025-01-0{run}T10-00-00.5"
        put(f"out/v{run}/samples_my_task_{time}.jsonl", "\n".join(map(json.dumps, lines)))
    put(f"out/v2/results_{time}.json", {"model_name": "v7"})
    assert change("out", round="created", where=["filter=a", "task=my_task"]) == 0.375
    assert split("out", round="model", rescore="none", where="filter=a").cells[0].key == {
        "round": "v7"
    }
    with pytest.raises(InputError, match="--where filter=a"):
        change("out", round="created")


def test_a_trainers_checkpoints_count_once():
    history = []
    for step, accuracy in ((90, 0.25), (100, 0.625)):
        history += [{"step": step, "loss": 1}, {"step": step, "eval_loss": 1, "eval_f1": accuracy}]
        put(
            f"run/checkpoint-{step}/trainer_state.json",
            {"global_step": step, "log_history": history},
        )
    result = split("run", rescore="none")
    assert (result.summary["naive_total"].value, result.input["rows_used"]) == (0.375, 2)


@pytest.mark.parametrize(
    ("names", "status", "good", "bad"),
    [
        ("run_id,experiment_id", "status", "FINISHED", "FAILED"),
        ("Run ID,Start Time", "Status", "FINISHED", "KILLED"),
        ("Name,Created,Runtime", "State", "finished", "crashed"),
        ("number,datetime_start", "state", "COMPLETE", "PRUNED"),
    ],
)
def test_a_trackers_failed_runs_are_left_out_unless_a_flag_names_them(names, status, good, bad):
    filler = "x," * (names.count(",") + 1)
    rows = f"{filler}{good},1,0.25\n{filler}{good},2,0.625\n{filler}{bad},3,0\n"
    log, flags = put("runs.csv", f"{names},{status},round,acc\n{rows}"), {"score": "acc"}
    flags |= {"rescore": "none", "round": "round"}
    assert split(log, **flags).summary["naive_total"].value == 0.375
    assert "failed_runs" in codes(split(log, **flags))
    assert split(log, where=f"{status}!=other", **flags).summary["naive_total"].value == -0.25
    put("runs.csv", f"{'a,' * (names.count(',') + 1)}{status},round,acc\n{rows}")
    assert split(log, **flags).summary["naive_total"].value == -0.25


def test_each_command_of_the_manuals_page_on_tools(capsys):
    for run, prompt in enumerate(("base", "cot"), 1):
        for data in ("v1", "v2"):
            header, samples = inspect_log(run)
            header["eval"] |= {"task_args": {"prompt": prompt}, "dataset": {"name": data}}
            put(f"logs/{prompt}{data}.json", header | {"samples": samples})
            results = [
                {"prompt": {"label": prompt}, "vars": {"n": at}, "score": run} for at in "ab"
            ]
            summary = {"version": 3, "results": results, "stats": {}}
            put(
                f"results/{prompt}{data}.json",
                {"results": summary, "config": {"description": data}},
            )
        sample = {"doc_id": 0, "doc": {}, "filter": "strict-match", "metrics": ["acc"], "acc": run}
        put(f"output/{prompt}/samples_t_2025-01-0{run}T10-00-00.jsonl", sample)
    history = [{"step": step, "eval_accuracy": step / 10} for step in (1, 2)]
    put("run/trainer_state.json", {"global_step": 2, "log_history": history})
    put("results.csv", "n,[echo] base,[echo] cot\n1,[FAIL] no,[PASS] yes\n")
    rows = "a,1,ok,2025-01-01,0.5,\nb,1,ok,2025-01-02,0.6,0.5\n"
    put("runs.csv", f"run_id,experiment_id,status,start_time,metrics.acc,metrics.old_acc\n{rows}")
    put("export.csv", f"Name,Runtime,State,Created,acc,old_acc\n{rows}")
    put("trials.csv", "number,value,state\n0,0.5,COMPLETE\n1,0.6,COMPLETE\n")
    put("cv_results.csv", "params,split0_test_score,split1_test_score\na,0.5,0.6\nb,0.7,0.9\n")
    page = (Path(__file__).parents[2] / "docs" / "tools.md").read_text()
    lines = re.findall(r"`drift-explorer (.*?)`", page)
    assert len(lines) == 15
    for line in lines:
        assert commands.run(shlex.split(line)) == 0, capsys.readouterr().err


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
        assert threads_of(opened.table.database) == 1
        opened.rows([0])
        assert threads_of(opened.table.database) == 1

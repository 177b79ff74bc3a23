"""The files of hyperfine and pytest-benchmark, and lists of repeats in any log."""

from functools import partial
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from drift_explorer import InputError, catalog, first_look, versus
from drift_explorer.sources import log
from drift_explorer.sources.tables import table
from drift_explorer.sources.tools import timing_tables
from tests.core.test_doubts import doubts
from tests.core.test_first_look import looked
from tests.core.test_sources import codes, parquet, put
from tests.core.tool_logs import hyperfine_json, hyperfine_scan, jsonl, pytest_benchmark_json


def times(level, seed=0, count=12):
    return (level * np.random.default_rng(seed).lognormal(0, 0.03, count)).tolist()


OLD, EQUAL, SLOWER, FASTER = times(1), times(1, 1, 9), times(1.3, 2, 15), times(0.7, 3)


def scores(result):
    return {cell.key["plan"]: cell.metrics["score"].value for cell in result.cells}


def interval(result):
    gain = result.summary["best_gain"]
    return gain.low, gain.high


def welch(new, old):
    return pytest.approx(tuple(stats.ttest_ind(new, old, equal_var=False).confidence_interval()))


def held(result):
    return result.checks[0].held


def usual(*files, **flags):
    """The columns that the tool has for each setting, and the benchmarks of each plan."""
    (chosen,) = catalog.subject("versus").request({"file": list(files), **flags}).cells
    with log.opened(chosen) as opened:
        rows = opened.rows([0, 1])
        return opened.header.usual("suite"), set(rows.labels([0, 1]).names)


def put_pytest(name, samples, **more):
    of_tests = samples if isinstance(samples, dict) else {"test_a": samples}
    return put(name, pytest_benchmark_json(of_tests, **more))


@pytest.mark.parametrize("names", [["test_a"], ["test_a", "test_b"]])
def test_a_small_change_between_single_processes_is_no_verdict(names):
    def compared(level, **flags):
        old = put_pytest("old.json", dict.fromkeys(names, times(1, 0, 200)))
        new = put_pytest("new.json", dict.fromkeys(names, times(level, 1, 200)))
        return versus([old, new], **flags)

    for level in (0.95, 1.05):
        assert (held(compared(level)), doubts(compared(level))) == (None, ["process_noise"])
    assert (held(compared(0.8)), held(compared(1.2))) == (True, False)
    assert compared(0.95, trust="process_noise").passed
    assert compared(1.05, tolerance="10%").passed
    assert "in turns" in compared(1.05, tolerance="5%").verdict.next


# hyperfine
@pytest.mark.parametrize(("new", "verdict"), [(SLOWER, False), (FASTER, True), (EQUAL, None)])
def test_each_command_is_a_plan_and_its_runs_are_unpaired_repeats(new, verdict):
    result = versus(put("h.json", hyperfine_json({"./z": OLD, "./a": new})))
    assert (result.input["baseline"], result.input["lower_is_better"]) == ("./z", True)
    assert interval(result) == welch(new, OLD)
    assert (held(result), codes(result)) == (verdict, ["one_block"])


def test_as_many_runs_of_each_command_are_not_paired():
    drift = np.linspace(1, 2, 12)
    old, new = (drift * OLD).tolist(), (drift * FASTER).tolist()
    assert interval(versus(put("h.json", hyperfine_json({"a": old, "b": new})))) == welch(new, old)


@pytest.mark.parametrize("second", ["ls -r", "ls -R"])
def test_commands_that_look_alike_stay_two_plans(second):
    written = hyperfine_json({"ls -r": OLD, "other": SLOWER})
    written["results"][1]["command"] = second
    assert list(scores(versus(put("h.json", written)))) == ["ls -r", f"{second} #2"]


def test_a_file_with_one_command_is_a_plan_whatever_its_text():
    files = (
        put("z.json", hyperfine_json({"v1/x": OLD})),
        put("a.json", hyperfine_json({"v2/x": SLOWER})),
    )
    result = versus(files, tolerance="10%")
    assert (result.input["baseline"], held(result), codes(result)) == ("z", False, ["one_block"])
    assert "slower" in result.verdict.text
    assert usual(*files)[0] == []


def test_files_of_one_name_are_called_after_their_folders():
    files = [put(f"{plan}/h.json", hyperfine_json({"x": OLD})) for plan in ("main", "fix")]
    assert set(scores(versus(files))) == {"main", "fix"}


def test_the_order_of_hyperfines_files_in_a_folder_is_no_baseline():
    (
        put("runs/new.json", hyperfine_json({"x": SLOWER})),
        put("runs/old.json", hyperfine_json({"x": OLD})),
    )
    assert doubts(versus("runs")) == ["baseline_unknown"]
    assert held(versus("runs", baseline="old")) is False


def test_a_scan_of_one_command_has_a_plan_for_each_value():
    file = put("h.json", hyperfine_scan({"make -j{n}": lambda n: times(1 / n, n)}))
    assert versus(file).input["winner"] == "make -j30"
    assert usual(file)[0] == []


def test_a_scan_of_two_commands_is_a_suite_of_its_values():
    templates = {"python3 old {n}": times, "python3 new {n}": lambda n: times(n, 1)}
    file = put("h.json", hyperfine_scan(templates, (3, 30)))
    assert usual(file) == (
        ["benchmark"],
        {f"{plan} / n={n}" for plan in templates for n in (3, 30)},
    )
    assert usual(file, plan="command")[0] == []


def test_scans_in_two_files_match_by_their_values():
    files = [put(f"{plan}.json", hyperfine_scan({f"./{plan} {{n}}": times})) for plan in "ab"]
    assert usual(*files) == (["benchmark"], {"a / n=1", "a / n=30", "b / n=1", "b / n=30"})


def test_suites_with_no_name_in_common_are_refused():
    files = [put(f"{p}.json", hyperfine_json({f"{p} x": OLD, f"{p} y": EQUAL})) for p in "ab"]
    with pytest.raises(InputError, match=r"'a' timed nothing that another.*--command-name"):
        versus(files)


def test_a_plan_that_averages_unlike_commands_is_in_doubt():
    written = hyperfine_json({"old 1": OLD, "new 1": FASTER, "old 2": EQUAL, "new 2": FASTER})
    for result in written["results"]:
        result["parameters"] = dict(zip(("build", "n"), result["command"].split(), strict=True))
    compare = partial(versus, put("h.json", written), plan="parameters.build")
    assert (doubts(compare()), held(compare())) == (["unlike_scales"], None)
    assert held(compare(trust="unlike_scales"))
    assert held(compare(where="parameters.n=1"))


def test_repeated_calls_with_the_same_commands_are_runs():
    old, new = times(1, 5, 4), times(1, 6, 4)
    for at, levels in enumerate(zip(old, new, strict=True)):
        put(f"runs/{at}.json", hyperfine_json({"z": [levels[0]] * 2, "a": [levels[1]] * 2}))
    result = versus("runs", plan="command")
    assert (result.input["baseline"], codes(result)) == ("z", [])
    assert interval(result) == pytest.approx(tuple(stats.ttest_rel(new, old).confidence_interval()))


@pytest.mark.parametrize("code", [1, 139, None])
def test_a_crash_is_no_gain(code):
    crashed = {"old": OLD, "new": [*EQUAL, *times(0.01)]}
    file = put("h.json", hyperfine_json(crashed, {"new": [0] * 9 + [code] * 12}))
    result = versus(file, tolerance="10%")
    assert scores(result)["new"] == pytest.approx(fmean(EQUAL))
    assert (held(result), doubts(result)) == (None, ["scores_missing"])
    assert held(versus(file, tolerance="10%", trust="scores_missing"))


def test_a_command_that_always_fails_has_no_score_unless_its_code_is_kept():
    file = put("h.json", hyperfine_json({"old": OLD, "new": FASTER}, {"new": [1] * 12}))
    with pytest.raises(InputError, match=r"only for 'old'\. Left out 12 rows whose exit_code is 1"):
        versus(file)
    assert held(versus(file, where="exit_code<=1"))


def test_a_single_run_shows_no_noise():
    assert held(versus(put("h.json", hyperfine_json({"a": [2.0], "b": [1.0]})))) is None


def test_a_time_of_zero_is_pointed_out():
    assert "too_quick" in codes(versus(put("h.json", hyperfine_json({"a": OLD, "b": [0.0, 0.1]}))))


def test_a_tools_own_statistic_can_be_the_score():
    result = versus(put("h.json", hyperfine_json({"a": OLD, "b": FASTER})), score="min")
    assert scores(result) == {"a": min(OLD), "b": min(FASTER)}
    assert (held(result), result.input["lower_is_better"]) == (None, True)


def test_more_samples_than_one_cell_takes_are_all_read(monkeypatch):
    monkeypatch.setattr(timing_tables, "LONGEST_LIST", 4)
    result = versus(put("h.json", hyperfine_json({"a": OLD, "b": SLOWER})))
    assert interval(result) == welch(SLOWER, OLD)


# pytest-benchmark
@pytest.mark.parametrize("has_data", [(True, True), (True, False), (False, False)])
def test_a_saved_mean_gives_the_answer_of_its_samples(has_data):
    old = put_pytest("old.json", OLD, has_data=has_data[0])
    result = versus([old, put_pytest("new.json", SLOWER, has_data=has_data[1])])
    assert interval(result) == welch(SLOWER, OLD)
    assert (held(result), codes(result)) == (False, ["one_process"])


def test_a_saved_spread_is_not_that_of_another_statistic_nor_of_one_round():
    old, new = (
        put_pytest("a.json", OLD, has_data=False),
        put_pytest("b.json", FASTER, has_data=False),
    )
    assert held(versus([old, new], score="stats.min")) is None
    assert held(versus([old, put_pytest("c.json", [0.5], has_data=False)])) is None


def test_saved_runs_in_a_folder_go_by_their_dates():
    put_pytest("saved/a.json", SLOWER, day=2), put_pytest("saved/b.json", OLD, day=1)
    assert versus("saved").input["baseline"] == "b"


@pytest.mark.parametrize("has_data", [True, False])
@pytest.mark.parametrize(
    "files",
    [
        ["runs/old", "runs/new"],
        ["runs/*/old-*.json", "runs/*/new-*.json"],
        [f"runs/{plan}/{plan}-{at}.json" for plan in ("old", "new") for at in range(4)],
        "runs",
    ],
)
def test_each_file_of_a_plan_is_one_run(files, has_data):
    levels = {"old": [1, 1.2, 0.9, 1.1], "new": [0.8, 1.1, 0.9, 1]}
    means = {"old": [], "new": []}
    for day, (plan, own) in enumerate(levels.items(), 1):
        for at, level in enumerate(own):
            samples = times(level, at, 20 + 30 * at)
            put_pytest(f"runs/{plan}/{plan}-{at}.json", samples, day=day, has_data=has_data)
            means[plan].append(fmean(samples))
    result = versus(files)
    assert interval(result) == welch(means["new"], means["old"])
    assert codes(result) == []


def test_one_saved_file_against_several_is_as_noisy_as_those():
    for at, level in enumerate([1, 1.4, 0.7]):
        put_pytest(f"old/{at}.json", times(level), has_data=False)
    result = versus(["old", put_pytest("new.json", times(0.9), has_data=False)])
    assert set(codes(result)) == {"one_process", "spread_pooled"}
    assert "new.json" in str(result.warnings)
    assert held(result) is None


def test_several_benchmarks_are_a_suite_and_their_plain_mean_passes_nothing():
    old = put_pytest("old.json", {"test_a": OLD, "test_b": times(0.9)})
    new = put_pytest("new.json", {"test_a": times(0.1), "test_b": SLOWER})
    ratios = [fmean(times(0.1)) / fmean(OLD), fmean(SLOWER) / fmean(times(0.9))]
    assert versus([old, new]).summary["ratio"].value == pytest.approx(stats.gmean(ratios))
    assert held(versus([old, new], tolerance="10%")) is False
    assert doubts(versus([old, new], suite="none")) == ["unlike_scales"]
    assert held(versus([old, new], where="benchmark=test_b")) is False


def test_tests_of_one_name_in_two_modules_stay_apart():
    tests = {"a.py::test_x": OLD, "b.py::test_x": SLOWER}
    found = usual(put_pytest("1.json", tests), put_pytest("2.json", tests))[1]
    assert found == {f"{plan} / {test}" for plan in "12" for test in tests}


def test_two_files_with_different_tests_are_not_compared():
    with pytest.raises(InputError, match="timed nothing that another plan did"):
        versus([put_pytest("a.json", {"test_a": OLD}), put_pytest("b.json", {"test_b": FASTER})])


def test_the_tests_of_one_file_are_plans_only_if_asked():
    file = put_pytest("a.json", {"test_loop": OLD, "test_numpy": FASTER})
    with pytest.raises(InputError, match="It takes two plans"):
        versus(file)
    assert held(versus(file, plan="benchmark"))


def test_a_run_that_lost_a_benchmark_raises_a_doubt():
    for plan, level in (("old", 1), ("new", 0.5)):
        for at in range(3):
            put_pytest(f"{plan}/{at}.json", {"test_a": times(level, at), "test_b": OLD})
    compare = partial(versus, ["old", "new"], where="benchmark=test_a")
    assert held(compare())
    put_pytest("new/3.json", {"test_a": times(0.5, 3)})
    assert (held(compare()), doubts(compare())) == (None, ["scores_missing"])


@pytest.mark.parametrize("machine", [{"python_version": "3.13.0"}, {"cpu": {"brand": "Other"}}])
def test_another_python_or_processor_raises_a_doubt(machine):
    files = put_pytest("old.json", OLD), put_pytest("new.json", FASTER, **machine)
    assert (held(versus(files)), doubts(versus(files))) == (None, ["unlike_metrics"])
    assert held(versus(files, trust="unlike_metrics"))
    assert held(versus(files, plan="python,machine"))


def test_another_host_of_the_same_make_is_pointed_out():
    result = versus([put_pytest("old.json", OLD), put_pytest("new.json", FASTER, node="other")])
    assert (held(result), codes(result)) == (True, ["one_process", "hosts_differ"])


def test_a_session_with_no_benchmarks_says_so():
    with pytest.raises(InputError, match=r"new\.json has no benchmarks"):
        versus([put_pytest("old.json", OLD), put_pytest("new.json", {})])


@pytest.mark.parametrize("files", [["h.json"], ["a.json", "b.json"], ["one", "two"]])
def test_a_first_look_opens_timings_on_versus(files):
    put("h.json", hyperfine_json({"a": OLD, "b": SLOWER}))
    for name in ("a", "b", "one/1", "one/2", "two/1", "two/2"):
        put_pytest(f"{name}.json", {"test_a": OLD, "test_b": SLOWER})
    offer = first_look.clear_choice(looked(files).input["offers"])
    assert (offer.instrument, offer.question) == (
        "versus",
        "Which 'plan' has the lowest 'seconds'?",
    )


# Lists in cells
def in_format(kind, records):
    if kind == "lines":
        return put("a.jsonl", jsonl(records))
    if kind in ("array", "object"):
        return put("a.json", records if kind == "array" else {"rows": records})
    frame = pd.DataFrame(records)
    if kind == "parquet":
        return put("a.parquet", parquet(frame))
    return frame.assign(score=frame["score"].map({"lists": list, "arrays": np.array}[kind]))


@pytest.mark.parametrize("kind", ["lines", "array", "object", "parquet", "lists", "arrays"])
def test_a_list_in_a_cell_is_repeats(kind):
    new = times(1.3, count=1_200)  # numpy would print only its ends
    records = [{"plan": "a", "score": OLD}, {"plan": "b", "score": new}]
    assert interval(versus(in_format(kind, records))) == welch(new, OLD)


def test_a_long_log_of_lists_keeps_its_order():
    count = 130_000  # DuckDB unfolds so many on several threads
    frame = pd.DataFrame(
        {"plan": np.arange(count) % 2, "score": [["1", "2"]] * (count - 1) + [["1", "x"]]}
    )
    with pytest.raises(InputError, match="row 130000: 'x'"):
        versus(frame)


SCORES = st.none() | st.integers(0, 9)


@settings(max_examples=15, deadline=None)
@given(st.lists(SCORES | st.lists(SCORES, max_size=3), min_size=4, max_size=4))
def test_lists_give_what_a_row_for_each_number_gives(cells):
    cells = [*cells, 1, [2, 3], 5, [7]]
    folded = [
        {"plan": "ab"[at % 2], "item": at // 2, "score": cell} for at, cell in enumerate(cells)
    ]
    rows = [
        row | {"score": score}
        for row in folded
        for score in (
            (row["score"] or [None]) if isinstance(row["score"], list) else [row["score"]]
        )
    ]
    assert versus(in_format("lines", folded)).cells == versus(in_format("lines", rows)).cells


@pytest.mark.parametrize("cell", [[1, "x"], [[1, 2], [3]], ["1,5"], [{"a": 1}]])
def test_a_message_names_the_row_that_the_list_is_in(cell):
    first = put("a.jsonl", jsonl([{"plan": "a", "score": OLD}]))
    second = put("b.jsonl", jsonl([{"plan": "b", "score": OLD}, {"plan": "b", "score": cell}]))
    with pytest.raises(InputError, match=r"b\.jsonl, row 2: .* is not a number"):
        versus([first, second])


def test_a_list_that_names_a_plan_stays_a_name():
    records = [{"plan": [64, size], "score": [size, 2.5]} for size in (1, 2)]
    assert scores(versus(in_format("lines", records))) == {"[64,1]": 1.75, "[64,2]": 2.25}


def test_brackets_in_a_text_file_are_no_repeats():
    with pytest.raises(InputError, match="is not a number"):
        versus(put("a.csv", 'plan,score\na,"[0.6, 0.7]"\nb,"[0.8, 0.9]"\n'))


def test_repeats_in_a_column_for_each_plan_never_count_as_items():
    records = [{"task": at, "a": [at, 2], "b": [at, 3]} for at in range(3)]
    with pytest.raises(InputError, match="would count as items"):
        versus(in_format("lines", records), score="a,b")
    assert [cell.n for cell in versus("a.jsonl", score="a,b", item="task").cells] == [3, 3]
    records[1]["b"].append(4)
    with pytest.raises(InputError, match="row 2 has more repeats of one score"):
        versus(in_format("lines", records), score="a,b", item="task")


def test_a_plain_metric_beside_a_list_gains_no_repeats():
    records = [{"plan": "a", "acc": 0.5, "ms": OLD}, {"plan": "b", "acc": 0.9, "ms": SLOWER}]
    result = versus(in_format("lines", records), metric=["acc", "ms:lower:10%"])
    assert [check.held for check in result.checks] == [None, False]
    records.append({"plan": "b", "acc": 0.8, "ms": EQUAL})
    with pytest.raises(InputError, match="row 1 has more repeats of one score"):
        versus(in_format("lines", records), metric=["acc", "ms:lower:10%"])


def test_repeats_count_towards_the_limit_of_rows(monkeypatch):
    monkeypatch.setattr(table, "MOST_ROWS", 20)
    with pytest.raises(InputError, match="over 20 rows"):
        versus(in_format("lines", [{"plan": plan, "score": OLD} for plan in "ab"]))


# Text above a log
@pytest.mark.parametrize("above", ["# made by a script\n", "// one\n\n// two, three\n", "Scores\n"])
def test_text_above_json_is_named(above):
    put("a.jsonl", above + jsonl([{"plan": plan, "score": 1} for plan in "ab"]))
    with pytest.raises(InputError, match=f"JSON from line {above.count(chr(10)) + 1} on, below"):
        versus("a.jsonl")


def test_a_table_whose_first_column_holds_objects_is_a_table():
    put("a.tsv", 'plan\tscore\n{"a": 1}\t1\n{"a": 2}\t2\n')
    assert scores(versus("a.tsv")) == {'{"a": 1}': 1, '{"a": 2}': 2}


@pytest.mark.parametrize("title", ["Results\n", "Results,,\n,,\n", "Run 4\nMay 1, 2025\n"])
def test_promptfoos_csv_is_read_below_a_title(title):
    rows = "question,[echo] base,[echo] cot\n2+2,[PASS] 4,[PASS] 4\n3+3,[FAIL] 4,[PASS] 6\n"
    assert scores(versus(put("a.csv", title + rows))) == {"base": 0.5, "cot": 1}

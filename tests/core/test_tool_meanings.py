"""A plan's score is the one that its tool shows, or a warning says why not."""

import math
from pathlib import Path
from statistics import fmean, median

import pytest
from scipy import stats

from drift_explorer import InputError, split, versus
from tests.core.test_doubts import doubts
from tests.core.test_sources import codes, put, zipped
from tests.core.tool_logs import (
    harness_run,
    inspect_run,
    jsonl,
    promptfoo_json,
    promptfoo_results,
    put_harness,
    put_inspect,
    trainer_state,
)

BOTH_FORMATS = pytest.mark.parametrize("ending", ["eval", "json"])


def marks(passes, count=16):
    return [1] * passes + [0] * (count - passes)


def scores(result):
    return {cell.key["plan"]: round(cell.metrics["score"].value, 6) for cell in result.cells}


# Inspect
STEADY, LUCKY = [[1, 1, 1]] * 8 + [[0, 0, 0]] * 8, [[0, 1, 0]] * 16


@BOTH_FORMATS
def test_inspects_reducer_decides_and_not_the_mean_of_epochs(ending):
    reducers = {"pass_at_3": max, "median": median}
    old = inspect_run("a", STEADY, reducers=reducers)
    log = put_inspect(old, inspect_run("b", LUCKY, day=2, reducers=reducers), ending=ending)
    result = versus(log)
    assert (scores(result), result.passed) == ({"a": 0.5, "b": 1}, True)
    assert "epochs_reduced" in codes(result)
    assert scores(versus(log, score="scores.match.median")) == {"a": 0.5, "b": 0}
    assert scores(versus(log, score="epoch_scores.match")) == {"a": 0.5, "b": 0.333333}


def test_unlike_reducers_are_a_doubt():
    log = put_inspect(
        inspect_run("a", STEADY), inspect_run("b", LUCKY, day=2, reducers={"max": max})
    )
    assert doubts(versus(log)) == ["unlike_metrics"]
    assert versus(log, trust="unlike_metrics").passed


def test_inspects_declared_cluster_is_the_group():
    old = [0.1, 0.3, 0.2, 0.4] * 4
    gains = [0.5, 0.4, 0.0, 0.1]
    new = [score + gains[item // 4] for item, score in enumerate(old)]
    runs = [
        inspect_run("a", old, cluster="passage"),
        inspect_run("b", new, day=2, cluster="passage"),
    ]
    result = versus(put_inspect(*runs))
    lead, expected = result.summary["best_gain"], stats.ttest_1samp(gains, 0).confidence_interval()
    assert (lead.low, lead.high) == pytest.approx(expected, abs=1e-4)
    assert not result.passed
    assert versus("logs", group="none").passed
    put_inspect(inspect_run("a", old))
    assert doubts(versus("logs")) == ["unlike_metrics"]
    assert versus("logs", group="metadata.passage").summary["best_gain"] == lead


def invalidated(log, count):
    for sample in log["samples"][-count:]:
        sample["invalidation"] = {"author": "a reviewer"}
    return log | {"invalidated": True}


@BOTH_FORMATS
def test_invalidated_samples_have_no_score(ending):
    old, new = inspect_run("a", marks(6)), inspect_run("b", [1, 0] + [1] * 14, day=2)
    assert versus(put_inspect(old, new, ending=ending)).passed
    result = versus(put_inspect(old, invalidated(new, 12), ending=ending))
    assert (scores(result)["b"], result.passed) == (0.75, False)
    assert "samples_invalidated" in codes(result)


def test_an_invalidated_epoch_takes_its_reduced_score_along():
    reducers = {"max": max}
    new = invalidated(inspect_run("b", [[0, 0], [1, 0], [0, 1]], day=2, reducers=reducers), 1)
    log = put_inspect(inspect_run("a", [[0, 0]] * 3, reducers=reducers), new)
    assert scores(versus(log)) == {"a": 0, "b": 0.5}


def test_a_total_that_is_not_the_mean_is_a_doubt_where_that_log_counts():
    odd = inspect_run("c", marks(16), day=3, total={"macro_f1": 0.31})
    log = put_inspect(inspect_run("a", marks(2)), inspect_run("b", marks(14), day=2), odd)
    result = versus(log)
    assert doubts(result) == ["tool_disagrees"]
    assert "macro_f1 0.31" in result.verdict.text
    assert versus(log, trust="tool_disagrees").passed
    assert versus(log, where="model!=c").passed


def test_inspects_words_and_numbers_in_text_count_as_it_counts_them():
    runs = [inspect_run(model, [1, 0, 0.25, 0.5], day=day) for day, model in enumerate("ab", 1)]
    for sample, word in zip(runs[1]["samples"], ("Yes", "false", "0.25", "P"), strict=True):
        sample["scores"]["match"]["value"] = word
    result = versus(put_inspect(*runs))
    assert (scores(result), doubts(result)) == ({"a": 0.4375, "b": 0.4375}, [])


def test_an_inspect_log_without_its_samples_is_refused():
    with pytest.raises(InputError, match="--no-log-samples"):
        versus(put_inspect(inspect_run("a", [1]), inspect_run("b", [1]) | {"samples": []}))


@pytest.mark.parametrize("section", ["model_generate_config", "model_args", "task_args"])
def test_one_models_settings_are_different_plans(section):
    log = put_inspect(
        inspect_run("a", marks(8)),
        inspect_run("b", marks(2), day=2, **{section: {"effort": "low", "top_k": 3}}),
        inspect_run("b", marks(16), day=3, **{section: {"effort": "high", "top_k": 3}}),
    )
    assert scores(versus(log)) == {"a": 0.5, "b (effort=low)": 0.125, "b (effort=high)": 1}
    assert doubts(versus(log, plan="model")) == ["tool_disagrees"]
    assert "tool_disagrees" in codes(split(log, round="model", order="file", rescore="none"))
    assert doubts(versus(log, plan="model", where="setup!=b (effort=low)")) == []


def test_long_prompts_that_begin_alike_are_different_plans():
    runs = [inspect_run("a", marks(passes), day=passes) for passes in (4, 12)]
    for run, ending in zip(runs, ("brief.", "slow."), strict=True):
        params = {"template": "You are a careful assistant.\n" * 9 + ending}
        run["plan"] = {"steps": [{"solver": "system_message", "params": params}]}
    found = scores(versus(put_inspect(*runs)))
    assert sorted(found.values()) == [0.25, 0.75]
    assert all(name.startswith("a (template=You are") and len(name) < 50 for name in found)


def test_seeds_connections_and_a_tasks_own_settings_make_no_plan():
    runs = [
        inspect_run(
            model,
            marks(passes + seed),
            day=passes,
            task=task,
            task_args={"subject": task},
            model_generate_config={"seed": seed, "max_connections": seed},
        )
        for model, passes in (("a", 1), ("b", 9))
        for task in ("sums", "words")
        for seed in (0, 2)
    ]
    result = versus(put_inspect(*runs))
    assert scores(result) == {"a": 0.125, "b": 0.625}
    assert result.input["columns"]["run"] == ["seed"]


def test_a_column_that_tells_the_setups_apart_names_them():
    runs = [
        inspect_run(model, marks(passes + more), day=passes, task_args={"prompt": prompt})
        for prompt, passes in (("short", 2), ("long", 10))
        for model, more in (("a", 0), ("b", 4))
    ]
    log = put_inspect(*runs)
    assert len(scores(versus(log))) == 4
    assert scores(versus(log, where="model=a")) == {"short": 0.125, "long": 0.625}
    even = versus(log, plan="task_args.prompt")
    assert (scores(even), doubts(even)) == ({"short": 0.25, "long": 0.75}, [])
    assert "setups_averaged" in codes(even)


# lm-evaluation-harness
@pytest.mark.parametrize(
    "spell", ["pretrained=org/b,revision={}".format, lambda at: {"revision": at}]
)
def test_the_harness_revisions_are_different_plans(spell):
    log = put_harness(
        harness_run("org/a", marks(8)),
        harness_run("org/b", marks(2), day=2, args=spell("early")),
        harness_run("org/b", marks(12), day=3, args=spell("late")),
    )
    expected = {"org/a": 0.5, "org/b (revision=early)": 0.125, "org/b (revision=late)": 0.75}
    assert scores(versus(log)) == expected
    assert scores(versus(sorted(Path(log).glob("*/*")))) == expected
    assert scores(versus(sorted(Path(log).glob("*/samples*")))) == expected
    members = {str(path): path.read_bytes() for path in Path(log).glob("*/*")}
    assert scores(versus(put("out.zip", zipped(members)))) == expected


def test_no_credential_becomes_part_of_a_name():
    args = "api_key=hush{0},token=hush{0},base_url=http://me:hush{0}@host{0}/v1?key=hush,batch_size={0}"
    runs = [harness_run("m", marks(day), day=day, args=args.format(day)) for day in (1, 2)]
    result = versus(put_harness(*runs))
    assert set(scores(result)) == {f"m (base_url=http://host{day}/v1)" for day in (1, 2)}
    assert "hush" not in result.to_json()


def test_a_documents_perplexity_is_its_log_likelihood():
    good, bad = [-0.5, -1.0, -0.75, -1.25], [-2.5, -3.1, -2.7, -3.2]
    log = put_harness(
        harness_run("a", bad, metric="perplexity"),
        harness_run("b", good, day=2, metric="perplexity"),
    )
    for flags in ({}, {"lower_is_better": True}):
        result = versus(log, **flags)
        assert (result.input["winner"], result.passed) == ("b", True)
    assert math.exp(scores(result)["b"]) == pytest.approx(math.exp(-fmean(good)))
    assert "log_perplexity" in codes(result)
    with pytest.raises(InputError, match="'log_perplexity'"):
        versus(log, score="perplexity")


def test_the_harness_says_which_way_is_better():
    stated = {"metric": "bias", "higher_is_better": {"quiz": {"bias": False}}}
    log = put_harness(
        harness_run("a", marks(2), **stated), harness_run("b", marks(14), day=2, **stated)
    )
    assert versus(log).checks[0].held is False
    assert versus(log, higher_is_better=True).passed


@pytest.mark.parametrize(
    ("models", "names"), [("xy", ["x", "y"]), ("mm", ["m (output=first)", "m (output=second)"])]
)
def test_results_under_a_name_of_the_users_still_name_the_model(models, names):
    first = harness_run(models[0], marks(4), output="first")
    log = put_harness(first, harness_run(models[1], marks(12), day=2, output="second"))
    assert scores(versus(log)) == dict(zip(names, (0.25, 0.75), strict=True))


@pytest.mark.parametrize(("total", "expected"), [(0.875, []), (1.0, ["tool_disagrees"])])
def test_the_harness_total_must_be_the_mean(total, expected):
    new = harness_run("b", marks(14), day=2, results={"quiz": {"acc,none": total}})
    assert doubts(versus(put_harness(harness_run("a", marks(2)), new))) == expected


def test_a_metric_of_a_whole_corpus_is_named_as_the_cause():
    with pytest.raises(InputError, match="only for a whole corpus"):
        versus(put_harness(harness_run("a", [[-9.5, 4]] * 3, metric="word_perplexity")))


# promptfoo
def test_a_providers_errors_have_no_score_in_any_format():
    old, new = [1, 1, 0, None, None, None, None, None], [1] * 8
    results = promptfoo_results([("p", "a", old), ("p", "b", new)])
    cells = {1: "x,PASS,1.00", 0: "x,FAIL,0.00", None: "429,ERROR,0.00"}
    rows = "".join(f"{place},{cells[score]},{cells[1]}\n" for place, score in enumerate(old))
    for log in (
        put("out.json", promptfoo_json(results)),
        put("out.jsonl", jsonl(reversed(results))),
        put("out.csv", f"n,[a] p,Status,Score,[b] p,Status,Score\n{rows}"),
    ):
        result = versus(log)
        assert (scores(result), result.passed) == ({"a": 0.666667, "b": 1}, False)
        assert result.input["baseline"] == "a"
        assert "provider_errors" in codes(result)


@pytest.mark.parametrize("variables", [{}, {"q": "why"}])
def test_repeats_are_one_item_and_other_assertions_another(variables):
    def compared(values):
        tests = [{"vars": variables, "assert": [{"value": value}]} for value in values]
        results = promptfoo_results([("p", "a", [0] * 12), ("p", "b", [1] * 12)], tests)
        return versus(put("out.json", promptfoo_json(results)))

    assert not compared([7] * 12).passed
    assert compared([1, 2, 3] * 4).cells[0].n == 3
    assert compared(range(12)).passed
    assert "repeats_uneven" in codes(compared([1] * 11 + [2]))
    assert "repeats_uneven" not in codes(compared([1, 2] * 6))


def test_what_a_run_adds_to_the_variables_does_not_name_the_item():
    results = promptfoo_results([("p", "a", marks(2)), ("p", "b", marks(14))])
    for place, result in enumerate(results):
        result["vars"] = result["vars"] | {"sessionId": place}
    assert versus(put("out.json", promptfoo_json(results))).passed


def test_a_csv_that_cannot_show_its_repeats_is_a_doubt():
    log = put("out.csv", "[a] p,Status,Score,[b] p,Status,Score\n" + "x,FAIL,0,x,PASS,1\n" * 12)
    assert doubts(versus(log)) == ["repeats_unknown"]


def test_each_of_promptfoos_columns_is_a_plan():
    columns = [("p", "a", 2), ("p", "b", 4), ("q", "a", 8), ("q", "a", 16)]
    results = promptfoo_results([(*names, marks(passes)) for *names, passes in columns])
    assert scores(versus(put("out.json", promptfoo_json(results)))) == {
        "p (provider=a)": 0.125,
        "p (provider=b)": 0.25,
        "q (provider=a)": 0.5,
        "q (provider=a #2)": 1,
    }


def test_promptfoos_csv_may_have_a_long_cell_but_no_short_row():
    head = "doc,[a] p,Status,Score,[b] p,Status,Score\n"
    rows = f"{'word ' * 40_000},x,PASS,1.00,x,PASS,1.00\nshort,x,FAIL,0.00,x,PASS,1.00\n"
    assert scores(versus(put("out.csv", head + rows))) == {"a": 0.5, "b": 1}
    with pytest.raises(InputError, match="cut off in row 4"):
        versus(put("out.csv", f"{head}{rows}last,x,PASS,1.00,x"))


def test_promptfoos_csv_saved_again_keeps_each_result():
    head = "n;[a] p;STATUS;SCORE;other;Status;Score\n"
    rows = "1;x;pass ;1,00;x;PASS;0,50\n \n2;x;FAIL;0,25;x;PASS;1,00\n"
    assert scores(versus(put("out.csv", head + rows))) == {"p": 0.625, "other": 0.75}
    with pytest.raises(InputError, match="damaged or cut off in row 3"):
        versus(put("out.csv", head + rows.replace("FAIL", "FIAL")))


# The Trainer
def by_step(log):
    return versus(log, plan="step", sample_size=400)


def test_a_resumed_run_is_read_to_its_newest_checkpoint():
    accuracies = [0.4, 0.45, 0.6, 0.7]
    put("run/trainer_state.json", trainer_state(accuracies[:2], after=0.45))
    for count in (1, 4):
        put(f"run/checkpoint-{count}0/trainer_state.json", trainer_state(accuracies[:count]))
    for log in ("run", sorted(Path("run").rglob("*.json"))):
        result = by_step(log)
        assert scores(result) == {"10": 0.4, "20": 0.45, "30": 0.6, "40": 0.7}
        assert (result.passed, codes(result)) == (True, [])
    assert len(versus("run", plan="step", score="loss", noise=0.1).cells) == 8


def test_two_trainings_in_one_folder_are_refused():
    put("run/trainer_state.json", trainer_state([0.4, 0.5], first_loss=1.5))
    put("run/checkpoint-30/trainer_state.json", trainer_state([0.2, 0.3, 0.9]))
    with pytest.raises(InputError, match="different trainings"):
        by_step("run")


def test_the_best_checkpoints_score_is_not_the_last_steps():
    log = put("trainer_state.json", trainer_state([0.4, 0.7, 0.5], after=0.7))
    result = by_step(log)
    assert (scores(result), codes(result)) == (
        {"10": 0.4, "20": 0.7, "30": 0.5},
        ["after_training"],
    )
    assert split(log, rescore="none").summary["naive_total"].value == pytest.approx(0.1)


@pytest.mark.parametrize(("best", "steps"), [(None, 3), ("run/checkpoint-20", 2)])
def test_a_last_steps_only_evaluation_counts_unless_a_best_model_was_kept(best, steps):
    state = trainer_state([0.4, 0.7], best_model_checkpoint=best)
    state["log_history"] += [{"step": 25, "train_runtime": 9}, {"step": 25, "eval_accuracy": 0.7}]
    assert len(by_step(put("trainer_state.json", state)).cells) == steps


# Trackers
@pytest.mark.parametrize(
    ("names", "row", "done", "unfinished"),
    [
        ("Name,Runtime,State", "{},40", "finished", "running"),
        ("Name,Runtime,State", "{},40", "finished", "crashed"),
        ("Name,Sweep,State", "{},", "finished", "preempted"),
        ("run_id,experiment_id,status", "{},0", "FINISHED", "RUNNING"),
    ],
)
def test_an_unfinished_run_does_not_win(names, row, done, unfinished):
    runs = [("a", done, 0.6), ("b", unfinished, 0.9), ("c", done, 0.5)]
    lines = [f"{row.format(name)},{state},{score}" for name, state, score in runs]
    flags = {"plan": None if "Name" in names else "run_id", "score": "acc", "noise": 0.01}
    result = versus(put("runs.csv", "\n".join([f"{names},acc", *lines])), **flags)
    assert (scores(result), "failed_runs" in codes(result)) == ({"a": 0.6, "c": 0.5}, True)
    with pytest.raises(InputError, match=f"Left out 1 row whose .* is {unfinished}"):
        versus(put("runs.csv", "\n".join([f"{names},acc", *lines[:2]])), **flags)


def test_a_running_run_in_a_table_of_no_known_tool_is_a_doubt():
    log = put("runs.csv", "Name,State,acc\na,finished,0.6\nb,running,0.9\n")
    assert doubts(versus(log, plan="Name", score="acc", noise=0.01)) == ["odd_scores"]


@pytest.mark.parametrize("objectives", [("values_0", "values_1"), ("values_loss", "values_size")])
def test_optunas_objectives_are_advised_by_their_names(objectives):
    rows = "0,0.5,3,COMPLETE\n1,0.2,7,COMPLETE\n"
    log = put("trials.csv", f"number,{','.join(objectives)},state\n{rows}")
    with pytest.raises(InputError, match=f"--score {objectives[0]}"):
        versus(log, noise=0.01)
    assert scores(versus(log, score=objectives[1], noise=0.01)) == {"0": 3, "1": 7}


@pytest.mark.parametrize(("name", "infinity"), [("value", "inf"), ("value_loss", "-inf")])
def test_a_trial_that_diverged_has_no_score(name, infinity):
    def trials(*values):
        rows = "".join(f"{number},{value},COMPLETE\n" for number, value in enumerate(values))
        return versus(
            put("t.csv", f"number,{name},state\n{rows}"), noise=0.01, lower_is_better=True
        )

    result = trials(0.6, infinity, 0.2)
    assert (scores(result), result.passed) == ({"0": 0.6, "2": 0.2}, True)
    assert "failed_runs" in codes(result)
    assert doubts(trials(infinity, 0.6, 0.2)) == ["baseline_unknown"]
    with pytest.raises(InputError, match="'oops'"):
        trials(0.6, "oops", 0.2)

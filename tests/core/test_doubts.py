"""Logs on which a check must not pass, each beside the flag or the twin with which it does."""

import json
from pathlib import Path

import numpy as np
import pandas
import pytest
from scipy import stats

from drift_explorer import InputError, Ledger, split, versus
from drift_explorer.evidence.decision import Decision, needed_for
from drift_explorer.evidence.oddities import odd_code
from drift_explorer.questions import names
from drift_explorer.result import Caution, Estimate
from tests.core.test_sources import codes, put
from tests.core.test_tools import inspect_log

RANDOM = np.random.default_rng(0)
OLD = RANDOM.normal(100, 5, 30)
NEW = OLD + RANDOM.normal(10, 2, 30)


def table(old=OLD, new=NEW, plans=("a", "b"), score="score", **columns):
    plan = np.repeat(plans, [len(old), len(new)])
    item = [*range(len(old)), *range(len(new))]
    return pandas.DataFrame({"plan": plan, "item": item, score: [*old, *new], **columns})


def doubts(result):
    """Those that stand, and that the verdict, the check and the next step all speak of."""
    found = [each for each in result.warnings if each.doubts]
    if found:
        assert (result.verdict.code, result.checks[0].held) == ("cannot_tell", None)
        assert result.verdict.next == found[0].remedy
    return sorted({each.code for each in found})


def ends(result):
    return result.summary["best_gain"].low, result.summary["best_gain"].high


@pytest.mark.parametrize(
    ("low", "high", "line", "doubted", "outcome", "held"),
    [
        (1, 2, 0, "", "better", True),
        (-1, 2, 0, "", "cannot_tell", None),
        (-2, -1, 0, "", "worse", False),
        (0, 0, 0, "", "no_better", False),
        (1, 2, 3, "", "too_little", False),
        (-1, 2, 3, "", "too_little", False),
        (1, 4, 3, "", "cannot_tell", None),
        (-3, -1, -3, "", "no_worse", True),
        (-4, -1, -3, "", "cannot_tell", None),
        (-5, -4, -3, "", "worse", False),
        (1, 2, -3, "", "better", True),
        (None, None, 0, "", "cannot_tell", None),
        (1, 2, 0, "pass", "in_doubt", None),
        (-2, -1, 0, "pass", "worse", False),
        (-2, -1, 0, "answer", "in_doubt", None),
    ],
)
def test_the_ladder(low, high, line, doubted, outcome, held):
    decision = Decision(Estimate(0, low, high), line, line < 0, [Caution("code", "", doubted)])
    assert (decision.outcome, decision.held) == (outcome, held)


def test_the_size_needed_is_the_textbooks_and_always_more():
    found = Estimate(0.1, -0.096, 0.296)
    assert needed_for(found, 0, "items", 100, 0.1).size == 784
    assert needed_for(found, 0.1, "items", 100) is None
    assert needed_for(Estimate(1, -0.96, 2.96), 0, "items", 100, 0.1).size == 785
    # The end that faces the line counts: 1.96 is one standard error's reach, and 9 is far more.
    assert needed_for(Estimate(-1, -10, 0.96), 0, "items", 100).size == 785
    assert needed_for(Estimate(1, -0.96, 10), 0, "items", 100).size == 785


@pytest.mark.parametrize("unit", [100, 7.3, 1e-3])
def test_marks_on_a_short_scale_keep_their_width_in_any_unit(unit):
    old = np.tile([1.0, 2, 3], 10)
    new = old + (np.arange(30) == 0)
    plain, scaled = (ends(versus(table(old * by, new * by))) for by in (1, unit))
    assert np.divide(scaled, unit) == pytest.approx(plain)
    assert plain[0] < stats.ttest_rel(new, old).confidence_interval().low


@pytest.mark.parametrize(("rescore", "passed"), [("0.6", True), ("", False)])
def test_gains_do_not_make_up_for_a_round_that_was_not_measured(rescore, passed, write):
    log = write(f"round,score,rescore\n1,0.5,\n2,0.6,0.5\n3,0.7,{rescore}\n4,0.8,0.7\n")
    assert split(log, noise=0.001, last=3, fresh=True).passed is passed


def test_files_stand_in_the_order_typed():
    for name, scores in (("old", OLD), ("new", NEW)):
        pandas.DataFrame({"id": range(30), "ms": scores}).to_csv(f"{name}.csv", index=False)
    flags = {"plan": "file", "score": "ms", "lower_is_better": True, "tolerance": "5%"}
    result = versus(["old.csv", "new.csv"], **flags)
    assert (result.checks[0].held, result.input["columns"]["item"]) == (False, ["id"])
    percent = 100 * np.array([(NEW - OLD).mean(), *stats.ttest_rel(NEW, OLD).confidence_interval()])
    words = "{:.1f}% slower [{:.1f}%, {:.1f}%]; the limit is 5% slower. Lower is better."
    assert words.format(*percent / OLD.mean()) in result.checks[0].detail
    assert doubts(versus("*.csv", **flags)) == ["baseline_unknown"]
    assert versus("*.csv", baseline="new", **flags).passed


@pytest.mark.parametrize(
    ("first", "other", "is_odd"),
    [
        ("new", "x", True),
        ("x", "main", True),
        ("org/tuned", "org/base", True),
        ("model-candidate", "model-baseline", True),
        ("bert-tiny", "bert-base", False),
        ("base", "old", False),
        ("main", "new", False),
        ("new-a", "new-b", False),
    ],
)
def test_names_may_say_that_the_first_plan_is_the_new_one(first, other, is_odd):
    assert versus(table(plans=(first, other))).passed is not is_odd


@pytest.mark.parametrize(
    "head",
    ["run_id,experiment_id,status,start_time,acc", "Name,Runtime,State,Created,acc"],
)
@pytest.mark.parametrize("oldest", ["a", "c"])
def test_a_trackers_oldest_run_is_the_baseline(head, oldest):
    rows = f"b,0,FINISHED,2026-01-10 08:00,0.7\n{oldest},0,FINISHED,{{}},0.85\n"
    flags = {"plan": head.partition(",")[0], "score": "acc", "noise": 0.01}
    result = versus(put("runs.csv", f"{head}\n" + rows.format("2026-01-09 09:00")), **flags)
    assert (result.input["baseline"], result.checks[0].held) == (oldest, False)
    for time in ("2026-01-10 08:00", ""):
        put("runs.csv", f"{head}\n" + rows.format(time))
        assert doubts(versus("runs.csv", **flags)) == ["baseline_unknown"]


@pytest.mark.parametrize(("day", "doubted"), [(8, ["baseline_unknown"]), (11, [])])
def test_the_next_run_is_no_stand_in_for_an_oldest_that_failed(day, doubted):
    rows = [
        f"a,0,FAILED,2026-01-{day:02},",
        "b,0,FINISHED,2026-01-09,0.7",
        "c,0,FINISHED,2026-01-10,0.8",
    ]
    log = put("runs.csv", "\n".join(["run_id,experiment_id,status,start_time,acc", *rows]))
    assert doubts(versus(log, plan="run_id", score="acc", noise=0.01)) == doubted
    assert versus(log, plan="run_id", score="acc", noise=0.01, baseline="b").passed


@pytest.mark.parametrize("place", ["model_roles", "scorers"])
@pytest.mark.parametrize(("graders", "doubted"), [("ab", ["evaluators_differ"]), ("aa", [])])
def test_inspects_logs_with_other_graders_are_not_compared(place, graders, doubted):
    for run, grader in enumerate(graders, 1):
        header, samples = inspect_log(run)
        named = {
            "model_roles": {"grader": {"model": grader}},
            "scorers": [{"options": {"model": grader}}],
        }
        header["eval"][place] = named[place]
        put(f"{run}.json", header | {"samples": samples})
    assert doubts(versus(["1.json", "2.json"])) == doubted


def test_the_logs_of_one_inspect_call_have_no_order():
    for run in (1, 2):
        header, samples = inspect_log(run)
        header["eval"] |= {"run_id": "one call", "created": f"2026-01-10T08:00:0{run}"}
        put(f"logs/{run}.json", header | {"samples": samples})
    assert doubts(versus("logs")) == ["baseline_unknown"]
    assert doubts(versus(["logs/1.json", "logs/2.json"])) == []


def test_promptfoos_declared_order_counts_and_not_its_quickest():
    results = [
        {"promptIdx": place, "testIdx": test, "prompt": {"label": label}, "score": score}
        for test in range(12)
        for place, label, score in ((1, "x", 0), (0, "y", 1))
    ]
    result = versus(put("out.json", {"version": 3, "stats": {}, "results": results}))
    assert (result.input["baseline"], result.checks[0].held) == ("y", False)


def test_a_first_plan_with_no_score_is_not_replaced(write):
    log = write("plan,score\nfirst,NaN\nsmall,0.6\nlarge,0.7\n")
    assert doubts(versus(log, noise=0.005)) == ["baseline_unknown"]
    assert versus(log, noise=0.005, baseline="small").passed
    with pytest.raises(InputError, match="has no score"):
        versus(log, baseline="first")


@pytest.mark.parametrize(
    ("name", "direction"),
    [
        ("latency_ms", -1),
        ("evalLoss", -1),
        ("cost_per_query", -1),
        ("tokens_per_sec", 1),
        ("neg_log_loss", 1),
        ("first_time_accuracy", 0),
        ("score", 0),
    ],
)
def test_a_name_may_doubt_the_direction_but_never_sets_it(name, direction):
    log = table(score=name)
    assert names.direction_of(name) == direction
    assert doubts(versus(log, score=name)) == (["direction_unknown"] if direction < 0 else [])
    assert versus(log, score=name, higher_is_better=True).passed
    assert versus(log, score=name, lower_is_better=True).checks[0].held is False


def test_optuna_does_not_say_which_way_it_searched(write):
    log = write("number,value,state\n1,0.2,COMPLETE\n0,0.5,COMPLETE\n2,0.9,COMPLETE\n")
    assert doubts(versus(log, noise=0.003)) == ["direction_unknown"]
    result = versus(log, noise=0.003, lower_is_better=True)
    assert (result.input["baseline"], result.input["winner"], result.passed) == ("0", "1", True)


def test_a_ledger_keeps_its_direction():
    ledger = Ledger("a.jsonl", lower_is_better=True)
    ledger.record("a", 5, round=1), ledger.record("a", 5, round=2, role="rescore")
    ledger.record("b", 3, round=2)
    assert split("a.jsonl", noise=0).passed
    assert not split("a.jsonl", noise=0, higher_is_better=True).passed


def test_unlike_metrics_are_not_averaged():
    old = dict.fromkeys(
        ("accuracy", "recall", "precision", "f1", "auc", "bleu", "rouge", "r2"), 0.51
    )
    new = {name: 0.71 + place / 1e3 for place, name in enumerate(old)} | {"accuracy": 0.5}
    ledger = Ledger("a.jsonl")
    ledger.record("a", old, round=1), ledger.record("a", old, round=2, role="rescore")
    ledger.record("b", new, round=2)
    assert doubts(split("a.jsonl")) == ["unlike_metrics"]
    assert split("a.jsonl", trust="unlike_metrics").passed
    assert split("a.jsonl", score="accuracy", noise=0).checks[0].held is False
    with pytest.raises(InputError, match="It has 'accuracy', 'recall'"):
        split("a.jsonl", score="acc")
    rows = table(list(old.values()), list(new.values())).assign(item=[*old, *new])
    assert doubts(versus(rows)) == ["unlike_metrics"]
    wide = pandas.DataFrame([old, new]).assign(plan=["a", "b"])
    assert doubts(versus(wide, score=list(old))) == ["unlike_metrics"]


def test_unlike_scales_are_not_averaged():
    old = np.array([1e-6, 2e-6, *OLD / 2e3])
    log, flags = (
        table(old, [1e-5, 2e-5, *old[2:] * 1.001]),
        {"lower_is_better": True, "tolerance": "5%"},
    )
    assert doubts(versus(log, **flags)) == ["unlike_scales"]
    assert versus(log, trust="unlike_scales", **flags).passed
    assert versus(log[log["item"] > 1], **flags).passed


def test_plans_with_other_items_are_compared_only_if_told():
    log = table().assign(item=range(60))
    assert doubts(versus(log)) == ["items_differ"]
    welch = stats.ttest_ind(NEW, OLD, equal_var=False).confidence_interval()
    for rows in (log, table()):
        assert ends(versus(rows, unpaired=True)) == pytest.approx(welch, rel=1e-4)
    rounds = log.assign(period=2)
    history = pandas.concat([rounds[:30].assign(period=1), rounds])
    assert doubts(split(history)) == ["items_differ"]
    assert split(history, unpaired=True).passed


def test_plans_with_other_evaluators_are_not_compared():
    log = table(judge=["one"] * 30 + ["two"] * 30)
    assert doubts(versus(log)) == ["evaluators_differ"]
    assert versus(log, trust="evaluators_differ").passed
    assert versus(table(judge=["one", "two"] * 30)).passed


@pytest.mark.parametrize(
    ("scores", "sign", "code"),
    [
        ([7, 8, 9, -1], 1, -1),
        ([0, 3, 5, 4, -1, -1], 1, -1),
        ([0.2, 0.4, 0.3, 999], 1, 999),
        ([7000, 7040, 7200, 0], -1, 0),
        ([0.9, 0.95, 0.92, 0], 1, None),
        ([0.1, 0.12, 0.11, 1], 1, None),
        ([-1, -1, 0, 1, 1], 1, None),
        ([0, 1, 2, 3, -1], 1, None),
        ([7, 8, 9, -2], 1, None),
    ],
)
def test_a_code_for_a_failure_is_no_score(scores, sign, code):
    for side in (1, -1):
        found = odd_code(side * np.array([*scores, np.nan]), side * sign)
        assert found == (None if code is None else side * code)


def test_odd_scores_keep_a_check_open_until_they_are_seen_to():
    grades = RANDOM.integers(7, 10, 60)
    log = table(np.where(np.arange(60) % 2, grades, -1), grades)
    assert doubts(versus(log)) == ["odd_scores"]
    assert versus(log, trust="odd_scores").passed
    assert not versus(log, where="score!=-1").passed


def test_a_row_whose_status_says_that_it_failed_does_not_win(write):
    log = write("plan,score,status\na,70,keep\nb,71,discard\nc,65,crash\n")
    flags = {"noise": 0.1, "lower_is_better": True}
    assert doubts(versus(log, **flags)) == ["odd_scores"]
    assert versus(log, where="status!=crash", **flags).checks[0].held is False
    assert versus(log, noise=0.1).passed  # there its score is the worst


def test_missing_scores_with_no_bound_are_a_doubt():
    log = table(OLD + 200, [*OLD[:-1] + NEW[:-1] / 1e3, np.nan])
    flags = {"lower_is_better": True}
    assert doubts(versus(log, **flags)) == ["scores_missing"]
    assert versus(log, trust="scores_missing", **flags).passed
    assert versus(table(OLD, [*OLD[:-1] + 200, np.nan])).passed  # a failure is 0


def test_seeds_are_a_source_of_noise():
    """Against a plain analysis of variance on the table of differences."""
    items, runs = 50, 4
    differences = RANDOM.normal(size=(items, 1)) + RANDOM.normal(size=(1, runs)) / 2
    differences = differences + RANDOM.normal(size=(items, runs))
    old = RANDOM.normal(size=(items, runs))
    item, seed = (each.ravel() for each in np.indices(old.shape))
    log = table(old.ravel(), (old + differences).ravel(), seed=[*seed, *seed])
    log["item"] = [*item, *item]
    by_item, by_run = differences.mean(axis=1), differences.mean(axis=0)
    rest = differences - by_item[:, None] - by_run + differences.mean()
    of_items, of_runs = by_item.var(ddof=1) / items, by_run.var(ddof=1) / runs
    variance = of_items + of_runs - (rest**2).sum() / ((items - 1) * (runs - 1)) / rest.size
    degrees = variance**2 / (of_items**2 / (items - 1) + of_runs**2 / (runs - 1))
    expected = stats.t.interval(0.95, degrees, differences.mean(), variance**0.5)
    assert ends(versus(log)) == pytest.approx(expected, rel=3e-3)  # t is interpolated
    assert ends(versus(log.rename(columns={"seed": "try"}), run="try")) == ends(versus(log))
    assert ends(versus(log, run="none"))[0] > expected[0]


def test_next_asks_for_what_limits_the_answer():
    effects = np.repeat([0, 5, -3, 4, 9, -2], 20)
    noise = RANDOM.normal(size=120)
    log = table(*(effects + noise).reshape(2, 60), process=np.arange(6).repeat(20))
    means = (effects + noise).reshape(2, 3, 20).mean(axis=2)
    welch = stats.ttest_ind(*means[::-1], equal_var=False).confidence_interval()
    assert ends(versus(log.drop(columns="item"))) == pytest.approx(welch, rel=1e-2)
    for rows in (log.drop(columns="item"), log.assign(item=[*range(20)] * 6)):
        assert " runs would settle it" in versus(rows).verdict.next
    grouped = log.drop(columns="process").assign(group=np.arange(120) % 60 // 20)
    assert " groups would settle it" in versus(grouped).verdict.next


def test_a_single_run_borrows_the_spread_of_the_others():
    result = versus(table(OLD, [125]).drop(columns="item"))
    expected = stats.ttest_ind([125], OLD).confidence_interval()
    assert ends(result) == pytest.approx(expected, rel=1e-3)
    assert "spread_pooled" in codes(result)


@pytest.mark.parametrize("runs", [3, 10])
def test_timings_in_whole_numbers_are_no_grades(runs):
    old, new = 2_200 + RANDOM.permutation(20)[:runs], 2_480 + RANDOM.permutation(20)[:runs]
    result = versus(table(old, new).drop(columns="item"))
    welch = stats.ttest_ind(new, old, equal_var=False).confidence_interval()
    assert ends(result) == pytest.approx(welch, rel=1e-3)


@pytest.mark.parametrize(("splits", "folds"), [(5, None), (30, 10)])
def test_folds_get_nadeau_and_bengios_correction(splits, folds):
    columns = [f"split{fold}_test_score" for fold in range(splits)]
    log = pandas.DataFrame([OLD[:splits], NEW[:splits] - 9.8], columns=columns)
    log = log.assign(params=["a", "b"], mean_score_time=1)
    gains = NEW[:splits] - 9.8 - OLD[:splits]
    error = gains.std(ddof=1) * (1 / splits + 1 / ((folds or splits) - 1)) ** 0.5
    result = versus(log, folds=folds)
    assert ends(result) == pytest.approx(stats.t.interval(0.95, splits - 1, gains.mean(), error))
    assert result.verdict.next.startswith("More folds would not")
    assert doubts(versus(log)) == (["folds_unknown"] if folds else [])


@pytest.mark.parametrize("plans", [4, 20])
@pytest.mark.parametrize("order", [1, -1])
def test_the_ranking_leads_and_only_a_clear_best_has_a_star(plans, order):
    scores = {f"m{at}": OLD + RANDOM.normal(size=30) for at in range(plans)}
    tied = versus(dict(list(scores.items())[::order]))
    assert {cell.metrics["rank_best"].value for cell in tied.cells} == {1}
    scores["m0"] += 5
    result = versus(dict(list(scores.items())[::order]))
    assert result.verdict.text.startswith(f"'m0' is clearly the best of {plans}.")
    ranks = [
        (each.metrics["rank_best"].value, each.metrics["rank_worst"].value) for each in result.cells
    ]
    assert ranks == [(1, 1), *[(2, plans)] * (plans - 1)]
    assert ("★ m0" in result._repr_html_()) == (order < 0)


def test_long_names_are_shortened_where_they_agree():
    plans = [f"a-very-long-start-that-all-plans-have/lr=0.{at}/and-one-end" for at in (1, 25)]
    assert list(names.short_names_of(plans).values()) == ["…0.1…", "…0.25…"]


@pytest.mark.parametrize("scores", [{"a": [1, 2], "b": [1]}, {"a": ["x"], "b": [1]}, {"a": [1, 2]}])
def test_plain_sequences_must_pair(scores):
    with pytest.raises(InputError):
        versus(scores)


def test_a_candidate_that_did_not_go_live_earned_nothing():
    champion = 0.8 - np.arange(10) / 100
    promoted = np.arange(10) % 5 == 4
    log = pandas.DataFrame({"round": range(10), "rescore": champion, "promoted": promoted})
    log["score"] = champion + np.where(promoted, 0.008, -0.015)
    result = split(log, deployed="promoted", noise=0.001)
    assert (result.summary["learning_total"].value, result.passed) == (pytest.approx(0.016), True)
    assert split(log[:9], deployed="promoted", noise=0.001, last=1, tolerance="1%").passed


@pytest.mark.parametrize(
    "text",
    [
        "round,score,rescore\n1,0.8,\n2,0.84,0.8\n3,NaN,0.84\n",
        "round,score,rescore\n3,,\n1,0.8,\n2,0.84,0.8\n",
        "period,plan,score\n1,a,0.8\n2,a,0.8\n2,b,0.84\n3,c,\n",
        "period,plan,score\n1,1,0.8\n2,1,0.8\n2,2,0.84\n3,2,0.84\n3,3,\n",
        '{"round":1,"score":0.8}\n{"round":2,"score":0.84,"rescore":0.8}\n{"round":3,"sco',
        "round,score,rescore,run_id,experiment_id,status\n"
        "3,0.1,0.84,c,0,FAILED\n2,0.84,0.8,b,0,FINISHED\n1,0.8,,a,0,FINISHED\n",
    ],
)
def test_an_older_round_is_not_judged_in_place_of_the_newest(text, write):
    assert doubts(split(write(text), noise=0.005)) == ["newest_missing"]
    assert split("log.csv", noise=0.005, trust="newest_missing").passed


@pytest.mark.parametrize("ending", ["unfinished", "cut"])
def test_nor_in_a_ledger(ending):
    ledger = Ledger("a.jsonl")
    ledger.record("a", 5, round=1), ledger.record("a", 5, round=2, role="rescore")
    ledger.record("b", 9, round=2)
    assert split("a.jsonl", noise=0).passed
    line = json.dumps(json.loads(Path("a.jsonl").read_text().splitlines()[1]) | {"round": 3})
    with Path("a.jsonl").open("a") as file:
        file.write(line.replace(" ", "") if ending == "unfinished" else '{"format":1,"rou')
    assert doubts(split("a.jsonl", noise=0)) == ["newest_missing"]


@pytest.mark.parametrize("when", ["round", "period"])
def test_a_plan_against_itself_shows_nothing(when, write):
    log = write(f"{when},plan,score\n1,prod,0.9\n2,prod,0.5\n")
    flags = {"rescore": "none"} if when == "round" else {}
    assert doubts(split(log, noise=0.005, tolerance="5%", **flags)) == ["newest_missing"]


@pytest.mark.parametrize(
    ("frozen", "tolerance", "passed"), [(0.8, None, False), (0.8, 0.2, True), (0.65, None, True)]
)
def test_learning_does_not_pass_below_the_first_plan(frozen, tolerance, passed):
    scores = np.array([0.8, 0.75, 0.7, 0.65])
    log = pandas.DataFrame({"round": range(4), "score": scores, "rescore": scores - 0.05})
    result = split(log.assign(frozen=frozen), noise=0.005, tolerance=tolerance)
    assert (result.passed, result.verdict.code == "worse") == (passed, not passed)


@pytest.mark.parametrize(("last", "passed"), [(0.65, False), (0.895, True)])
def test_gains_do_not_make_up_for_a_last_release_beyond_the_tolerance(last, passed):
    log = pandas.DataFrame({"round": range(4), "score": [0.5, 0.7, 0.9, last]})
    result = split(log.assign(rescore=log["score"].shift()), noise=0.005, tolerance="1%")
    assert (result.passed, result.verdict.code == "worse") == (passed, not passed)

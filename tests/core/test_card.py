"""The report card: several metrics, slices and benchmarks in one gate."""

import csv
import io
import json
import math

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from drift_explorer import InputError, load, versus
from drift_explorer.export import long_table, markdown
from drift_explorer.export.report import Report
from drift_explorer.stats import formulas
from drift_explorer_tui.cli import commands

TIMED = {"score": "ms", "suite": "route", "lower_is_better": True}


def two_plans(old, new, name="score", **columns):
    frames = [
        pandas.DataFrame({"plan": plan, **columns, name: own})
        for plan, own in (("old", old), ("new", new))
    ]
    return pandas.concat(frames, ignore_index=True)


def segments(broke=35, fixed=70):
    """700 items in seven segments. Some of `legal` break, and some of the others are fixed."""
    segment = np.repeat(["legal", *"abcdef"], 100)
    old = np.where((segment == "legal") | (np.arange(700) % 5 > 0), 1.0, 0.0)
    new = old.copy()
    new[:broke], new[np.flatnonzero(old == 0)[:fixed]] = 0, 1
    questions = [f"Question {at}?" for at in range(700)]
    return two_plans(old, new, item=range(700), segment=segment, question=questions)


def routes(slower=(3, 40, 77), count=80, repeats=6, by=1.3):
    random = np.random.default_rng(0)
    old, new = np.geomspace(5, 900, count)[:, None] * random.lognormal(0, 0.05, (2, count, repeats))
    new[list(slower)] *= by
    names = [f"route{at}" for at in range(count) for _ in range(repeats)]
    return two_plans(old.ravel(), new.ravel(), "ms", route=names)


def predictions(items=600):
    random = np.random.default_rng(1)
    truth = 1 * (random.random(items) < 0.3)
    noise = random.normal(size=items) + random.normal(size=(2, items)) / 2
    old, new = stats.norm.cdf(np.array([[1.5], [2.2]]) * (truth - 0.5) + noise).round(2)
    rows = two_plans(old, new, "proba", item=range(items), y_true=truth)
    return rows.assign(y_pred=1 * (rows.proba > 0.5))


def accuracy_and_latency(gain, slower, items=400):
    random = np.random.default_rng(2)
    old, new = random.normal(size=items) + random.normal([[0], [gain]], 0.5, (2, items))
    rows = two_plans(old, new, "quality", item=range(items))
    factor = np.where(rows.plan == "new", slower, 1)
    return rows.assign(latency_ms=factor * random.normal(100, 5, 2 * items))


def named(result, outcome):
    cells = [cell for cell in result.cells if cell.notes.get("outcome") == outcome]
    return {cell.key.get("slice", cell.key.get("metric")) for cell in cells}


def answers(result):
    return [check.held for check in result.checks]


def codes(result):
    return [warning.code for warning in result.warnings]


def ends(found):
    return [found.value, found.low, found.high]


def test_a_segment_that_falls_does_not_hide_in_a_mean_that_rises():
    assert versus(segments()).passed
    result = versus(segments(), by="segment")
    assert (answers(result), result.verdict.code) == ([True, False], "worse")
    assert named(result, "worse") == {"legal"}
    assert result.cell(plan="new").metrics["gain"].value == pytest.approx(0.05)
    legal = result.cell(slice="legal").metrics
    assert ends(legal["gain"]) == pytest.approx([-0.35, -0.44, -0.25], abs=0.005)
    assert legal["ratio"].value == pytest.approx(0.65)
    assert "'legal' is −0.350" in result.verdict.text
    assert versus(segments(broke=2), by="segment").passed


def test_a_slice_has_the_interval_of_its_rows_alone():
    rows = segments()
    alone = versus(rows, where="segment=legal").summary["best_gain"]
    assert versus(rows, by="segment").cell(slice="legal").metrics["gain"] == alone


def test_a_slice_may_lose_what_the_tolerance_allows():
    assert versus(segments(broke=15), by="segment", tolerance=0.2).passed
    assert answers(versus(segments(broke=50), by="segment", tolerance=0.2)) == [True, False]


def test_an_alarm_allows_for_the_number_of_slices():
    rows = segments(broke=7)
    assert versus(rows, where="segment=legal").verdict.code == "worse"
    result = versus(rows, by="segment")
    assert result.passed
    assert result.cell(slice="legal").notes["outcome"] == "cannot_tell"


def test_slices_that_are_too_small_are_counted_and_are_no_evidence():
    rows = segments(broke=0)
    rows.loc[rows["item"].isin([0, 1, 2]), "segment"] = "rare"
    result = versus(rows, by="segment")
    assert result.passed
    assert "1 is too small to judge" in result.verdict.text
    result = versus(rows.assign(pair=rows["item"] // 2), by="pair")
    assert answers(result) == [True, None]
    assert "fewer values" in result.verdict.next


def test_a_column_for_each_plan_gives_the_same_card():
    rows = segments()
    wide = rows.pivot(index=["item", "segment"], columns="plan", values="score").reset_index()
    long, across = versus(rows, by="segment"), versus(wide, score="old,new", by="segment")
    assert (long.cells, long.verdict) == (across.cells, across.verdict)


def test_slices_may_be_called_group():
    result = versus(segments().rename(columns={"segment": "group"}), by="group")
    assert result.cells == versus(segments(), by="segment").cells


def test_slices_of_a_plans_own_answers_are_doubted():
    rows = segments(broke=0)
    rows["answer"] = (rows["item"] + (rows.plan == "new")) % 2
    result = versus(rows, by="answer")
    assert (result.passed, "items_differ" in codes(result)) == (False, True)


def test_a_suite_names_the_slow_routes_and_no_others():
    result = versus(routes(repeats=12), **TIMED, tolerance="10%")
    assert (answers(result), named(result, "worse")) == ([False], {"route3", "route40", "route77"})
    assert [cell.key["slice"] for cell in result.cells[2:5]] == sorted(
        named(result, "worse"), key=lambda name: -result.cell(slice=name).metrics["ratio"].value
    )
    assert versus(routes((), repeats=30), **TIMED, tolerance="10%").passed


def test_a_suite_passes_only_once_each_member_is_clearly_within():
    result = versus(routes(()), **TIMED, tolerance="10%")
    assert (answers(result), result.verdict.code) == ([None], "cannot_tell")
    assert result.summary["runs_needed"].value > 6


def test_ratios_and_their_geometric_mean_agree_with_plain_arithmetic():
    rows = routes(range(10), count=10, by=0.9)
    result = versus(rows, **TIMED)
    assert (result.passed, result.verdict.code) == (True, "better")
    by_route = rows.groupby(["plan", "route"]).ms
    means, squares = by_route.mean(), (by_route.sem() / by_route.mean()) ** 2
    ratios = means["new"] / means["old"]
    assert result.cell(slice="route4").metrics["ratio"].value == pytest.approx(ratios["route4"])
    degrees = squares.sum() ** 2 / (squares**2 / 5).sum()
    reach = stats.t.isf(0.025, degrees) * math.sqrt(squares.sum()) / 10
    expected = stats.gmean(ratios) * np.exp([0, -reach, reach])
    assert ends(result.summary["ratio"]) == pytest.approx(expected)


def test_a_small_benchmark_counts_as_much_as_a_large_one():
    rows = routes(range(5), count=10, by=2)
    rows.loc[(rows.plan == "new") & (rows.route == "route9"), "ms"] *= 0.7
    assert rows.groupby("plan").ms.sum().idxmin() == "new"
    assert versus(rows, **TIMED).verdict.code == "worse"


def test_rows_that_rise_and_fall_together_count_as_runs():
    rows = routes((), count=30)
    assert codes(versus(rows, **TIMED)) == []
    run = np.tile(range(6), 60) + 6 * (rows.plan == "new")
    rows["ms"] *= np.random.default_rng(1).lognormal(0, 0.05, 12)[run]
    unnamed, by_name = versus(rows, **TIMED), versus(rows.assign(run=run), **TIMED)
    assert codes(unnamed) == ["rows_move_together"]
    assert ends(unnamed.summary["ratio"]) == pytest.approx(ends(by_name.summary["ratio"]))


def test_exact_scores_at_the_limit_are_within_it():
    rows = two_plans([100, 3], [110, 3], "ms", route=["a", "b"])
    assert versus(rows, **TIMED, noise=0, tolerance="10%").passed
    assert answers(versus(rows, **TIMED, noise=0, tolerance="9.99%")) == [False]
    assert "--noise" in versus(rows, **TIMED, tolerance="10%").verdict.next


def test_a_suite_of_pass_rates_takes_each_ones_size():
    rows = two_plans([0.8, 0.5], [0.7, 0.4], benchmark=["large", "small"], n=[10_000, 20])
    result = versus(rows, suite="benchmark", sample_size="n", tolerance=0.02)
    assert (named(result, "worse"), "small" in named(result, "cannot_tell")) == ({"large"}, True)


def test_a_member_with_no_ratio_leaves_the_geometric_mean_open():
    rows = two_plans([0, 3], [1, 4], benchmark=["a", "b"])
    result = versus(rows, suite="benchmark", noise=0)
    assert (answers(result), "--tolerance" in result.verdict.next) == ([None], True)
    assert versus(rows, suite="benchmark", noise=0, tolerance="1%").passed


def test_a_new_benchmark_is_left_out_and_a_lost_one_is_a_doubt():
    rows = routes((), count=4, repeats=30)
    added = versus(rows.query("plan == 'new' or route != 'route0'"), **TIMED, tolerance="10%")
    assert (added.passed, codes(added)) == (True, ["members_added"])
    lost = versus(rows.query("plan == 'old' or route != 'route0'"), **TIMED, tolerance="10%")
    assert (answers(lost), codes(lost)) == ([None], ["members_lost"])


def test_members_that_are_unlike_metrics_are_doubted():
    rows = two_plans([0.8, 100], [0.9, 200], name="value", what=["accuracy", "latency_ms"])
    result = versus(rows, score="value", suite="what", noise=0)
    assert (answers(result), codes(result)) == ([None], ["unlike_metrics"])


@pytest.mark.parametrize(
    ("gain", "slower", "flags", "expected"),
    [
        (0.3, 1.0, ["quality", "latency_ms:lower"], [True, True]),
        (0.3, 1.05, ["quality", "latency_ms:lower"], [True, False]),
        (0.3, 1.05, ["quality", "latency_ms:lower:10%"], [True, True]),
        (0.3, 1.10, ["quality", "latency_ms:lower:10%"], [True, None]),
        (0.3, 2.5, ["quality", "latency_ms:10%:LOWER"], [True, False]),
        (0.0, 1.0, ["quality", "latency_ms:lower:10%"], [None, True]),
        (0.0, 0.9, ["latency_ms:lower", "quality"], [True, True]),
        (0.0, 1.2, ["quality:0.2", "p95(latency_ms):lower:10%"], [True, False]),
        (0.3, 0.5, ["quality", "latency_ms"], [True, None]),
    ],
)
def test_each_metric_has_its_own_rule(gain, slower, flags, expected):
    assert answers(versus(accuracy_and_latency(gain, slower), metric=flags)) == expected


def test_one_metric_is_judged_as_the_score_is():
    rows = accuracy_and_latency(0.1, 1)
    plain, card = versus(rows, score="quality"), versus(rows, metric="quality")
    assert plain.summary["best_gain"] == card.summary["best_gain"]
    assert answers(plain) == answers(card)


def test_a_failure_outweighs_a_doubt_in_the_exit_code(capsys):
    accuracy_and_latency(0, 2.5).to_csv("log.csv", index=False)
    words = ["versus", "log.csv", "--check", "--metric", "quality", "--metric"]
    assert commands.run([*words, "latency_ms:lower:10%"]) == 1
    assert commands.run([*words, "latency_ms:lower:200%"]) == 3


def test_metrics_slices_and_a_suite_work_together():
    rows = routes(range(4), count=8, repeats=30, by=1.0)
    rows["service"] = np.where(rows.route < "route4", "search", "login")
    rows["bytes"] = rows.ms * np.where((rows.plan == "new") & (rows.service == "search"), 1.1, 1)
    rows.loc[rows.plan == "new", "ms"] *= 0.9
    rows.loc[(rows.plan == "new") & (rows.service == "login"), "bytes"] *= 0.8
    result = versus(rows, metric=["ms", "bytes"], lower_is_better=True, suite="route", by="service")
    assert {check.name: check.held for check in result.checks} == {
        "better:ms": True,
        "slices:ms": True,
        "no_worse:bytes": True,
        "slices:bytes": False,
    }
    ratio = result.cell(metric="bytes", slice="search").metrics["ratio"]
    assert ratio.low < 1.1 < ratio.high


def test_the_best_of_many_challengers_must_clear_a_higher_bar():
    changes = np.resize([1, -1], 400) + 2.5 / 20  # a gain of 2.5 standard errors
    rows = two_plans(np.arange(400), np.arange(400) + changes, "quality", item=range(400))
    assert versus(rows, metric="quality").passed
    worse = [rows[rows.plan == "old"].assign(plan=f"try {at}", quality=-9) for at in range(40)]
    result = versus(pandas.concat([rows, *worse]), metric="quality")
    assert (result.input["winner"], answers(result)) == ("new", [None])


def test_f1_and_auc_agree_with_scikit_learn_and_a_bootstrap():
    rows = predictions()
    old, new = (rows[rows.plan == plan] for plan in ("old", "new"))
    result = versus(rows, metric=["f1(y_true,y_pred)", "auc(y_true, proba)"])
    picks = np.random.default_rng(0).integers(600, size=(150, 600))
    for name, score, column in (
        ("f1(y_true,y_pred)", metrics.f1_score, "y_pred"),
        ("auc(y_true, proba)", metrics.roc_auc_score, "proba"),
    ):
        found = result.cell(metric=name).metrics
        truth, before, after = old.y_true.values, old[column].values, new[column].values
        assert found["baseline"].value == pytest.approx(score(truth, before))
        assert found["score"].value == pytest.approx(score(truth, after))
        gains = [score(truth[at], after[at]) - score(truth[at], before[at]) for at in picks]
        error = (found["gain"].high - found["gain"].low) / 2 / 1.96
        assert error == pytest.approx(np.std(gains), rel=0.15)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=2, max_size=40))
def test_each_formula_is_its_textbook_value(pairs):
    truth, score = np.array(pairs, float).T
    statistics = [(formulas.percentile(score, share=0.95), np.percentile(score, 95))]
    if 0 < truth.mean() < 1:
        wins = stats.mannwhitneyu(score[truth == 1], score[truth == 0]).statistic
        statistics.append((formulas.auc(truth, score), wins / truth.sum() / (1 - truth).sum()))
        statistics.append(
            (formulas.f1(truth, 1.0 * (score > 2)), metrics.f1_score(truth, score > 2))
        )
    for ours, theirs in statistics:
        assert (ours.value, ours.influences.mean()) == pytest.approx((theirs, 0), abs=1e-9)


def test_a_percentiles_error_is_that_of_the_closed_form():
    times = np.random.default_rng(0).exponential(size=(2, 20_000))
    gain = versus(two_plans(*times), metric="p95(score)").summary["best_gain"]
    error = math.sqrt(2 * 0.95 * 0.05 / 20_000) / stats.expon.pdf(stats.expon.ppf(0.95))
    assert gain.value == pytest.approx(np.diff(np.percentile(times, 95, axis=1))[0])
    assert gain.high - gain.value == pytest.approx(1.96 * error, rel=0.15)


def test_a_formula_takes_conditions_and_refuses_other_labels():
    rows = predictions()
    words = rows.assign(y_true=rows.y_true.map({0: "ham", 1: "spam"}))
    found = versus(words, metric="f1(y_true=spam,y_pred)").summary["best_gain"]
    assert found == versus(rows, metric="f1(y_true,y_pred)").summary["best_gain"]
    with pytest.raises(InputError, match=r"not 0 or 1.*proba=VALUE"):
        versus(rows, metric="f1(y_true,proba)")


def test_a_few_positives_are_no_evidence_however_many_the_rows():
    truth = 1 * (np.arange(5_000) < 12)
    rows = two_plans(truth, truth, "y_pred", item=range(5_000), y_true=truth)
    assert answers(versus(rows, metric="f1(y_true,y_pred):1%")) == [None]
    result = versus(rows[rows["item"] > 5], metric="f1(y_true,y_pred):50%")
    assert (answers(result), "more items" in result.verdict.next) == ([None], True)


def test_with_several_runs_a_formula_is_the_mean_of_theirs():
    first = predictions()
    second = first.assign(proba=first.proba / 10 + (first["item"] % 7) / 100)
    rows = pandas.concat([first.assign(seed=1), second.assign(seed=2)])
    of_runs = [
        metrics.roc_auc_score(own.y_true, own.proba)
        for _, own in rows[rows.plan == "new"].groupby("seed")
    ]
    found = versus(rows, metric="auc(y_true,proba)").cell(plan="new").metrics["score"]
    assert found.value == pytest.approx(np.mean(of_runs))


def test_the_csv_names_the_items_that_broke_and_were_fixed():
    for flags in ({}, {"by": "segment"}):
        result = versus(segments(), **flags)
        assert (result.summary["broke"].value, result.summary["fixed"].value) == (35, 70)
        rows = list(csv.DictReader(io.StringIO(long_table.text(result))))
        assert {row["at"] for row in rows if row["kind"] == "broke"} == set(map(str, range(35)))
        assert sum(row["kind"] == "fixed" for row in rows) == 70
    assert {row["slice"] for row in rows if row["kind"] == "broke"} == {"legal"}
    assert {row["of_metric"] for row in rows if row["metric"] == "line"} == {"", "score"}


def test_of_many_items_the_csv_names_those_that_moved_most():
    changes = np.random.default_rng(0).normal(size=30_000)
    names = [f"q{at}" for at in range(30_000)]
    result = versus(two_plans(np.zeros(30_000), changes, item=names), lower_is_better=True)
    assert result.summary["broke"].value == (changes > 0).sum()
    rows = result.to_frame().query("axis == 'item'")
    assert list(rows.query("kind == 'broke'")["at"]) == [
        names[at] for at in (-changes).argsort()[:5_000]
    ]
    assert len(rows) == 10_000


def test_a_rows_items_come_with_the_other_columns_only_when_asked_for():
    assert "Question" not in versus(segments(), by="segment").to_json()
    listed = versus(segments(), by="segment", items_of="LEGAL").input["listed"]
    assert (listed["broke"], listed["fixed"]) == (35, 0)
    questions = listed["items"]["columns"]["question"]["new"]
    assert questions == [f"Question {item}?" for item in listed["items"]["item"]]


def test_the_markdown_leads_with_what_matters_and_folds_the_rest():
    page = markdown.text(Report.of(versus(routes(count=900, repeats=30), **TIMED, tolerance="10%")))
    shown, folded = page.split("<details>", 1)
    assert shown.startswith("## ❌")
    rows = [line for line in shown.splitlines() if line.startswith("|")][2:]
    assert sorted(row.split("|")[2].strip() for row in rows) == [
        "ms (geometric mean)",
        "route3",
        "route40",
        "route77",
    ]
    assert "897 more rows" in folded
    assert len(page) < 65_536
    assert markdown.text(Report.of(versus(segments(0), by="segment"))).startswith("## ✅")


def test_users_text_stays_text_in_a_card():
    rows = segments().replace({"legal": "</details>|`@team` =1+1"})
    page = markdown.text(Report.of(versus(rows, by="segment")))
    assert page.count("</details>") == page.count("<details>")
    table = [line for line in page.splitlines() if "team" in line and line.startswith("|")]
    assert [line.replace("\\|", "").count("|") for line in table] == [11]


def test_a_saved_card_opens_as_it_was(write):
    result = versus(segments(), by="segment", items_of="all")
    again = load(write(result.to_json(), "card.json"))
    assert json.loads(again.to_json()) == json.loads(result.to_json())
    assert markdown.text(Report.of(again)) == markdown.text(Report.of(result))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"metric": "score", "score": "score"}, "Leave out --score"),
        ({"metric": "score:1%", "tolerance": 1}, "Leave out --tolerance"),
        ({"metric": "score:lower", "higher_is_better": True}, "Leave out --higher-is-better"),
        ({"metric": ["score", "score:lower"]}, "twice"),
        ({"metric": "score:-1"}, "tolerance is a number from 0"),
        ({"metric": "f1(score)"}, r"f1\(TRUTH,GUESS\)"),
        ({"metric": "p100(score)"}, "between 0 and 100"),
        ({"metric": "p95(score)", "noise": 1}, "Leave out --noise"),
        ({"metric": "recall:5"}, "recall:5:higher"),
        ({"metric": "score:1%", "min_effect": 1}, "Leave out one"),
        ({"by": "segment", "suite": "segment"}, "Leave out one"),
        ({"by": "segment", "noise": 1}, "Leave it out"),
        ({"by": "segment", "items_of": "nowhere"}, "No row is called"),
        ({"by": "segment", "score": "score,recall:5", "plan": "plan"}, "--metric of its own"),
    ],
)
def test_a_flag_that_could_do_nothing_is_refused(flags, message):
    with pytest.raises(InputError, match=message):
        versus(segments().assign(**{"recall:5": 1.0}), **flags)


def test_too_many_slices_are_refused():
    rows = two_plans(np.zeros(5_001), np.ones(5_001), item=range(5_001), user=range(5_001))
    with pytest.raises(InputError, match="5,001 values, and the limit is 5,000"):
        versus(rows, by="user")


def test_members_on_both_sides_of_0_have_no_geometric_mean():
    rows = two_plans([-20, 100], [-200, 10], "reward", task=["a", "b"])
    rows["cost"] = np.where(rows.plan == "new", 9, 10)
    flags = {"suite": "task", "metric": ["cost:lower", "reward"], "noise": 0}
    assert answers(versus(rows, **flags)) == [True, False]
    rows.loc[2, "reward"] = -10
    result = versus(rows, **flags)
    assert (answers(result), "no ratio" in result.verdict.text) == ([True, None], True)


@pytest.mark.parametrize("left", [0, 1])
def test_a_slice_or_member_that_falls_to_nearly_0_fails(left):
    part = np.repeat(["small", "large"], [40, 2_000])
    old = 1.0 * ((np.arange(2_040) % 2 == 0) | (part == "small"))
    new = 1.0 * ((np.arange(2_040) < left) | (part == "large"))
    rows = two_plans(old, new, item=range(2_040), part=part, task="one")
    assert answers(versus(rows, by="part", suite="task")) == [True, False]
    assert answers(versus(rows, suite="part", tolerance="5%")) == [False]
    assert answers(versus(rows.query("part == 'small'"), suite="task")) == [False]


def test_timeouts_do_not_leave_a_percentile_as_it_was():
    times = np.random.default_rng(0).normal(100, 1, (2, 400))
    flags = {"metric": "p95(score):lower:5%"}
    times[1, :2] = np.nan
    assert versus(two_plans(*times, item=range(400)), **flags).passed
    times[1, :30] = np.nan
    result = versus(two_plans(*times, item=range(400)), **flags)
    assert (answers(result), "missing scores" in result.verdict.text) == ([None], True)


def test_a_slice_too_small_for_a_formula_does_not_pass_when_it_is_wrecked():
    part = np.repeat(["small", "large"], [90, 9_000])
    times = np.random.default_rng(0).normal(100, 1, (2, 9_090))
    flags = {"metric": "p95(score):lower:5%", "by": "part"}
    assert versus(two_plans(*times, item=range(9_090), part=part), **flags).passed
    times[1, :90] *= 9
    result = versus(two_plans(*times, item=range(9_090), part=part), **flags)
    assert (answers(result), "signs of a loss" in result.verdict.text) == ([True, None], True)


def test_a_flag_for_one_metric_does_not_turn_another_round_or_off():
    rows = predictions().assign(latency=lambda rows: 100 + rows["item"] % 7 - (rows.plan == "old"))
    rows["accuracy"] = 1 * (rows.y_true == rows.y_pred)
    flags = {"baseline": "new", "lower_is_better": True}
    assert answers(versus(rows, metric=["latency", "auc(y_true,proba):1%"], **flags)) == [
        True,
        False,
    ]
    assert codes(versus(rows, metric=["latency", "accuracy"], **flags)) == ["direction_unknown"]
    with pytest.raises(InputError, match="more than accuracy could lose"):
        versus(rows, metric=["latency:lower", "accuracy"], tolerance=5)


def test_plans_that_were_held_against_other_truths_are_doubted():
    rows = predictions()
    rows.loc[600, "y_true"] = 1 - rows.y_true[600]
    result = versus(rows, metric="f1(y_true,y_pred)")
    assert (answers(result), codes(result)) == ([None], ["truths_differ"])


def test_repeats_of_0_are_exact_where_the_user_says_so():
    rows = two_plans([0] * 6, [0] * 6, "allocations", benchmark=[*"aaabbb"])
    flags = {"metric": "allocations:lower:5%", "suite": "benchmark"}
    assert (versus(rows, **flags).passed, versus(rows, **flags, noise=0).passed) == (False, True)


def test_a_metric_that_only_some_rows_have_can_be_trusted():
    rows = accuracy_and_latency(0.3, 1)
    rows.loc[rows["item"] % 2 == 0, "quality"] = np.nan
    flags = {"metric": ["quality", "latency_ms:lower"]}
    assert "--trust scores_missing" in versus(rows, **flags).verdict.next
    assert versus(rows, **flags, trust="scores_missing").passed


@pytest.mark.parametrize(
    "flags", [{"metric": ["score", "scroe"]}, {"metric": "score", "by": "sgment"}]
)
def test_a_slip_of_the_pen_is_named(flags):
    with pytest.raises(InputError, match="has no column"):
        versus(segments(), **flags)

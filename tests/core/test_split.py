import numpy as np
import pandas
import pytest
from scipy import stats

from drift_explorer import InputError, examples, run, split
from drift_explorer.questions.split import example


def totals(result, *names):
    return [
        result.summary[name if name in result.summary else f"{name}_total"].value for name in names
    ]


def codes(result):
    return {warning.code for warning in result.warnings}


def readings(*rows, columns=("period", "plan", "score", "evaluator")):
    return pandas.DataFrame(rows, columns=columns[: len(rows[0])])


def test_the_studys_log_gives_back_its_figures(write):
    study = run("drift", **example.SETTINGS).cells[0]
    result = split(write(examples.log("split")))
    for name in ("naive_total", "environment_total", "learning_total", "frozen_end"):
        assert result.summary[name].value == pytest.approx(study.metrics[name].value, abs=1e-12)
    assert [cell.metrics["learning"].value for cell in result.cells] == study.series.metrics[
        "learning"
    ].value


def test_the_three_layouts_agree_with_a_plain_loop():
    grid = np.random.default_rng(0).random((12, 12))  # plans down, periods across
    learning = sum(grid[t, t] - grid[t - 1, t] for t in range(1, 12))
    reverse = sum(grid[t, t - 1] - grid[t - 1, t - 1] for t in range(1, 12))
    matrix = pandas.DataFrame(grid).rename_axis("plan")
    long = (
        matrix.reset_index()
        .melt("plan", var_name="period", value_name="score")
        .sample(frac=1, random_state=0)
    )
    rounds = pandas.DataFrame(
        {
            "round": range(12),
            "score": grid.diagonal(),
            "rescore": [None, *grid.diagonal(1)],
            "frozen": grid[0],
        }
    )
    for result in (split(matrix, matrix=True), split(long), split(rounds)):
        expected = [learning, grid[-1, -1] - grid[0, -1], grid[0, -1] - grid[0, 0]]
        assert totals(result, "learning", "lasting_gain", "frozen_end") == pytest.approx(expected)
        assert [cell.key["round"] for cell in result.cells] == list(range(1, 12))
    assert totals(split(long), "learning_reversed", "learning_average") == pytest.approx(
        [reverse, (reverse + learning) / 2]
    )


def test_a_period_of_several_columns_in_either_order():
    rows = [(2023, 12, 2023, 12, 1.0), (2024, 1, 2023, 12, 0.5), (2024, 1, 2024, 1, 0.75)]
    log = pandas.DataFrame(rows, columns=["y", "m", "py", "pm", "score"])
    for period, plan in (("y,m", "py,pm"), ("m,y", "pm,py")):
        assert totals(split(log, period=period, plan=plan), "environment", "learning") == [
            -0.5,
            0.25,
        ]


def test_signs_that_differ_by_order_are_pointed_out():
    assert "order_matters" in codes(
        split(readings((1, 1, 0.9), (2, 1, 0.5), (1, 2, 0.6), (2, 2, 0.8)))
    )


def test_a_missing_rescore_is_never_guessed(write):
    result = split(write("round,score,rescore\n1,10,\n2,12,11\n3,17,\n4,18,16\n"))
    assert result.cell(round=3).metrics["learning"].value is None
    assert totals(result, "naive", "environment", "learning", "unattributed") == [8, 0, 3, 5]
    assert "missing_rescore" in codes(result)
    assert "holdout" in result.verdict.next
    assert result.checks[0].held is None
    assert split("log.csv", last=1, noise=0).checks[0].held


def test_a_rescore_of_a_plan_that_was_never_scored_is_not_used(write):
    result = split(write("round,score,rescore\n1,10,\n2,,11\n3,17,15\n"))
    assert totals(result, "learning", "unattributed") == [None, 7]


def test_a_kept_plan_needs_no_rescore(write):
    result = split(write("round,plan,score,rescore\n1,a,10,\n2,a,12,\n"))
    assert totals(result, "environment", "learning") == [2, 0]


def test_a_new_ruler_with_and_without_a_bridge(write):
    write("round,score,rescore,evaluator,bridge\n1,10,,old,\n2,16,14,new,9\n")
    assert totals(split("log.csv"), "environment", "ruler", "learning") == [-1, 5, 2]
    bare = split("log.csv", bridge="none")
    assert totals(bare, "environment", "ruler", "learning") == [4, None, 2]
    assert "ruler_changed" in codes(bare)


@pytest.mark.parametrize(
    ("extra", "means"),
    [((2, 1, 9, "old"), "a bridge reading"), ((1, 1, 15, "new"), "judged again")],
)
def test_either_kind_of_bridge_serves_and_is_named(extra, means):
    result = split(readings((1, 1, 10, "old"), (2, 1, 14, "new"), (2, 2, 16, "new"), extra))
    assert totals(result, "environment", "ruler", "learning") == [-1, 5, 2]
    assert means in result.warnings[0].message


def test_deployed_marks_the_official_readings():
    rows = [
        (1, "a", 10, "yes"),
        (2, "a", 8, "no"),
        (2, "b", 11, "yes"),
        (2, "c", 99, "no"),
        (3, "b", 7, "yes"),
    ]
    log = readings(*rows, columns=("period", "plan", "score", "deployed"))
    assert totals(split(log), "environment", "learning") == [-6, 3]
    with pytest.raises(InputError, match="--deployed"):
        split(log, deployed="none")


def test_items_give_the_paired_t_interval_across_rounds():
    random = np.random.default_rng(0)
    places = [(1, 1), (2, 1), (2, 2), (3, 2), (3, 3)]
    scores = random.normal(size=20) + random.normal(0, 0.2, (5, 20))
    rows = [
        (*place, score, item)
        for place, own in zip(places, scores, strict=True)
        for item, score in enumerate(own)
    ]
    result = split(
        readings(*rows, columns=("period", "plan", "score", "item")).sample(frac=1, random_state=1)
    )
    found = result.summary["environment_total"]
    theirs = stats.ttest_rel(scores[1] + scores[3], scores[0] + scores[2]).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(theirs))


def test_a_reading_that_cancels_adds_no_error(write):
    log = write(
        "round,score,rescore,score_error,rescore_error\n1,1,,.3,\n2,2,1,9,.1\n3,3,2,.4,.1\n"
    )
    assert split(log).summary["naive_total"].high == pytest.approx(2 + 1.959964 * 0.5)


@pytest.mark.parametrize(
    ("second", "settings", "code", "held"),
    [
        ("15,14", {}, "false_rise", True),
        ("9,5", {}, "false_fall", True),
        ("13,10", {}, "earned", True),
        ("13,10", {"min_effect": 3}, "earned", False),
        ("13,10", {"lower_is_better": True}, "no_learning", False),
        ("7,10", {"lower_is_better": True}, "earned", True),
    ],
)
def test_verdicts_and_the_gate(second, settings, code, held, write):
    log = write(f"round,score,rescore\n1,10,\n2,{second}\n")
    unknown = split(log, **settings)
    assert (unknown.verdict.code, unknown.checks[0].held) == ("cannot_tell", None)
    assert "--noise" in unknown.verdict.next
    result = split(log, noise=0, **settings)
    assert (result.verdict.code, result.checks[0].held) == (code, held)
    assert totals(result, "naive") == [int(second.split(",")[0]) - 10]


def test_the_curse_is_warned_of_unless_the_log_clears_itself():
    random = np.random.default_rng(0)
    log = pandas.DataFrame(
        {
            "round": range(12),
            "score": random.normal(size=(12, 48)).max(axis=1),
            "rescore": random.normal(size=12),
        }
    )
    assert codes(split(log)) == {"curse_or_drift"}
    assert split(log.assign(frozen=random.normal(size=12))).verdict.code == "winners_curse"
    assert codes(split(log.assign(score_error=1, rescore_error=1))) == {"winners_curse"}
    assert not codes(split(log.assign(score_error=0.1, rescore_error=0.1)))
    assert not codes(split(log.assign(frozen=log.rescore - 1)))


def test_errors_on_only_some_readings_cannot_pass_the_gate(write):
    result = split(write("round,score,rescore,score_error\n1,0.5,,0.1\n2,0.51,0.5,0.1\n"))
    assert (result.verdict.code, result.checks[0].held) == ("cannot_tell", None)
    assert codes(result) == {"missing_error"}


def test_a_large_unattributed_change_leaves_the_verdict_open(write):
    log = write("round,score,rescore\n1,0.5,\n2,0.6,0.56\n3,0.9,\n")
    assert split(log).verdict.code == "cannot_tell"

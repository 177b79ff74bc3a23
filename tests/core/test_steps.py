"""Steps and slopes in a series, the check on the level, the treadmill and the loss by age."""

import itertools
import re

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from drift_explorer import InputError, Ledger, load, split
from drift_explorer.stats.partition import Stretch, StretchFits
from drift_explorer.stats.steps import levels_of, serial_mean, variance_inflation
from drift_explorer_tui.cli import commands
from drift_explorer_tui.formats import render
from tests.proofs import instruments
from tests.proofs.split import by_item, by_round

TIME = np.arange(60)


def noise(seed=0, size=60):
    return np.random.default_rng(seed).normal(size=size)


STEADY = 0.85 + 0.005 * noise()
FALLEN = STEADY - 0.057 * (TIME >= 40)


def judged(score, rescore=None, **flags):
    """Rounds count from 0."""
    columns = {} if rescore is None else {"rescore": rescore}
    return instruments.split(by_round(score=np.array(score, float), **columns), **flags)


def frame(score, **columns):
    return pandas.DataFrame({"round": range(len(score)), "score": score, **columns})


def marked(result, metric="step"):
    return [cell.key["round"] for cell in result.cells if metric in cell.metrics]


def keeping_up(result):
    (check,) = (check for check in result.checks if check.name == "keeping_up")
    return check.held


def starts(values):
    return [step.after.start for step in levels_of(np.array(values, float)).steps]


@pytest.mark.parametrize("seed", range(5))
def test_the_partition_is_the_best_of_all(seed):
    values, cut_price, slope_price = 2 * noise(seed, 14).cumsum(), 6.0, 3.0

    def cost_of(start, end):
        own = values[start:end]
        level = np.sum((own - own.mean()) ** 2)
        line = np.polyfit(range(len(own)), own, 1, full=True)[1][0] + slope_price
        return cut_price + (min(level, line) if len(own) >= 6 else level)

    inner = (cuts for count in range(4) for cuts in itertools.combinations(range(1, 14), count))
    allowed = [(0, *cuts, 14) for cuts in inner if min(np.diff((0, *cuts, 14))) >= 3]
    best = min(allowed, key=lambda cuts: sum(itertools.starmap(cost_of, itertools.pairwise(cuts))))
    found = StretchFits.of(values, np.ones(14)).best_stretches(cut_price, slope_price)
    assert [stretch.start for stretch in found] == list(best[:-1])


def test_a_long_series_has_its_steps_found_among_fewer_places():
    truth = [700, 720, 2_500, 4_990]
    values = noise(size=5_000) + 8 * (np.searchsorted(truth, np.arange(5_000), "right") % 2)
    assert starts(values) == truth


def test_the_inflation_is_that_of_the_covariance_matrix():
    lags = np.abs(np.subtract.outer(range(9), range(9)))
    assert variance_inflation(0.6, 9) == pytest.approx((0.6**lags).sum() / 9)


def test_without_likeness_a_mean_has_students_interval():
    values = noise(size=20) + 3 * (TIME[:20] % 2)
    found = serial_mean(values)
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_a_step_is_a_difference_of_means_and_no_surer_than_welch_says():
    result = judged(FALLEN)
    assert marked(result) == [40] == starts(FALLEN)
    assert result.summary["steps"].value == 1
    found = result.cell(round=40).metrics["step"]
    assert found.value == pytest.approx(FALLEN[40:].mean() - FALLEN[:40].mean())
    assert result.cells[-1].metrics["level"].value == pytest.approx(FALLEN[40:].mean())
    low, high = stats.ttest_ind(FALLEN[40:], FALLEN[:40], equal_var=False).confidence_interval()
    assert 0.95 < (found.high - found.low) / (high - low) < 1.5


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.8] * 20, []),
        ([0.8] * 20 + [0.7] * 3, [20]),
        ([0.8] * 20 + [0.7] * 2, []),
        ([*STEADY, 1e9], []),
        ([-1e9, *FALLEN], [41]),
        (TIME % 2, []),
        (np.minimum(TIME, 20), []),
        (0.01 * TIME - 0.5 * (TIME >= 30), [30]),
        (FALLEN + 0.002 * TIME, [40]),
        (STEADY + 0.02 * np.sin(TIME * 2 * np.pi / 7), []),
        (np.exp(-TIME / 10), []),
        (1e9 + FALLEN, [40]),
    ],
)
def test_series_that_it_was_not_made_for(values, expected):
    assert starts(values) == expected


@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from([-1e3, -1, 1e-3, 100]), st.floats(0, 4))
def test_the_unit_and_the_direction_change_no_step(seed, scale, size):
    values = noise(seed) + size * (TIME >= 25)
    assert starts(values) == starts(scale * values + 7)


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from([0, 0, 1, 0.1, -5, 1e12]) | st.floats(-9, 9), min_size=8, max_size=30)
)
def test_any_series_gets_an_answer_that_can_be_saved(values):
    result = judged(values, keep_up=True)
    assert np.isfinite([cell.metrics["level"].value for cell in result.cells]).all()
    assert result.passed == (result.verdict.code == "no_worse")


@pytest.mark.parametrize("score", [STEADY - 0.002 * TIME, 1 / (1 + TIME), np.exp(-TIME / 10)])
def test_a_slope_is_no_staircase(score):
    result = judged(score)
    assert result.summary["steps"].value == 0
    assert "slopes down" in result.verdict.text


def test_a_slope_is_that_of_least_squares():
    score = STEADY - 0.002 * TIME
    assert levels_of(score).stretches == [Stretch(0, 60, slopes=True)]
    result = judged(score)
    assert result.cells[0].metrics["slope"].value == pytest.approx(np.polyfit(TIME, score, 1)[0])
    assert keeping_up(result) is False


def nightly(**columns):
    dates = pandas.date_range("2026-08-29", periods=60).strftime("%Y-%m-%d")
    return frame(FALLEN, **columns).assign(round=dates)


def test_scores_alone_get_their_step_and_the_command_that_would_say_why():
    result = split(nightly(commit=[f"00e{at:04}" for at in TIME]))
    assert result.verdict.code == "cannot_tell"
    assert "on 2026-10-08; this log cannot say why" in result.verdict.text
    assert "checkout 00e0040 && drift-explorer track --against 00e0039 --" in result.verdict.next
    assert "same commit" in split(nightly(sha="abc"), commit="sha").verdict.next
    odd = split(nightly(commit=[f"--x; echo {at}" for at in TIME]))
    assert "echo" not in odd.verdict.next


def test_scores_alone_lead_with_what_the_series_shows():
    short = split(pandas.DataFrame({"round": range(4), "score": [0.7, 0.74, 0.71, 0.73]})).verdict
    assert short.text.startswith("It takes 8 rounds to tell a step or a slope from noise. From")
    fallen = split(nightly()).verdict
    assert "commit" not in fallen.next
    levels = re.search(r"went from ([\d.]+) to ([\d.]+)\.$", fallen.text).groups()
    means = np.mean(FALLEN[:40]), np.mean(FALLEN[40:])
    assert list(map(float, levels)) == pytest.approx(means, abs=0.002)
    scores = [0.86, 0.85, 0.84, 0.88, 0.87, 0.85]
    log = pandas.DataFrame({"round": range(6), "score": scores, "plan": [*"aaabbb"]})
    verdict = split(log).verdict
    assert verdict.code == "cannot_tell"
    assert re.match(r"From 'a' to 'b' the score moved \+0.040+, .* rounds −0.050+\.", verdict.text)


def test_nights_with_no_score_are_passed_over():
    log = nightly()
    log.loc[[5, 6, 20, 40], "score"] = None
    assert marked(split(log)) == ["2026-10-09"]


def test_rescores_under_another_name_or_in_other_rows_are_pointed_out():
    assert "--rescore" in split(nightly(incumbent=0.8)).warnings[-1].message
    log = pandas.DataFrame({"round": [1, 2, 2], "model": list("aab"), "score": [1, 2, 3]})
    with pytest.raises(InputError, match="--period round"):
        split(log)


@pytest.mark.parametrize(
    ("score", "flags", "held"),
    [
        (STEADY, {}, True),
        (FALLEN, {}, False),
        (FALLEN, {"last": 3}, False),
        (FALLEN, {"lower_is_better": True}, True),
        (-FALLEN, {"lower_is_better": True}, False),
        (FALLEN, {"tolerance": "10%"}, True),
        (FALLEN, {"tolerance": 0.057}, None),
        (FALLEN, {"tolerance": 0.04}, False),
        (STEADY - 0.01 * (TIME >= 30), {}, False),  # it is clear, however small
        (STEADY - 0.1 * (abs(TIME - 25) < 5), {}, True),  # it was mended
        (STEADY + 0.1 * (abs(TIME - 25) < 5), {}, False),  # a gain was lost again
        (STEADY[:7], {}, None),
        (0.85 + 0.1 * noise(), {}, None),
        (STEADY, {"noise": 0.1}, None),
        (STEADY, {"tolerance": 0.005}, None),
        (STEADY, {"tolerance": 0.005, "last": 20}, True),
        ([*STEADY, 0.2], {"tolerance": 0.1}, None),
        ([*STEADY, 0.825], {}, None),
        ([0.2, *STEADY], {}, True),
        ([0.8] * 20, {}, None),
        ([0.8] * 20, {"noise": 0, "tolerance": 0}, True),
        ([0.8] * 9 + [0.7] * 9, {"noise": 0, "tolerance": 0.1}, True),
    ],
)
def test_the_level_passes_only_on_evidence(score, flags, held):
    result = judged(score, keep_up=True, **flags)
    assert keeping_up(result) is held
    assert result.passed == (held is True)
    assert result.verdict.code == {True: "no_worse", False: "worse", None: "cannot_tell"}[held]


@pytest.mark.parametrize(
    ("log", "flags", "code"),
    [
        (frame(STEADY), "", 3),
        (frame(STEADY + 0.1 * (TIME > 30)), "", 3),
        (frame(FALLEN), "", 3),
        (frame(STEADY), "--tolerance 5%", 3),
        (frame(STEADY), "--keep-up", 0),
        (frame(FALLEN), "--keep-up", 1),
        (frame(STEADY), "--keep-up --min-effect 0.01", 3),
        (frame(STEADY, rescore=None), "--keep-up", 3),
        (frame(STEADY, rescore=STEADY + 0.04), "--keep-up --noise 0.005", 1),
        (frame([*STEADY, None]), "--keep-up", 3),
        (frame(STEADY[:1]), "--keep-up", 3),
        (frame(STEADY).rename(columns={"score": "loss"}), "--keep-up --score loss", 3),
        (frame(FALLEN, rescore=FALLEN - 0.04), "--noise 0.005", 0),
        (frame(FALLEN, rescore=FALLEN - 0.04), "--noise 0.005 --keep-up", 1),
        (frame(STEADY), "--keep-up --interval sequential", 2),
    ],
)
def test_the_exit_code(log, flags, code):
    log.to_csv("log.csv", index=False)
    assert commands.run(["split", "log.csv", "--check", *flags.split()]) == code


def test_to_blank_the_items_that_fail_is_no_way_to_keep_up():
    random = np.random.default_rng(0)
    score = 1.0 * (random.random((20, 2_000)) < 0.9)
    score[12:, :500] = 0
    log = pandas.DataFrame(by_item(score, score)).drop(columns="rescore")
    hidden = (log["round"] >= 12) & (log["item"] < 500)
    assert split(log[log["round"] < 12], keep_up=True).passed
    assert keeping_up(split(log, keep_up=True)) is False
    assert not split(log[~hidden], keep_up=True).passed
    assert not split(log.assign(score=log["score"].mask(hidden)), keep_up=True).passed


@pytest.mark.parametrize(("flipped", "steps"), [(1, 0), (20, 1)])
def test_more_rounds_make_one_test_set_no_larger(flipped, steps):
    score = np.tile(1.0 * (np.arange(100) < 80), (40, 1))
    score[20:, :flipped] = 0
    table = by_item(score, score)
    del table["rescore"]
    assert instruments.split(table).summary["steps"].value == steps


def test_a_level_is_judged_under_one_evaluator():
    def under(score, since):
        return split(frame(score, evaluator=np.where(since <= TIME, "new", "old")), keep_up=True)

    stricter = under(FALLEN, 40)
    assert stricter.cell(round=40).notes["cause"] == "evaluator"
    assert stricter.passed
    assert keeping_up(under(FALLEN, 20)) is False
    assert keeping_up(under(STEADY, 59)) is None


@pytest.mark.parametrize(
    ("score", "gain", "cause"),
    [
        (FALLEN, 0.04, "world"),
        (FALLEN, 0.04 - 0.057 * (TIME == 40), "learning"),
        (STEADY - 0.04 * np.maximum(TIME - 45, 0), 0.04 * (TIME <= 45), "learning"),
        (STEADY - 0.04 * np.maximum(TIME - 45, 0), 0.04, "world"),
        (FALLEN, 0.04 + 0.2 * noise(2), "neither"),
    ],
)
def test_whose_pace_changed(score, gain, cause):
    true_score = score - 0.005 * noise()  # the re-score has noise of its own
    result = judged(score, true_score - gain + 0.005 * noise(1), fresh=True)
    assert [cell.notes["cause"] for cell in result.cells if cell.notes] == [cause]
    assert ("There the world's pace changed" in result.verdict.text) == (cause == "world")


def test_a_treadmill_is_named():
    rescore = 0.81 + 0.005 * noise(1)
    result = judged(STEADY, rescore, fresh=True)
    assert "It holds its level" in result.verdict.text
    assert result.summary["treadmill"].value == pytest.approx((STEADY[:-1] - rescore[1:]).mean())
    assert result.passed
    mirrored = judged(-STEADY, -rescore, fresh=True, lower_is_better=True)
    assert mirrored.summary["treadmill"] == result.summary["treadmill"]
    for other in (
        judged(STEADY, rescore),  # as winners' luck would look
        judged(STEADY, rescore + 0.04, fresh=True),
        judged(FALLEN, FALLEN - 0.04, noise=0.005),
        judged(STEADY + 0.01 * TIME, rescore + 0.01 * TIME, fresh=True),
    ):
        assert "treadmill" not in other.summary
        assert "holds its level" not in other.verdict.text


def by_age(result, metric="loss_by_age"):
    series = result.cells[-1].series
    return dict(zip(series.at, series.metrics[metric].value, strict=True))


def test_the_loss_by_age_and_the_cost_of_retraining_agree_with_a_plain_loop():
    grid = np.random.default_rng(0).random((9, 9))  # plans down, periods across
    result = split(pandas.DataFrame(grid).rename_axis("plan"), matrix=True)
    losses = {
        age: np.mean([grid[now - age, now] - grid[now, now] for now in range(age, 9)])
        for age in range(1, 9)
    }
    assert by_age(result) == pytest.approx(losses)
    every_third_round = (0 + losses[1] + losses[2]) / 3
    assert by_age(result, "retraining_cost")[2] == pytest.approx(every_third_round)


def test_an_age_counts_from_the_round_in_which_a_plan_went_live():
    rows = [(1, "a", 9), (2, "a", 8), (3, "a", 7), (3, "b", 10), (4, "a", 5), (4, "b", 9)]
    rows += [(4, "c", 10), (4, "never", 0)]
    log = pandas.DataFrame(rows, columns=["period", "plan", "score"])
    assert by_age(split(log, deployed="a,a,b,c")) == {1: -1, 2: -3, 3: -5}
    result = split(log.drop(5), deployed="a,a,b,c")
    assert by_age(result, "retraining_cost") == {2: None, 3: None}


def test_rescores_alone_give_age_one():
    ledger = Ledger("ledger.jsonl")
    for number, (plan, old) in enumerate(["a-", "ba", "bb", "cb", "dc"], 1):
        if old not in ("-", plan):
            ledger.record(old, 10 - number, round=number, role="rescore")
        ledger.record(plan, 10, round=number)
    assert by_age(split("ledger.jsonl")) == {1: -3.5}
    assert judged(STEADY).cells[-1].series is None


@pytest.mark.parametrize("format", ["table", "markdown", "html", "csv"])
def test_every_export_of_a_saved_result_has_the_step_and_the_ages(format, write):
    result = split(frame(FALLEN, rescore=FALLEN - 0.04), noise=0.005)
    text = render(load(write(result.to_json())), format)
    if format == "csv":
        assert "metric,40,step," in text
        assert "loss_by_age,age,1," in text
    else:
        assert "Steps and slopes" in text
        assert "Loss by age" in text


@pytest.mark.parametrize(("last", "answer"), [(1, None), (10, True)])
def test_one_ordinary_score_rules_out_no_fall_that_noise_could_hide(last, answer):
    """Today's score is known to ± 2 × 0.04, and the mean of ten to ± 0.025. The limit is 0.05."""
    score = np.append(np.random.default_rng(0).normal(1, 0.04, 200), np.ones(10))
    assert keeping_up(judged(score, keep_up=True, tolerance=0.05, last=last)) is answer

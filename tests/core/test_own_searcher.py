"""The drift study with a user's searcher."""

import math
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from drift_explorer import InputError, catalog, load, run
from drift_explorer.result import Estimate
from drift_explorer.studies.drift import evaluator, model, rivalry
from drift_explorer.studies.drift.draws import draws
from drift_explorer_tui import formats

CELL = {"direction": "random", "delta": 0.16, "runs": 40}
CLIMB = """
def climb(best, score, round, left, rng, step=0.1):
    return best + step * rng.standard_normal(best.shape)
"""


def climb(best, score, round, left, rng, step=0.1):
    return best + step * rng.standard_normal(best.shape)


def walk(best, score, round, left, rng):
    """It has no luck, so a plain loop can follow it."""
    return best + 0.3 * np.sin(left * round * np.arange(1, best.shape[1] + 1)) * (
        1 - score[:, None]
    )


class Cloud:
    """It fails unless it is told just what it asked for, and is new whenever a search begins."""

    def __init__(self, size=10):
        self.size, self.asked, self.turn = size, None, (0, 0)

    def ask(self, best, score, round, left, rng):
        assert self.asked is None
        assert (round, -left) > self.turn
        self.turn = round, -left
        plans = best[:, None] + rng.standard_normal((len(best), self.size, best.shape[1]))
        self.asked = plans[:, :left].clip(-1, 1)
        return plans

    def tell(self, plans, scores):
        assert np.array_equal(plans, self.asked)
        assert scores.shape == plans.shape[:2]
        self.asked = None


def settings_of(**given):
    (settings,) = catalog.subject("drift").request(CELL | given).cells
    return settings


def walked_by_hand(settings, index):
    """One run's deployed scores."""
    luck = draws(settings, 0)
    start, heights = luck.centres[..., index], luck.heights[:, index]
    headings = luck.headings[..., index]
    velocity = settings.delta * headings / np.linalg.norm(headings, axis=1, keepdims=True)
    plan, scores = np.zeros(settings.dimensions), []
    for round_ in range(1, settings.rounds + 1):
        centres = np.arcsin(np.sin((start + (round_ - 1) * velocity) * math.pi / 2)) * 2 / math.pi

        def score(at, centres=centres):
            return max(heights * np.exp(-((centres - at) ** 2).sum(1) / (2 * settings.width**2)))

        tried = []
        for left in range(settings.budget - (round_ > 1), 0, -1):
            best = max([plan, *tried], key=score)
            tried.append(
                walk(best[None], np.array([score(best)]), round_, left, None)[0].clip(-1, 1)
            )
        plan = max(tried if round_ == 1 else [plan, *tried], key=score)
        scores.append(score(plan))
    return scores


def test_its_scores_and_its_gain_are_those_of_a_plain_loop():
    small = {"budget": 8, "width": 0.5, "rounds": 4}
    settings = settings_of(searcher=walk, **small)
    yours = np.array([walked_by_hand(settings, index) for index in range(40)])
    ours = model.scores(settings_of(**small), 0).deployed[:, :40].T
    gains = (yours - ours).mean(axis=1)
    (cell,) = run("drift", **CELL, **small, searcher=walk, samples=True).cells
    assert cell.samples["naive_total"] == pytest.approx(yours[:, -1] - yours[:, 0], abs=1e-7)
    assert cell.samples["gain_over_ours"] == pytest.approx(gains, abs=1e-7)
    gain = cell.metrics["gain_over_ours"]
    paired = stats.ttest_rel(yours.mean(axis=1), ours.mean(axis=1)).confidence_interval()
    assert (gain.low, gain.high) == pytest.approx(tuple(paired), abs=1e-7)
    assert cell.metrics["ahead_of_ours"].value == (gains > 0).mean()
    assert cell.metrics["behind_ours"].value == (gains < 0).mean()


@pytest.mark.parametrize("searcher", [climb, Cloud, Cloud(1_000)])
def test_each_arm_spends_what_ours_does(searcher, monkeypatch):
    made, start = [], evaluator.Evaluator.__init__
    monkeypatch.setattr(
        evaluator.Evaluator, "__init__", lambda self, *rest: made.append(self) or start(self, *rest)
    )
    costly = {"noise": 0.1, "readings": "fresh", "bridge": True, "runs": 5}
    model._opening.cache_clear()
    model.scores(settings_of(**costly), 0)
    ours = [arm._spent for arm in made]
    made.clear()
    model.scores(settings_of(**costly, searcher=searcher), 0)
    assert [arm._spent for arm in made] == ours
    assert ours[1] == 48


def test_a_run_depends_on_neither_workers_nor_later_runs_nor_how_it_is_named(workers, write):
    def gains(searcher, runs, **more):
        given = CELL | {"runs": runs, "budget": 6, "samples": True}
        return run("drift", **given, searcher=searcher, **more).cells[0].samples["gain_over_ours"]

    many = gains(climb, 520, workers=workers)
    assert gains(climb, 7) == many[:7]
    assert gains(f"{Path(write(CLIMB, 'mine.py')).resolve()}:climb", 130) == many[:130]
    assert gains(partial(climb, step=0.5), 7) == gains(climb, 7, with_={"step": 0.5}) != many[:7]


def test_ours_is_the_same_beside_yours_and_alone():
    result = run("drift", **CELL, searcher=["ours", climb], with_={"step": [0.1, 0.2]})
    ours, yours, _ = result.cells
    assert ours.metrics == run("drift", **CELL).cells[0].metrics
    assert yours.series.metrics["our_true_score"].value == pytest.approx(
        ours.series.metrics["deployed"].value
    )


@pytest.mark.parametrize(
    ("steps", "runs", "code"),
    [
        ([0.1], 40, "searcher_better"),
        ([0], 100, "searcher_worse"),
        ([0, 0.1], 100, "searcher_mixed"),
        ([0.1], 1, "cannot_tell"),
    ],
)
def test_the_verdict(steps, runs, code):
    result = run("drift", **CELL | {"runs": runs}, searcher=climb, with_={"step": steps})
    assert result.verdict.code == code


def test_a_narrow_lead_in_one_of_many_cells_is_no_win():
    """A t of 2.5 clears 1.98, and not Bonferroni's 2.87 for ten cells."""
    gain = Estimate(0.025, 0.025 - 0.0198, 0.025 + 0.0198)
    assert rivalry.of_cell(lambda _: gain, 100, 1).code == "searcher_better"
    assert rivalry.of_cell(lambda _: gain, 100, 10).code == "cannot_tell"


FUNCTION = "def mine(best, score, round, left, rng):\n    "
CLASS = "class mine:\n    def ask(self, best, *_): return best\n"


@pytest.mark.parametrize(
    ("source", "says"),
    [
        (FUNCTION + "return best + 1 // (round - 3)", r"round 3: ZeroDivisionError.*\(line 2\)"),
        (FUNCTION + "raise SystemExit(1)", "SystemExit"),
        (FUNCTION + "pass", "returned nothing"),
        (FUNCTION + "return best.T", r"the shape \(6, 30\).*here \(30, 6\)"),
        (FUNCTION + "return best[:, None][:, :0]", r"the shape \(30, 0, 6\)"),
        (FUNCTION + "return best / 0", "NaN or infinity"),
        (FUNCTION + "return 'up'", "ValueError"),
        ("def mine(best): return best", r"is no searcher.*\(best, score, round, left, rng\)"),
        ("mine = 3", "is no searcher"),
        (CLASS, "is no searcher"),
        (
            CLASS + "    def tell(self, plans, scores): {}[0]",
            "failed in tell, in round 1: KeyError",
        ),
        (CLASS + "    def __init__(self, size): pass", "could not be made: TypeError.*size"),
    ],
)
def test_a_failing_searcher_is_named_with_the_cause(write, source, says):
    with pytest.raises(InputError, match=rf"The searcher mine\.py:mine .*{says}"):
        run("drift", **CELL, searcher=f"{write(source, 'mine.py')}:mine")


def test_what_it_does_to_its_arguments_harms_nothing():
    def vandal(best, score, round, left, rng):
        plans = climb(best, score, round, left, rng)
        best[:], score[:] = 0, 9
        return plans

    noisy = CELL | {"noise": 0.05, "budget": 6}
    assert (
        run("drift", **noisy, searcher=vandal).cells == run("drift", **noisy, searcher=climb).cells
    )


def test_with_needs_a_searcher():
    with pytest.raises(InputError, match="Name some with --searcher"):
        run("drift", with_={"step": 1})


@pytest.mark.parametrize("format_", formats.FORMATS)
def test_every_export_of_a_saved_result_has_the_comparison_and_runs_no_code(write, format_):
    result = run("drift", **CELL, searcher=f"{write(CLIMB, 'mine.py')}:climb")
    write("open('ran', 'w')", "mine.py")
    text = formats.render(load(write(result.to_json(), "a.json")), format_, None, [])
    assert "gain over ours" in text.replace("_", " ")
    assert format_ != "html" or "True score of the deployed plan" in text
    assert not Path("ran").exists()

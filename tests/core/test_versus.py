import numpy as np
import pandas
import pytest
from scipy import optimize, stats

from drift_explorer import InputError, split, versus
from drift_explorer.questions.versus import views
from drift_explorer.stats.variances import Variance
from drift_explorer.stats.winner import Rival, value_and_floor
from tests.core.test_sources import codes, put
from tests.core.test_tools import inspect_log

RANDOM = np.random.default_rng(0)
WIDE = pandas.DataFrame(RANDOM.normal([0, 0.6, 0.55, -1], 0.5, (40, 4)), columns=[*"badc"])
LONG = WIDE.reset_index(names="item").melt("item", var_name="plan", value_name="score")


def test_one_challenger_is_the_paired_interval_and_that_of_split():
    result = versus(LONG, where=["plan=b", "plan=a"])
    theirs = stats.ttest_rel(WIDE["a"], WIDE["b"]).confidence_interval()
    gain = result.summary["best_gain"]
    assert (gain.low, gain.high) == pytest.approx(theirs)
    assert result.summary["luck"].value == 0
    assert (result.checks[0].name, result.checks[0].held) == ("better", True)
    rounds = pandas.concat(
        [
            WIDE.assign(round=1, score=WIDE["b"]),
            WIDE.assign(round=2, score=WIDE["a"], rescore=WIDE["b"]),
        ]
    )
    assert split(rounds.reset_index(names="item")).summary["learning_total"] == gain


@pytest.mark.parametrize("gap", [0.05, 1, 4])
def test_the_hybrid_interval_inverts_a_truncated_normal(gap):
    rivals, reach = [Rival(gap, 0.5), Rival(9, 0.5)], stats.norm.isf(0.005 / 6)

    def chance_of_more(truth):
        low = max(3 - 2 * gap - truth, -reach)
        return stats.truncnorm.sf(3 - truth, low, reach)

    def solved(chance):
        return optimize.brentq(
            lambda at: chance_of_more(at) - chance, 3 - reach + 1e-9, 3 + reach - 1e-9
        )

    expected = solved(0.5), solved(0.0225 / 0.995)
    assert value_and_floor(3, Variance(1), 1, rivals) == pytest.approx(expected, abs=1e-6)


def test_the_layouts_agree_and_the_luck_is_taken_out():
    result = versus(LONG)
    assert [cell.key["plan"] for cell in result.cells][2:] == ["b", "c"]
    assert [cell.notes["status"] for cell in result.cells] == [
        "winner",
        "like the winner",
        "baseline",
        "",
    ]
    read, left = result.cells[0].metrics["gain"], result.summary["best_gain"]
    assert left.low < read.low
    assert result.summary["luck"].value == pytest.approx(read.value - left.value)
    assert result.summary["luck"].value > 0
    folds = WIDE.T.add_prefix("fold").reset_index(names="name").assign(mean=0)
    for other in (versus(WIDE, score="b,a,d,c"), versus(folds, plan="name", score="fold*")):
        assert other.summary["best_gain"].low == pytest.approx(left.low)
        assert other.verdict == result.verdict


def test_lower_is_better_turns_the_ranking_and_not_the_signs():
    mirrored = versus(LONG.assign(score=-LONG["score"]), lower_is_better=True)
    ours, theirs = mirrored.summary["best_gain"], versus(LONG).summary["best_gain"]
    assert (ours.value, ours.high) == pytest.approx((-theirs.value, -theirs.low))
    assert mirrored.checks[0].held
    assert versus(LONG, lower_is_better=True).input["winner"] == "c"


def test_a_loss_fails_and_a_tolerance_may_allow_it():
    flags = {"where": ["plan=b", "plan=a"], "baseline": "A"}
    assert versus(LONG, **flags).verdict.code == "worse"
    assert versus(LONG, tolerance=2, **flags).checks[0].held
    assert versus(LONG, tolerance="1%", **flags).checks[0].held is False


def test_a_copy_of_the_winner_is_no_luck():
    twice = pandas.concat([LONG, LONG[LONG["plan"] == "a"].assign(plan="a again")])
    result = versus(twice, where=["plan=b", "plan=a", "plan=a again"])
    assert result.summary["luck"].value == 0


def test_items_that_one_plan_lacks_can_turn_the_answer():
    worst = WIDE.index[(WIDE["a"] - WIDE["b"]).argsort()[:15]]
    result = versus(LONG[~((LONG["plan"] == "a") & LONG["item"].isin(worst))])
    assert result.checks[0].held is None
    assert "items_differ" in codes(result)


def test_what_moved_most_and_how_many_items_would_settle_it():
    result = versus(LONG.assign(group=LONG["item"] // 4), where=["plan=a", "plan=d"])
    changes = WIDE["d"] - WIDE["a"]
    items = [int(each["name"]) for each in result.input["moved"] if each["kind"] == "item"]
    assert (items[0], items[-1]) == (changes.argmax(), changes.argmin())
    groups = [int(each["name"]) for each in result.input["moved"] if each["kind"] == "group"]
    assert groups[0] == changes.groupby(changes.index // 4).mean().argmax()
    plain = versus(LONG, where=["plan=a", "plan=d"])
    needed = 7.84 * changes.var() / changes.mean() ** 2
    assert plain.summary["items_needed"].value == pytest.approx(needed, abs=1)


def test_one_number_a_plan_cannot_tell_until_the_noise_is_known(write):
    log = write("plan,score\nbase,1\nx,3\ny,2\nz,0\nw,-1\n")
    result = versus(log)
    assert (result.checks[0].held, result.summary["luck"].value) == (None, None)
    assert "Run 'x', 'y', 'z', 'base' again" in result.verdict.next
    assert versus(log, noise=0).checks[0].held
    assert versus(log, noise=0.1).checks[0].held
    assert versus(log, noise=1).checks[0].held is None


def test_a_tools_log_needs_no_flag_and_its_epochs_are_no_items():
    for run in (1, 2):
        header, samples = inspect_log(run)
        put(f"logs/{run}.json", header | {"samples": samples})
    result = versus("logs")
    assert (result.summary["best_gain"].value, result.cells[0].n) == (0.375, 4)


@pytest.mark.parametrize(
    ("flags", "says"),
    [({"baseline": "e"}, "No plan is called"), ({"where": "plan=a"}, "two plans")],
)
def test_refusals(flags, says):
    with pytest.raises(InputError, match=says):
        versus(LONG, **flags)


@pytest.mark.parametrize("spelled", ["q{}", "Q{}", "q{} "])
def test_very_many_items_pair_as_few_do(spelled):
    old = np.random.default_rng(1).normal(size=25_000)
    new = old + np.random.default_rng(2).normal(0.01, 0.1, len(old))
    ids = [*map("q{}".format, range(len(old))), *map(spelled.format, reversed(range(len(old))))]
    log = pandas.DataFrame({"plan": np.repeat(["a", "b"], len(old)), "item": ids})
    result = versus(log.assign(score=[*old, *new[::-1]]))
    gain = result.summary["best_gain"]
    assert (gain.low, gain.high) == pytest.approx(stats.ttest_rel(new, old).confidence_interval())
    assert result.input["moved"][0]["name"].lower() == f"q{(new - old).argmax()}"


def test_very_many_items_stay_apart_although_they_share_a_hash():
    # DuckDB gives doc_0002_q_00000 and doc_0005_q_00007 one hash, and so some thousands of these.
    ids = [f"doc_{doc:04}_q_{question:05}" for doc in range(200) for question in range(125)]
    old, new = np.random.default_rng(1).normal(size=(2, len(ids)))
    log = pandas.DataFrame({"plan": np.repeat(["a", "b"], len(ids)), "item": ids * 2})
    result = versus(log.assign(score=[*old, *new]))
    assert [cell.n for cell in result.cells] == [len(ids), len(ids)]
    assert "repeats_averaged" not in codes(result)
    gain = result.summary["best_gain"]
    assert (gain.low, gain.high) == pytest.approx(stats.ttest_rel(new, old).confidence_interval())


def test_two_pass_rates_differ_by_no_more_than_all():
    rows = pandas.DataFrame({"plan": [*"aaaabbbb"], "score": [1, 1, 1, 0, 0, 0, 1, 0]})
    gain = versus(rows).summary["best_gain"]
    assert (gain.value, gain.low) == (-0.5, -1)


@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize("way", [-1, 1])
def test_the_table_of_moves_starts_with_the_way_that_most_went(way, lower_is_better):
    scores = {"old": [20.0] * 4, "new": [20.0 + way * step for step in (-9, 1, 2, 3)]}
    table = views._largest_moves(versus(scores, lower_is_better=lower_is_better))
    assert [row.entries[1].texts[0] for row in table.rows] == ["3", "2", "1", "0"]

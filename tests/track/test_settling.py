"""The rule for stopping, with the real judge and no process."""

import random
from itertools import cycle, islice, repeat

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from drift_explorer.result import Estimate
from drift_explorer.stats.sequence import reach_in_errors
from drift_explorer.track import pairs, settling
from drift_explorer.track.progress import Progress
from drift_explorer.track.settling import Evidence, Pair
from drift_explorer_tui.cli.track_progress import funnel
from tests.proofs.track import judge_for, settled, timings

GATE = judge_for(lower_is_better=True, tolerance="5%")


def timed(slower, count, seed=0):
    return list(islice(timings(slower, "normal", np.random.default_rng(seed)), count))


@pytest.mark.parametrize(("slower", "answer"), [(0, True), (0.1, False)])
@pytest.mark.parametrize("seed", range(4))
def test_it_stops_at_the_first_pair_whose_interval_clears_the_line(slower, answer, seed):
    coming = timed(slower, 20, seed)
    new, old = np.array(coming).T
    for count in range(2, 21):
        gaps = (new - old)[:count]
        distance = abs(gaps.mean() - 0.05 * old[:count].mean())
        if distance > reach_in_errors(count) * stats.sem(gaps):
            break
    stop = settled(coming, GATE)
    assert (stop.ending, len(stop.evidence.pairs)) == ("settled", count)
    assert settling.answer_of(GATE(stop.evidence)) is answer


def test_a_second_try_is_judged_by_the_sequence_on_all_pairs():
    earlier, fresh = timed(0.05, 10), timed(0.05, 5, seed=1)
    assert settling.after_count(earlier, [], GATE).evidence == Evidence(earlier, 0)
    evidence = settling.after_count(fresh, earlier, GATE).evidence
    assert evidence[:2] == (fresh + earlier, 15)


def test_earlier_pairs_settle_nothing_without_fresh_ones():
    stop = settled(timed(0.2, 50, seed=1), GATE, timed(0.2, 30))
    assert (stop.ending, len(stop.evidence.pairs)) == ("settled", 34)


@pytest.mark.parametrize(("before", "now"), [(0.3, -0.1), (-0.2, 0.2)])
def test_no_answer_stands_that_the_fresh_pairs_contradict(before, now):
    stop = settled(timed(now, 6, seed=1), GATE, timed(before, 100))
    result = GATE(stop.evidence)
    assert (stop.ending, settling.answer_of(result)) == ("gave_up", None)
    assert "pairs_disagree" in [warning.code for warning in result.warnings]


@pytest.mark.parametrize(
    ("pair", "settings", "answer"),
    [
        (Pair(0.8, 0.7), {}, None),
        (Pair(0.8, 0.7), {"noise": 0}, True),
        (Pair(0.8, 0.7), {"sample_size": 200}, True),  # which the sequence would leave open
        (Pair([1.0] * 15 + [0.0] * 5, [1.0] * 8 + [0.0] * 12), {}, True),
        (Pair([1.0, 0.0, 1.0], [1.0, 0.0, 0.0]), {}, None),
    ],
)
def test_copies_end_soon_with_the_verdict_of_one_run(pair, settings, answer):
    judge = judge_for(**settings)
    stop = settled(repeat(pair, 100), judge)
    assert (stop.ending, len(stop.evidence.pairs)) == (
        "copies",
        10 if pair.new == 0.8 and not settings else 4,
    )
    assert settling.answer_of(judge(stop.evidence)) is answer
    assert judge(stop.evidence).summary["best_gain"] == judge(Evidence([pair])).summary["best_gain"]
    assert not settling.is_worth_keeping(stop, judge)


@pytest.mark.parametrize(
    ("pair", "settings", "ending", "fewest", "most"),
    [
        (Pair(1.0, 0.0), {}, "settled", 5, 12),
        (Pair(1.0, 1.0), {"tolerance": 0.1}, "settled", 30, 60),
        (Pair(1.0, 1.0), {}, "copies", 50, 55),
    ],
)
def test_runs_that_all_pass_are_evidence_and_no_copies(pair, settings, ending, fewest, most):
    stop = settled(repeat(pair, 200), judge_for(**settings))
    assert stop.ending == ending
    assert fewest <= len(stop.evidence.pairs) <= most


@pytest.mark.parametrize(("suits", "ending"), [(1, "items"), (0, "settled")])
def test_it_stops_for_the_items_only_where_repeats_cannot_settle_it(suits, ending):
    """Each plan suits some items, or neither does. Either way a run wavers."""
    chance = np.random.default_rng(0)
    own = suits * chance.standard_normal((2, 200))
    own -= own.mean(axis=1, keepdims=True)
    coming = (Pair(*(own + chance.normal(0, 0.5, own.shape)).tolist()) for _ in range(300))
    stop = settled(coming, judge_for(tolerance=0.03))
    assert stop.ending == ending
    assert (len(stop.evidence.pairs) == 8) == (ending == "items")
    assert bool(stop.evidence.watched) == (ending == "settled")


def test_only_ctrl_c_after_a_whole_pair_gives_a_verdict():
    def interrupted(count, *signal):
        yield from timed(0.05, count)
        raise KeyboardInterrupt(*signal)

    stop = settled(interrupted(3), GATE)
    assert (stop.ending, stop.evidence.watched) == ("interrupted", 3)
    for coming in (interrupted(0), interrupted(3, 15)):
        with pytest.raises(KeyboardInterrupt):
            settled(coming, GATE)


def test_thousands_of_pairs_are_judged_seldom():
    looks = []
    coming = islice(cycle([Pair(1.0, 1.5), Pair(1.5, 1.0)]), 2_000)
    stop = settling.until_settled(coming, [], judge_for(), looks.append)
    assert (stop.ending, stop.evidence.watched) == ("gave_up", 2_000)
    assert len(looks) < 120


@given(st.integers(), st.integers(1, 50))
def test_the_order_is_balanced_wherever_it_stops(seed, count):
    firsts = [order[0] for order in islice(pairs.endless_orders(2, random.Random(seed)), count)]
    assert abs(firsts.count(0) - firsts.count(1)) == count % 2


def test_progress_is_in_percent_where_the_tolerance_is():
    coming = list(map(Pair, (202, 204, 206, 205, 203), (200, 200, 200, 201, 199)))
    reach = reach_in_errors(5) * stats.sem([1, 2, 3, 2, 2])
    progress = Progress.of(GATE(Evidence(coming, 5)), 5, 61)
    assert progress.gain.high == pytest.approx(2 + reach)
    assert progress.sentence() == (
        "5 pairs: +2.0% [+0.3, +3.7], which must be below +5.0%; at most 1 min 1 s left."
    )


@pytest.mark.parametrize("width", [60, 80, 120])
@pytest.mark.parametrize(("high", "crosses"), [(4.999, False), (5.001, True)])
def test_a_drawn_interval_crosses_the_line_only_if_it_does(high, crosses, width):
    gains = Estimate(0, -90, 90), Estimate(1, -3, high)
    rows = [Progress(4, 0, gain, 5.0, True, True) for gain in gains]
    heading, wide, last = (line.plain for line in funnel(rows, width))
    assert last[heading.index("╷")] == ("┿" if crosses else "│")
    assert heading.index("passes") < heading.index("fails")
    assert {"◀", "▶"} <= set(wide)
    assert max(len(wide), len(last)) <= width


def test_rows_of_a_card_are_drawn_only_on_their_own_axis_and_as_text():
    latency = Progress(4, 0, Estimate(1, -3, 6), 5.0, True, True, "latency")
    accuracy = Progress(6, 0, Estimate(0, -0.02, 0.02), -0.01, row="\x1b[2Jaccuracy")
    _, only = funnel([latency, accuracy], 100)
    assert "\\x1b[2Jaccuracy" in only.plain

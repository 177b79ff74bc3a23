"""The rules of the game, against a plain loop and against the study itself."""

from collections import Counter
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from drift_explorer import catalog
from drift_explorer.engine.loop import finish
from drift_explorer.engine.streams import random_stream
from drift_explorer.engine.workers import InProcess
from drift_explorer.errors import InputError
from drift_explorer.game import reveal, views, work
from drift_explorer.game.play import WORLDS, Game, Visits, truth_of
from drift_explorer.studies.inspection import model

SEEDS = {"alike": 0, "A": 1, "B": 6}  # the first of each world


def played(seed, share, answer=None):
    game = Game(seed)
    game.visit(share, 365)
    if answer:
        game.name(answer)
    return game


@cache
def rivals(seed):
    return finish(work.of_rivals(Game(seed)), InProcess())


def texts(table):
    return [[entry.texts[0] for entry in row.entries] for row in table.rows]


def test_the_three_worlds_are_equally_likely():
    assert {truth: truth_of(seed) for truth, seed in SEEDS.items()} == {t: t for t in WORLDS}
    counts = Counter(map(truth_of, range(3_000)))
    assert stats.chisquare([counts[truth] for truth in WORLDS]).pvalue > 0.01


@pytest.mark.parametrize("truth", WORLDS)
def test_the_truth_names_the_district_with_more_violations(truth):
    a, b = Game(SEEDS[truth]).rates
    assert truth == ("A" if a > b else "B" if b > a else "alike")


@pytest.mark.parametrize("seed", SEEDS.values())
def test_a_year_is_that_of_a_plain_loop(seed):
    game = Game(seed)
    rate_a, rate_b = game.rates
    source = random_stream(seed, "visits 0").bit_generator
    draws = source.random_raw((365, 11, 1_000)).view("uint16")[..., 0] // 2
    for day, (rounding, *visits) in enumerate(draws.tolist()):
        share, made, found = day % 11 / 10, [0, 0], [0, 0]
        for draw in visits:
            place = (draw + 1 - rounding / 2**15) / 2**15
            district = 0 if place <= share else 1
            made[district] += 1
            found[district] += place <= (share * rate_a, share + (1 - share) * rate_b)[district]
        game.visit(share)
        assert game.days[-1] == Visits(tuple(made), tuple(found))


def greedy(total):
    a, b = total.found
    return 0.5 if a == b else float(a > b)


def proportional(total):
    a, b = total.found
    return (a + 1) / (a + b + 2)


BY_HAND = {"greedy": greedy, "proportional": proportional, "uniform": lambda total: 0.5}


@pytest.mark.parametrize("rule", BY_HAND)
@pytest.mark.parametrize("truth", ["alike", "B"])
def test_to_follow_a_rule_by_hand_gives_the_first_run_of_the_study(truth, rule):
    game = Game(SEEDS[truth])
    for day in model.days(replace(game.settings, rule=rule, runs=1), 0):
        game.visit(BY_HAND[rule](game.total()))
        assert game.days[-1] == (tuple(day.made[:, 0]), tuple(day.found[:, 0]))
    game.name(truth)
    panels = reveal.sheet(game, rivals(game.seed), None, rule).panels
    rows = {row[0]: row[1:3] for row in texts(panels["rules"]())}
    assert rows["you"] == rows[rule]
    fan = panels["fan"]()
    assert fan.trails[0].y == pytest.approx([fan.own.y[day - 1] for day in fan.x], abs=1e-4)


@settings(max_examples=20, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 20)), max_size=8))
def test_days_at_once_are_the_same_days_one_by_one(moves):
    at_once, singly = Game(3), Game(3)
    for share, days in moves:
        at_once.visit(share, days)
        for _ in range(days):
            singly.visit(share)
    assert at_once.log() == singly.log()
    total = at_once.total()
    assert sum(total.made) == 10 * sum(days for _, days in moves)
    assert all(0 <= found <= made for made, found in zip(*total, strict=True))


def test_moves_out_of_turn_are_refused_and_change_nothing():
    game = Game(0)
    for share in (-0.1, 1.1, float("nan")):
        with pytest.raises(InputError, match="from 0 to 1"):
            game.visit(share)
    with pytest.raises(InputError, match="after its last day"):
        game.name("A")
    game.visit(0.5, 364)
    game.visit(0.5, 7)
    with pytest.raises(InputError, match="year is over"):
        game.visit(0.5)
    with pytest.raises(InputError, match="one of A, B, alike"):
        game.name("C")
    game.name("A")
    with pytest.raises(InputError, match="one answer"):
        game.name("alike")
    assert (len(game.days), game.answer) == (365, "A")


@pytest.mark.parametrize("days", [0, 9, 365])
def test_before_the_answer_nothing_on_screen_depends_on_the_truth(days):
    game, other = Game(SEEDS["A"]), Game(SEEDS["B"])
    game.visit(0.7, days)
    other.days, other.shares = game.days, game.shares
    first, second = (views.sheet(one, 0.7, 0) for one in (game, other))
    assert (first.sentence, first.premise) == (second.sentence, second.premise)
    assert all(build() == second.panels[name]() for name, build in first.panels.items())


@pytest.mark.parametrize("answer", WORLDS)
@pytest.mark.parametrize("truth", WORLDS)
def test_only_a_wrong_answer_is_called_fooled(truth, answer):
    sentence = reveal.sheet(played(SEEDS[truth], 0.5, answer), None, None, "greedy").sentence
    assert sentence.startswith("You were not fooled" if answer == truth else "You were fooled")


@pytest.mark.parametrize(("truth", "metric"), [("B", "mostly_worse"), ("alike", "locked")])
def test_how_often_the_simple_rule_is_fooled_is_the_figure_of_the_study(truth, metric):
    game = played(SEEDS[truth], 0.5, truth)
    given = {"rule": "greedy", "rates": game.rates, "seed": game.seed}
    (cell,) = catalog.compute_result("inspection", given).cells
    sentence = reveal.sheet(game, rivals(game.seed), None, "explore").sentence
    assert sentence.endswith(f"in {cell.metrics[metric].value:.0%} of 2,000 runs.")


@pytest.mark.parametrize(
    ("made", "found", "words"),
    [
        ((1_000, 1_000), (150, 100), "puts A clearly ahead"),
        ((1_000, 1_000), (100, 150), "puts B clearly ahead, by bad luck"),
        ((3_000, 50), (360, 3), "within luck"),
        ((3_000, 0), (360, 0), "never visited B, so your record cannot tell"),
    ],
)
def test_what_the_record_shows(made, found, words):
    game = Game(SEEDS["A"])
    game.days = [Visits(made, found)]
    assert reveal.what_the_record_shows(game).endswith(words)


@pytest.mark.parametrize(("share", "code"), [(1, "locked_in"), (0.5, "no_lock_in")])
def test_audit_reads_the_log_that_was_made(share, code):
    game = played(SEEDS["alike"], share, "alike")
    audit = finish(work.of_audit(game), InProcess())
    assert audit.verdict.code == code
    counted = sorted(
        (cell.metrics["visits"].value, cell.metrics["found"].value) for cell in audit.cells
    )
    assert counted == sorted(zip(*game.total(), strict=True))
    notes = reveal.sheet(game, None, audit, "greedy").panels["audit"]().notes
    in_short, in_full = notes[2:4]
    assert in_short.mark == ("✗" if share == 1 else "✓")
    assert in_short.text.startswith("Locked in" if share == 1 else "No lock-in")
    assert in_full.text.endswith(audit.verdict.text)


def test_an_even_split_is_wrong_in_one_game_in_five_as_the_manual_says():
    wrong = []
    for a, b in WORLDS.values():
        gap = stats.norm(abs(a - b), ((a * (1 - a) + b * (1 - b)) / 1_825) ** 0.5)
        wrong.append(2 * gap.sf(0.01) if a == b else gap.cdf(0.01))
    assert round(3 / sum(wrong)) == 5

"""`split` on logs with no learning, each beside a twin that has some."""

import math
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats

import drift_explorer
from drift_explorer.evidence.metric import ScoreMetric
from drift_explorer.questions.split.judgement import Judgement
from drift_explorer.questions.split.terms import Terms
from tests.proofs import instruments
from tests.proofs.claims import Claim, Outcome, covers


def passed(result, truth=None):
    """The check and the verdict must agree, or neither can be trusted."""
    held = result.checks[0].held
    assert (result.verdict.code in ("cannot_tell", "winners_curse")) <= (held is None)
    assert (result.verdict.code in ("earned", "false_fall", "no_worse")) <= (held is not None)
    found = result.summary["learning_total"]
    # A few changes can look selected by chance, and then have no interval. One change cannot.
    if truth is None or (found.low is None and len(result.cells) > 1):
        return Outcome(held is True)
    return Outcome(held is True, covers(found, truth))


def warned(result, code):
    return any(each.code == code for each in result.warnings)


def by_round(errors=None, **columns):
    rounds = len(columns["score"])
    table = {"round": np.arange(rounds), **columns}
    if errors is not None:
        table |= dict.fromkeys(("score_error", "rescore_error"), np.full(rounds, errors))
    return table


def by_item(score, rescore, items=None, groups=None):
    """Scores are (rounds, rows). `items` and `groups` are (rows,) or (rounds, rows)."""
    rounds, rows = score.shape
    items = np.arange(rows) if items is None else items
    table = {"round": np.arange(rounds)[:, None], "item": items, "score": score, "rescore": rescore}
    if groups is not None:
        table["group"] = groups
    return {name: 1 * np.broadcast_to(each, score.shape).ravel() for name, each in table.items()}


def one_change(new, old, **named):
    return by_item(1.0 * np.array([old, new]), 1.0 * np.array([old, old]), **named)


def climbing(random, rounds, gain, drift=0.0):
    """True scores, re-scores and frozen readings, with noise of 1 added to each: (3, rounds)."""
    steps = np.arange(rounds)
    truth = np.array([gain * steps, gain * (steps - 1), 0 * steps]) - drift * steps
    return truth + random.normal(size=(3, rounds))


def t_power(changes, effect):
    return stats.nct.sf(stats.t.ppf(0.975, changes - 1), changes - 1, effect * math.sqrt(changes))


def bare(rounds, random, real):
    gain = math.sqrt(2) if real else 0  # the standard deviation of a round's term
    score, rescore, _ = climbing(random, rounds, gain)
    result = instruments.split(by_round(score=score, rescore=rescore))
    return passed(result, gain * (rounds - 1))


def best_of(tries, rounds, extras, random, real):
    """The twin has no choice in it, but learning and drift of two deviations each."""
    score, rescore, frozen = climbing(random, rounds, 2 * real, 2 * real)
    if not real:
        score = random.normal(size=(rounds, tries)).max(axis=1)
    table = by_round(1.0 if "errors" in extras else None, score=score, rescore=rescore)
    if "frozen" in extras or real:
        table["frozen"] = frozen
    return passed(instruments.split(table))


def lucky_loss(tries, rounds, random, real):
    """Each score is the best of its tries, and the plans lose just over the tolerance.

    The twin has no choice in it, and loses nothing.
    """
    tolerance = 4 * math.sqrt(2 * (rounds - 1))
    score, rescore, _ = climbing(random, rounds, 0 if real else -1.05 * tolerance / (rounds - 1))
    if not real:
        score = -1.05 * tolerance * np.linspace(0, 1, rounds)
        score += random.normal(size=(rounds, tries)).max(axis=1)
    table = by_round(1.0, score=score, rescore=rescore)
    return passed(instruments.split(table, tolerance=tolerance))


def gate(rounds, kind, random, real):
    """Each challenger is read beside the champion on new items, and is deployed if it wins."""
    items = 200

    def read(level):
        if kind == "pass/fail":
            return 1.0 * (random.random(items) < 0.3 + 0.48 * level)
        return random.normal(level, 1, items)

    gain = real * math.sqrt(2 / items)  # one standard error
    level, readings = 0.0, []
    for _ in range(rounds):
        champion, challenger = read(level), read(level + gain)
        wins = challenger.mean() > champion.mean()
        level += gain if wins else 0
        readings.append((challenger if wins else champion, champion, read(0)))
    score, rescore, frozen = np.transpose(readings, (1, 0, 2))
    if kind in ("items", "pass/fail"):
        table = by_item(score, rescore, np.arange(score.size).reshape(score.shape))
    else:
        errors = None if kind == "bare" else items**-0.5
        table = by_round(errors, score=score.mean(axis=1), rescore=rescore.mean(axis=1))
    if kind == "frozen, errors":
        table["frozen"] = frozen.mean(axis=1)
    return passed(instruments.split(table))


def gate_on_one_set(rounds, random, real):
    """Each challenger changes a tenth of the champion's answers, and the items never change."""
    champion, kept = 1.0 * (random.random(300) < 0.5), []
    for _ in range(rounds):
        answers = random.random(300) < (0.7 if real else 0.5)
        challenger = np.where(random.random(300) < 0.1, answers, champion)
        champion = challenger if challenger.mean() > champion.mean() else champion
        kept.append(champion)
    return passed(instruments.split(by_item(np.array(kept), np.roll(kept, 1, axis=0))))


def ledger(rounds, random, real):
    """Best of 20 on one fixed test set. The twin learns, and has a holdout."""
    seed = int(random.integers(2**32))

    def read(test_set, plan):
        skill, name = plan
        return skill + np.random.default_rng([seed, test_set, name]).normal(size=50)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rounds.jsonl")
        holdout = partial(read, 1) if real else None
        book = drift_explorer.Ledger(path, partial(read, 0), holdout=holdout)
        for number in range(rounds):
            skill = real * 0.8 * number / (rounds - 1)
            with book.round() as today:
                tries = [[skill, 20 * number + each] for each in range(20 if number else 1)]
                today.deploy(max(tries, key=today.evaluate))
        return passed(drift_explorer.split(path), 0.8 if real else None)


def checked_every_round(rounds, errors, random, real):
    gain = math.sqrt(2) if real else 0
    score, rescore, _ = climbing(random, rounds + 1, gain)
    logged = instruments.rounds_of(by_round(errors, score=score, rescore=rescore))
    (settings,) = instruments.request("split", interval="sequential").cells
    ever, always = False, True
    for changes in range(1, rounds + 1):
        judged, _ = Judgement.of(Terms.of(logged[: changes + 1]), settings, ScoreMetric())
        ever |= judged.held is True
        found = judged.shown_learning
        always &= found.low is None or covers(found, gain * changes)
    return Outcome(ever, always)


def topics(groups, items, random, real):
    """The new plan is better in some topics and worse in others."""
    group = np.arange(groups).repeat(items)
    old = random.normal(size=len(group))
    gain = real * 1.6 / math.sqrt(groups)
    new = old + gain + random.normal(0, 0.3, groups)[group] + random.normal(size=len(group))
    return passed(instruments.split(one_change(new, old, groups=group)), gain)


def repeats(items, times, random, real):
    item = np.arange(items).repeat(times)
    gain = real * 1.1 / math.sqrt(items)
    old, new = random.uniform(0.1, 0.6, (2, items))[:, item]
    old, new = random.random((2, len(item))) < [old, new + gain]
    return passed(instruments.split(one_change(new, old, items=item)), gain)


def near_the_top(items, random, real):
    """Items pass at 0.98. In the twin the old plan fails twelve more of them."""
    gain = 12 / items if real else 0
    new, old = random.random((2, items)) < [[0.98], [0.98 - gain]]
    return passed(instruments.split(one_change(new, old)), gain)


def near_the_top_for_long(items, random, real):
    """Six plans, each read on the same items, which it always answers alike."""
    gain = 12 / items if real else 0
    passes = 1.0 * (random.random((6, items)) < np.linspace(0.98 - gain, 0.98, 6)[:, None])
    return passed(instruments.split(by_item(passes, np.roll(passes, 1, axis=0))), gain)


def few_flips(items, random, real):
    """Every item flips one way or the other. The twin has four times as many, nearly all upward."""
    new = random.random(4 * items if real else items) < (0.97 if real else 0.5)
    return passed(instruments.split(one_change(new, ~new)), 0.94 if real else 0)


def tolerance(items, random, real):
    """A loss of 2 points, where 1 is allowed. The twin loses nothing, on forty times the items."""
    old = random.random(40 * items if real else items) < 0.98
    flips = random.random(len(old))
    new = old & (flips > 0.02 / 0.98)
    if real:
        new = old ^ (flips < np.where(old, 0.001, 0.049))
    result = instruments.split(one_change(new, old), tolerance=0.01)
    return passed(result, 0 if real else -0.02)


def hardest_left_out(items, random, real):
    ease = np.linspace(0.05, 0.6, items)
    gain = real * (0.05 + 3 / math.sqrt(items))
    new, old = 1.0 * (random.random((2, items)) < [ease + gain, ease])
    new[: items // 10] = np.nan
    return passed(instruments.split(one_change(new, old)), gain)


def false_rise(rounds, random, real):
    """The score rises by 11 points: all of it learned, or in the twin all of it the world's."""
    step = 0.11 / (rounds - 1)
    error = 0.02 / math.sqrt(rounds) / (2 if real else 0.3)
    truth = step * np.arange(rounds)
    score, rescore = random.normal([truth, truth if real else truth - step], error)
    result = instruments.split(by_round(error, score=score, rescore=rescore))
    return Outcome(result.verdict.code == "false_rise")


def sampled(rounds, random, real):
    """Rounds go up by 10. The twin keeps a random half of them."""
    score, rescore, _ = climbing(random, rounds, 0)
    table = by_round(score=score, rescore=rescore) | {"round": 10 * np.arange(rounds)}
    kept = np.sort(random.permutation(rounds)[: rounds // 2 if real else rounds])
    result = instruments.split({name: values[kept] for name, values in table.items()})
    return Outcome(warned(result, "rounds_missing"))


def items_needed(pilot, random, real):
    """A pilot says how many items to read for a gain of 0.1; then that many are read."""

    def read(items, gain, **settings):
        old = random.normal(size=items)
        return instruments.split(one_change(random.normal(old + gain), old), **settings)

    while "items_needed" not in (summary := read(pilot, 0.05, min_effect=0.1).summary):
        pass
    gain = 0.1 if real else 0
    return passed(read(int(summary["items_needed"].value), gain), gain)


def claims():
    for rounds in (5, 12, 52):
        found = min(0.99, t_power(rounds - 1, 1))  # 85% at twelve rounds
        yield Claim("One number a reading", f"{rounds} rounds", partial(bare, rounds), found)
    for tries, rounds, extras, found in (
        (4, 3, "frozen, errors", 0.1),
        (4, 5, "", 0.1),
        (48, 3, "errors", 0.1),
        (4, 6, "frozen, errors", 0.85),
        (48, 6, "frozen", 0.3),
        (4, 12, "frozen", 0.99),
        (48, 12, "", 0.99),
        (48, 12, "frozen, errors", 0.99),
    ):
        size = f"best of {tries}, {rounds} rounds, {extras}".rstrip(", ")
        yield Claim("Each score won a search", size, partial(best_of, tries, rounds, extras), found)
    for tries, rounds in ((48, 4), (4, 12)):
        trial, size = partial(lucky_loss, tries, rounds), f"best of {tries}, {rounds} rounds"
        yield Claim("A lucky loss beyond the tolerance", size, trial, 0.8)
    for rounds, kind, found in (
        (12, "items", 0.5),
        (52, "items", 0.99),
        (12, "pass/fail", 0.5),
        (52, "errors", 0.99),
        (12, "frozen, errors", 0.9),
        (12, "bare", 0.6),
        (52, "bare", 0.95),
    ):
        trial = partial(gate, rounds, kind)
        yield Claim("A gate deploys each winner", f"{rounds} rounds, {kind}", trial, found)
    for rounds, found in ((12, 0.5), (30, 0.3)):  # more rounds on one set allow more luck
        trial = partial(gate_on_one_set, rounds)
        yield Claim("A gate on one test set", f"{rounds} rounds", trial, found, 500)
    for rounds in (2, 6):
        trial = partial(ledger, rounds)
        yield Claim("A ledger on one test set", f"{rounds} rounds", trial, 0.95, 500)
    for rounds, errors, found in ((12, 1.0, 0.6), (52, 1.0, 0.99), (26, None, 0.9)):
        size = f"{rounds} rounds, {'errors' if errors else 'bare'}"
        trial = partial(checked_every_round, rounds, errors)
        yield Claim("Checked every round", size, trial, found, 500)
    for groups, items in ((10, 50), (30, 8)):
        yield Claim("Topics", f"{groups} of {items} items", partial(topics, groups, items), 0.9)
    for items, times in ((50, 10), (15, 4)):
        size = f"{items} items, {times} times"
        yield Claim("Repeats", size, partial(repeats, items, times), 0.7)
    for items in (20, 100):
        size = f"{items} items"
        yield Claim("Passes at 0.98", size, partial(near_the_top, items), 0.8)
    for items in (20, 100):
        size = f"{items} items"
        yield Claim("Passes at 0.98, six rounds", size, partial(near_the_top_for_long, items), 0.7)
    for items in (3, 6):
        yield Claim("All items flip", f"{items} items", partial(few_flips, items), 0.9)
    for items in (50, 100):
        trial = partial(tolerance, items)
        yield Claim("A loss beyond the tolerance", f"{items} items", trial, 0.95)
    for items in (100, 1_000):
        trial = partial(hardest_left_out, items)
        yield Claim("The hardest tenth left out", f"{items:,} items", trial, 0.9)
    for rounds in (4, 12):
        yield Claim("Called a false rise", f"{rounds} rounds", partial(false_rise, rounds), 0.9)
    for rounds in (20, 100):
        yield Claim("Warned of missing rounds", f"{rounds} rounds", partial(sampled, rounds), 0.99)
    for pilot in (40, 200):
        trial = partial(items_needed, pilot)
        yield Claim("As many items as it asks for", f"a pilot of {pilot}", trial, 0.78)

"""`split` on histories of a score: false steps, the gate on the level, and who is blamed."""

from functools import partial

import numpy as np
from scipy.signal import lfilter

from drift_explorer.stats.steps import levels_of
from tests.proofs import instruments
from tests.proofs.claims import Claim, Outcome, covers
from tests.proofs.split import by_round

MOST_FALSE_STEPS = 0.07
NEAR = 5  # rounds, within which a step counts as found


def normal(random, rounds):
    return random.normal(size=rounds)


def spiky(random, rounds):
    spikes = (random.random(rounds) < 0.05) * random.choice([-8, 8], rounds)
    return random.normal(size=rounds) + spikes


def sticky(random, rounds):
    """Each night is correlated 0.5 with the last."""
    return lfilter([0.75**0.5], [1, -0.5], random.normal(size=rounds + 20))[20:]


def noisier(random, rounds):
    return random.normal(size=rounds) * np.where(np.arange(rounds) > 0.7 * rounds, 3, 1)


def weekends(random, rounds):
    return random.normal(size=rounds) - 4 * (np.arange(rounds) % 7 > 4)


def few_values(random, rounds):
    return np.rint(0.4 * random.normal(size=rounds))


def since(start, rounds):
    return np.arange(rounds) >= start


def step(noise, rounds, size, random, real):
    """The twin's level changes halfway. A test holds that `split` reports these very steps."""
    levels = levels_of(noise(random, rounds) + real * size * since(rounds // 2, rounds))
    if not real:
        return Outcome(bool(levels.steps))
    near = [step for step in levels.steps if abs(step.after.start - rounds // 2) <= NEAR]
    # A step that is only just found looks larger than it is.
    is_plain = near and size >= 3 and noise in (normal, spiky, sticky)
    return Outcome(bool(near), covers(levels.estimate(near[0].size), size) if is_plain else None)


def slope(rounds, random, real):
    """It falls by six deviations in all. The twin falls by as much at once."""
    fall = since(rounds // 2, rounds) if real else np.linspace(0, 1, rounds)
    return Outcome(bool(levels_of(normal(random, rounds) - 6 * fall).steps))


def gate(noise, rounds, shape, random, real):
    """The level has fallen by just over the tolerance. The twin's has held."""
    tolerance, last = (1.5, 10) if shape == "10 rounds ago" else (4, None)
    fallen = {
        "tonight": since(rounds - 1, rounds),
        "10 rounds ago": since(rounds - 10, rounds),
        "slowly": np.linspace(0, 1, rounds),
    }[shape]
    score = noise(random, rounds) - (0 if real else 1.01 * tolerance * fallen)
    result = instruments.split(by_round(score=score), keep_up=True, tolerance=tolerance, last=last)
    assert result.passed == (result.verdict.code == "no_worse")
    return Outcome(result.passed)


def blame(whose, rounds, random, real):
    """On a treadmill, one side loses six deviations in one round. In the twin it is `whose`."""
    level = -6.0 * since(rounds // 2, rounds)
    by_world = real == (whose == "world")
    rescore = (level if by_world else np.append(0, level[:-1])) - 2 + normal(random, rounds)
    table = by_round(score=level + normal(random, rounds), rescore=rescore)
    cells = instruments.split(table, fresh=True).cells
    return Outcome(any(cell.notes.get("cause") in (whose, "both") for cell in cells))


# The noise, and how often a step of 1.5 deviations must be found in 60 rounds and in 365.
NOISES = {
    "normal noise": (normal, 0.84, 0.94),
    "5% spikes": (spiky, 0.7, 0.85),
    "each night like the last": (sticky, 0.37, 0.74),
}
ODD_NOISES = {"noise that triples": noisier, "weekends": weekends, "few values": few_values}


def claims():
    counted = partial(Claim, most_false=MOST_FALSE_STEPS)
    for name, (noise, *powers) in NOISES.items():
        for rounds, logs, power in zip((60, 365), (1_000, 500), powers, strict=True):
            for size, found in ((1.5, power), (3, 0.9)):
                trial = partial(step, noise, rounds, size)
                yield counted(f"Steps, {name}", f"{rounds} rounds, {size} sd", trial, found, logs)
    for name, noise in ODD_NOISES.items():
        for rounds in (60, 120):
            trial = partial(step, noise, rounds, 3)
            yield counted(f"Steps, {name}", f"{rounds} rounds, 3 sd", trial, 0.85, 500)
    for rounds in (60, 120):
        yield counted("Steps, on a slope", f"{rounds} rounds", partial(slope, rounds), 0.95, 500)
    for name, (noise, *_) in NOISES.items():
        found = 0.85 if noise is normal else 0.5
        for rounds, shape in ((60, "tonight"), (60, "10 rounds ago"), (12, "slowly")):
            trial = partial(gate, noise, rounds, shape)
            yield Claim(f"Keeping up, {name}", f"{rounds} rounds, fell {shape}", trial, found, 500)
    for whose in ("world", "learning"):
        for rounds in (20, 60):
            trial = partial(blame, whose, rounds)
            yield Claim(f"A step blamed on the {whose}", f"{rounds} rounds", trial, 0.65, 500)

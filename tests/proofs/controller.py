"""`go_online` on a road whose true figures have a closed form, since all of it is linear."""

from functools import cache, partial

import numpy as np
from scipy.optimize import brentq

from drift_explorer import go_online
from drift_explorer.studies.controller.road import Road
from tests.proofs.claims import Claim, Outcome, covers

# A policy is its weights on the offset, the wind, the offset seen and the last steering.
FIXED, ORACLE = np.array([0, 0, -0.3, 0]), np.array([-1, -1, 0, 0]) / 1.05
SWERVE = np.array([0.5, 0, 0.5, 0])
HORIZON = 3
LOG = "A policy that is as good as the fixed one"


class SwervingRoad(Road):
    """All three causes are at work: it starts off centre, and the fixed policy made the log."""

    def logged(self, episodes, rng):
        states = super().logged(episodes, rng)
        return self.step(states, self.fixed(states), rng)[0]

    def starts(self, episodes, rng):
        return super().logged(episodes, rng) + SWERVE

    def behaviour(self, states):
        return self.fixed(states)

    train = position = None


def stepped(moments, policy):
    """From E[state stateᵀ]: the same one step on, and that step's mean cost."""
    offset = np.array([1, 1, 0, 0]) + policy
    move = np.array([offset, [0, 0.95, 0, 0], offset, policy])
    cost = offset @ moments @ offset + 0.05 * policy @ moments @ policy
    return move @ moments @ move.T + np.diag([0, 0.05**2, 0.1**2, 0]), cost


@cache
def left_by_the_oracle():
    moments = np.zeros((4, 4))
    for _ in range(500):
        moments, _ = stepped(moments, ORACLE)
    return moments


def true_recovery(policy, start, steps, carrier=None):
    """With no carrier, each driver makes its own states."""
    totals = []
    for driver in (policy, FIXED, ORACLE):
        moments, total = start, 0
        for _ in range(steps):
            total += stepped(moments, driver)[1]
            moments, _ = stepped(moments, driver if carrier is None else carrier)
        totals.append(total)
    own, fixed, oracle = totals
    return (fixed - own) / (fixed - oracle)


def true_figures(policy, steps, swerving=True):
    logged = start = left_by_the_oracle()
    if swerving:
        logged, start = stepped(start, FIXED)[0], start + np.outer(SWERVE, SWERVE)
    offline, first = true_recovery(policy, logged, 1), true_recovery(policy, start, 1)
    cut = true_recovery(policy, start, steps, FIXED if swerving else ORACLE)
    online = true_recovery(policy, start, steps)
    return {
        "offline_recovery": offline,
        "online_recovery": online,
        "drop": offline - online,
        "drop_starting_states": offline - first,
        "drop_horizon": first - cut,
        "drop_feedback": cut - online,
    }


@cache
def oversteering(recovery):
    """The policy that steers too hard by just so much that this is its true online recovery."""

    def excess(gain):
        return true_figures(np.array([0, 0, -gain, 0]), HORIZON)["online_recovery"] - recovery

    return np.array([0, 0, -brentq(excess, 1.2, 2.5), 0])


def as_good_as_fixed(episodes, random, real):
    """The twin recovers 40%. Cover is that of one of the six figures, taken at random."""
    policy = oversteering(0.4 if real else 0)
    result = go_online(
        SwervingRoad,
        lambda states: states @ policy,
        horizon=HORIZON,
        episodes=episodes,
        seed=random.integers(10**9),
    )
    truths = true_figures(policy, HORIZON)
    name = random.choice(list(truths))
    return Outcome(result.passed, covers(result.summary[name], truths[name]))


def claims():
    for episodes, found in ((100, 0.9), (2_000, 0.99)):
        yield Claim(LOG, f"{episodes:,} episodes", partial(as_good_as_fixed, episodes), found)

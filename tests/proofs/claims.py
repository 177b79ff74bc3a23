"""What a proof claims, and when the claim has failed."""

import math
import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

MOST_FALSE, LEAST_COVER = 0.05, 0.93
SLACK = 2.5  # standard errors of the simulation itself


class Outcome(NamedTuple):
    claimed: bool  # the check passed, or the alarm fired
    covered: bool | None = None  # None where no interval is given, or none is claimed


class Claim(NamedTuple):
    """`trial(random, real)` judges one log: with no effect, or its twin with a real one."""

    log: str
    size: str
    trial: Callable[[np.random.Generator, bool], Outcome]
    found: float  # how often the twin must be found
    logs: int = 1_000
    most_false: float = MOST_FALSE


class Figures(NamedTuple):
    logs: int
    false: float
    cover: float | None  # the lower of the log's and its twin's
    found: float


def covers(found, truth):
    return found.low is not None and found.low - 1e-12 <= truth <= found.high + 1e-12


def measured(claim, logs=None):
    logs = logs or claim.logs
    random = np.random.default_rng(zlib.crc32(f"{claim.log} {claim.size}".encode()))
    null, twin = ([claim.trial(random, real) for _ in range(logs)] for real in (False, True))
    intervals = ([each.covered for each in own if each.covered is not None] for own in (null, twin))
    cover = [np.mean(each) for each in intervals if each]
    false, found = (np.mean([each.claimed for each in outcomes]) for outcomes in (null, twin))
    return Figures(logs, false, min(cover, default=None), found)


def failures(claim, figures):
    def slack(rate):
        return SLACK * math.sqrt(rate * (1 - rate) / figures.logs)

    if figures.false > claim.most_false + slack(claim.most_false):
        yield f"luck passes in {figures.false:.1%}"
    if figures.cover is not None and figures.cover < LEAST_COVER - slack(LEAST_COVER):
        yield f"cover is {figures.cover:.1%}"
    if figures.found < claim.found - slack(claim.found):
        yield f"the twin is found in {figures.found:.1%}, not {claim.found:.0%}"

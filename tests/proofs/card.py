"""Report cards with nothing wrong, and their twins with one part that is really worse."""

import math
from functools import partial
from statistics import NormalDist

import numpy as np

from tests.proofs import instruments
from tests.proofs.claims import Claim, Outcome, covers

PARTS, ERRORS = 50, 10  # the twin's first part is worse by so many standard errors
BELOW = NormalDist().cdf


def two_plans(old, new, **columns):
    """The table of two plans with the same other columns."""
    table = {"plan": np.repeat(["a", "b"], len(old)), "score": np.append(old, new)}
    return table | {name: np.tile(column, 2) for name, column in columns.items()}


def alarm(result, real, covered):
    """With no effect, any part that is called worse counts. In the twin, only the right one."""
    worse = [cell for cell in result.cells if cell.notes.get("outcome") == "worse"]
    names = [cell.key["slice"] for cell in worse if "slice" in cell.key]
    return Outcome("0" in names if real else bool(names), covered)


def slices(random, real, kind, sizes):
    """The first slice has the largest of the sizes."""
    segment = np.arange(PARTS).repeat(np.resize(sizes, PARTS))
    count, first = len(segment), segment == 0
    items = {} if kind == "skewed" else {"item": np.arange(count)}
    if kind == "graded":
        loss = real * ERRORS * math.sqrt(2 / sizes[0])
        old, new = random.normal(size=count) + random.normal(size=(2, count))
        new -= loss * first
    elif kind == "passes":
        loss = real * ERRORS * math.sqrt(2 * 0.8 * 0.2 / sizes[0])
        old, new = 1.0 * (random.random((2, count)) < [np.full(count, 0.8), 0.8 - loss * first])
    else:
        loss = real * ERRORS * math.sqrt(2 / sizes[0])
        old, new = random.exponential(size=(2, count)) + 20
        new -= loss * first
    result = instruments.card(two_plans(old, new, segment=segment, **items), by="segment")
    return alarm(result, real, covers(result.cell(slice="0").metrics["gain"], -loss))


def timings(random, repeats, slower, shared=0.0):
    """Members of unlike size, with 5% noise, and with `shared` noise for each run as a whole."""
    noise = random.normal(0, 0.05, (2, repeats, PARTS)) + random.normal(0, shared, (2, repeats, 1))
    old, new = np.geomspace(1, 50_000, PARTS) * np.exp(noise)
    return two_plans(old.ravel(), (new * slower).ravel(), benchmark=np.tile(range(PARTS), repeats))


def suite_at_its_limit(random, real, repeats):
    """The hardest harmless case: every member has lost just what the tolerance allows."""
    slower = np.full(PARTS, 1.1)
    slower[0] *= math.exp(real * ERRORS * 0.05 * math.sqrt(2 / repeats))
    flags = {"suite": "benchmark", "lower_is_better": True, "tolerance": "10%"}
    result = instruments.card(timings(random, repeats, slower), **flags)
    return alarm(result, real, covers(result.cell(slice="0").metrics["ratio"], slower[0]))


def suite_passes(random, real, repeats):
    """One member is just at the limit, and in the twin none is slower."""
    slower = np.ones(PARTS)
    slower[0] = 1 if real else 1.15
    flags = {"suite": "benchmark", "lower_is_better": True, "tolerance": "15%"}
    return Outcome(instruments.card(timings(random, repeats, slower), **flags).passed)


def geometric_mean(random, real, shared, names_runs):
    repeats, slower = 8, 1 - real * (0.02 + 2 * shared)
    table = timings(random, repeats, slower, shared)
    if names_runs:
        table["run"] = np.arange(2 * repeats).repeat(PARTS)
    result = instruments.card(table, suite="benchmark", lower_is_better=True)
    return Outcome(result.passed, covers(result.summary["ratio"], slower))


def alike_noise(random, items, alike):
    """(2, items): standard normal, with this correlation between the plans."""
    shared, own = random.normal(size=items), random.normal(size=(2, items))
    return math.sqrt(alike) * shared + math.sqrt(1 - alike) * own


def classifiers(random, real, formula, items, share, apart, gain, alike=0.8):
    """Each plan scores positives `apart` standard deviations higher, and guesses from halfway."""
    truth = 1.0 * (random.random(items) < share)
    distances = np.array([apart, apart + real * gain])
    scores = distances[:, None] * truth + alike_noise(random, items, alike)
    values = [BELOW(distance / math.sqrt(2)) for distance in distances]
    if formula == "f1":
        scores = 1.0 * (scores > distances[:, None] / 2)
        recalls = [BELOW(distance / 2) for distance in distances]
        values = [
            2 * share * recall / (share * (1 + recall) + (1 - share) * (1 - recall))
            for recall in recalls
        ]
    table = two_plans(*scores, item=np.arange(items), truth=truth)
    return of_formula(table, f"{formula}(truth,score)", values[1] - values[0])


def latencies(random, real, items, alike, gain, unit=None):
    """Log-normal, and perhaps rounded up to whole units. Without `alike` they are not paired."""
    medians = np.array([100, 100 * (1 - real * gain)])
    times = medians[:, None] * np.exp(0.5 * alike_noise(random, items, alike))
    tails = medians * math.exp(0.5 * NormalDist().inv_cdf(0.95))
    if unit:
        times, tails = (unit * np.ceil(own / unit) for own in (times, tails))
    table = two_plans(*times, **({"item": np.arange(items)} if alike else {}))
    return of_formula(table, "p95(score):lower", tails[1] - tails[0])


def of_formula(table, metric, gain):
    result = instruments.card(table, metric=metric)
    found = result.summary["best_gain"]
    return Outcome(result.passed, None if found.low is None else covers(found, gain))


def claims():
    for kind, log in (
        ("graded", "50 slices, graded"),
        ("passes", "50 slices, pass or fail"),
        ("skewed", "50 slices, skewed and unpaired"),
    ):
        for size, sizes in (("100 items each", [100]), ("3 to 200 items", [200, 3, 5, 12, 30])):
            yield Claim(log, size, partial(slices, kind=kind, sizes=sizes), 0.95, 500)
    for repeats in (6, 20):
        trial = partial(suite_at_its_limit, repeats=repeats)
        yield Claim("50 benchmarks at their limit", f"{repeats} repeats", trial, 0.95, 500)
    for repeats, found in ((10, 0.9), (20, 0.95)):
        trial = partial(suite_passes, repeats=repeats)
        yield Claim("A suite with one at its limit", f"{repeats} repeats", trial, found, 500)
    for size, shared, names_runs in (
        ("independent rows", 0.0, False),
        ("runs that share 5% noise", 0.05, True),
        ("the same, with no column of runs", 0.05, False),
    ):
        trial = partial(geometric_mean, shared=shared, names_runs=names_runs)
        yield Claim("A suite's geometric mean", size, trial, 0.9, 500)
    for formula in ("f1", "auc"):
        for size, items, share, apart, gain in (
            ("1,000 items, 30% positive", 1_000, 0.3, 1.5, 0.5),
            ("100 items, 30% positive", 100, 0.3, 1.5, 2.0),
            ("1,000 items, 2% positive", 1_000, 0.02, 2.0, 2.0),
            ("1,000 items, nearly perfect", 1_000, 0.3, 3.5, 2.5),
        ):
            settings = {"items": items, "share": share, "apart": apart, "gain": gain}
            found = 0.5 if apart > 1.5 else 0.9
            yield Claim(
                formula.upper(), size, partial(classifiers, formula=formula, **settings), found
            )
    for size, settings in (
        ("2,000 items", {"items": 2_000, "alike": 0.8, "gain": 0.1}),
        ("2,000 items, nearly alike", {"items": 2_000, "alike": 0.999, "gain": 0.05}),
        ("2,000 items, in steps of 20", {"items": 2_000, "alike": 0.8, "gain": 0.25, "unit": 20}),
        ("120 items", {"items": 120, "alike": 0.8, "gain": 0.4}),
        ("300 rows, unpaired", {"items": 300, "alike": 0, "gain": 0.35}),
    ):
        yield Claim("A 95th percentile", size, partial(latencies, **settings), 0.9)

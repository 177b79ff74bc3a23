"""`recovery`, from a log to a Result, by the controller study's own arithmetic."""

from collections.abc import Iterator

import numpy as np

from drift_explorer.arrays import Array, Floats, sums_by
from drift_explorer.engine.streams import random_stream
from drift_explorer.errors import InputError
from drift_explorer.questions.recovery import costs, findings
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.result import Cell, Estimate, Key, Result
from drift_explorer.settings.request import Request
from drift_explorer.sources.columns.labels import compact
from drift_explorer.stats.recovery import (
    UNSEEN_EVENTS,
    gains_over_mix,
    joint_ratios,
    most_influential,
    ratios,
    worst_5,
)

MOST_SLICES = 1_000
MOST_RESAMPLED_GROUPS = 200_000


def measure(request: Request[RecoverySettings]) -> Result:
    (settings,) = request.cells
    return judged(request, costs.read(settings))


def judged(request: Request[RecoverySettings], log: costs.Costs) -> Result:
    (settings,) = request.cells
    slices = list(_slices(log))
    among = len(slices) * len(log.policies)
    cells = [
        _cell(log, settings, policy, key, rows, among)
        for policy in log.policies
        for key, rows in slices
    ]
    return request.result(
        findings.verdict(cells, settings),
        cells,
        checks=list(findings.checks(cells, settings)),
        warnings=[*findings.warnings(log, cells, settings), *log.warnings],
        input=log.account,
    )


def _slices(log: costs.Costs) -> Iterator[tuple[Key, Array | slice]]:
    if not log.slices:
        yield {}, slice(None)
        return
    codes, names = log.slices
    if len(names) > MOST_SLICES:
        message = f"by has {len(names):,} values; the limit is {MOST_SLICES:,}. Take fewer."
        raise InputError(message, "by")
    by_slice = np.argsort(codes.astype(np.int16), kind="stable")
    ends = np.bincount(codes).cumsum()
    for name, rows in zip(names, np.split(by_slice, ends[:-1]), strict=True):
        yield {"by": name}, rows


def _cell(
    log: costs.Costs,
    settings: RecoverySettings,
    policy: str,
    key: Key,
    rows: Array | slice,
    among: int,
) -> Cell:
    baseline, oracle, own = log.baseline[rows], log.oracle[rows], log.policies[policy][rows]
    values: dict[str, Floats] = {"gain": baseline - own, "oracle_gain": baseline - oracle}
    if log.actions is not None:
        values |= {"agreement": (own == oracle).astype(float), "regret": own - oracle}
        values["gain_over_mix"] = gains_over_mix(log.actions[:, rows], log.picks[policy][rows])
    sums: list[Floats] = list(values.values())
    sizes: Floats = np.ones(len(own))
    if log.groups:
        present, group = compact(log.groups.codes[rows], len(log.groups.names))
        sums = [sums_by(group, each) for each in sums]
        sizes = np.bincount(group).astype(float)
    if settings.interval == "bootstrap" and len(sizes) > MOST_RESAMPLED_GROUPS:
        raise InputError(
            f"The bootstrap takes up to {MOST_RESAMPLED_GROUPS:,} groups, and there are "
            f"{len(sizes):,}. With so many, --interval analytic is as good.",
            "interval",
        )

    def ratio(above: Floats, below: Floats) -> Estimate:
        random = random_stream(settings.seed, "bootstrap")
        return ratios(above[None], below[None], settings.interval, random).interval.estimate()

    sign = -1 if settings.higher_is_better else 1
    gains, oracle_gains = sums[:2]
    saved = float(gains.sum())
    metrics = {
        "recovery": ratio(gains, oracle_gains),
        **{name: ratio(each, sizes) for name, each in zip(values, sums, strict=True)},
        "worst_5": Estimate(sign * float(worst_5(own))),
        "baseline_worst_5": Estimate(sign * float(worst_5(baseline))),
        "groups": Estimate(float(len(sizes))),
        "hidden_rate": Estimate(min(1.0, UNSEEN_EVENTS / len(sizes))),
        "break_even": Estimate(saved / UNSEEN_EVENTS if saved > 0 else None),
    }
    if among > 1:
        metrics["recovery_joint"] = joint_ratios(gains[None], oracle_gains[None], among).estimate()
    notes = {"fixed_action": log.fixed_action} if log.fixed_action else {}
    if len(sizes) > 1 and metrics["recovery"].value is not None:
        place, without = most_influential(gains, oracle_gains)
        metrics["recovery_without"] = Estimate(without)
        if log.groups:
            notes["most_influential"] = log.groups.names[present[place]]
        else:
            notes["most_influential"] = f"row {log.row_numbers[rows][place]}"
    return Cell({"policy": policy, **key}, len(own), metrics, notes=notes)

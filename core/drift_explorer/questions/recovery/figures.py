"""The numbers of each policy in each slice of a log."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from drift_explorer.arrays import Array, Floats, Integers, sums_by
from drift_explorer.engine.streams import random_stream
from drift_explorer.errors import InputError
from drift_explorer.questions.recovery.costs import Costs
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.result import Cell, Estimate, Key
from drift_explorer.sources.columns.labels import compact
from drift_explorer.sources.words import quoted
from drift_explorer.stats.intervals import around
from drift_explorer.stats.quantiles import TAIL
from drift_explorer.stats.recovery import (
    ROUNDING,
    UNSEEN_EVENTS,
    gains_over_mix,
    joint_ratios,
    mean_of_rows,
    most_influential,
    ratios,
    widen_for_few_wins,
    worst_5,
)

MOST_SLICES = 1_000
MOST_RESAMPLED_GROUPS = 200_000
MANY_TIMES = 10  # its baseline, is what a group costs when the policy runs away


class Runaways(NamedTuple):
    """The groups in which the policy costs many times the baseline."""

    groups: int
    least: float  # times the baseline
    most: float
    worst: str  # the one that loses most


@dataclass(frozen=True)
class Standing:
    """One policy in one slice: its cell, and what else the verdict needs to know of it."""

    cell: Cell
    gain_error: float  # the standard error of its gain, or NaN
    differing: int  # groups in which the policy is not the baseline
    wins_or_ties: bool  # some groups tie, or all gain alike: the sizes then say little
    runaways: Runaways | None

    @property
    def name(self) -> str:
        key = self.cell.key
        return f"{key['policy']} ({key['by']})" if "by" in key else str(key["policy"])

    @property
    def groups(self) -> int:
        return int(self.cell.estimate("groups").value or 0)

    @property
    def gain(self) -> Estimate:
        return self.cell.estimate("gain")

    @property
    def recovery(self) -> Estimate:
        return self.cell.estimate("recovery")

    @property
    def is_idle(self) -> bool:
        """Whether there was nothing to gain or lose, so that the policy was not put to the test."""
        return self.recovery.value is None and not self.differing


class _Grouping:
    """The groups of some cases. Where the log has none, each case is its own."""

    def __init__(self, log: Costs, cases: Array | slice) -> None:
        self._log, self._cases = log, cases
        self._codes: Integers | None = None
        if log.groups:
            self._present, self._codes = compact(log.groups.codes[cases], len(log.groups.names))
            self.sizes: Floats = np.bincount(self._codes).astype(float)
        else:
            self.sizes = np.ones(len(log.baseline[cases]))

    def sums(self, values: Floats) -> Floats:
        return values if self._codes is None else sums_by(self._codes, values)

    def name(self, place: int) -> str:
        if self._log.groups:
            return str(self._log.groups.names[self._present[place]])
        return f"row {self._log.row_numbers[self._cases][place]}"

    def description(self, place: int) -> str:
        name = self.name(place)
        return f"{self._log.noun} {quoted(name)}" if self._log.groups else name


def standings(log: Costs, settings: RecoverySettings) -> list[Standing]:
    """The figures of each policy in each slice."""
    slices = list(_slices(log))
    among = len(slices) * len(log.policies)
    return [
        _standing(log, settings, {"policy": policy, **key}, cases, among)
        for policy in log.policies
        for key, cases in slices
    ]


def _slices(log: Costs) -> Iterator[tuple[Key, Array | slice]]:
    """Each slice's key and cases. Without --by, the whole log is the one slice."""
    if not log.slices:
        yield {}, slice(None)
        return
    codes, names = log.slices
    if len(names) > MOST_SLICES:
        message = f"by has {len(names):,} values; the limit is {MOST_SLICES:,}. Take fewer."
        raise InputError(message, "by")
    by_slice = np.argsort(codes.astype(np.int16), kind="stable")
    ends = np.bincount(codes).cumsum()
    for name, cases in zip(names, np.split(by_slice, ends[:-1]), strict=True):
        yield {"by": name}, cases


def _standing(
    log: Costs, settings: RecoverySettings, key: Key, cases: Array | slice, among: int
) -> Standing:
    policy = key["policy"]
    baseline, oracle, own = log.baseline[cases], log.oracle[cases], log.policies[policy][cases]
    grouping = _Grouping(log, cases)
    sizes = grouping.sizes
    if settings.interval == "bootstrap" and len(sizes) > MOST_RESAMPLED_GROUPS:
        raise InputError(
            f"The bootstrap takes up to {MOST_RESAMPLED_GROUPS:,} groups, and there are "
            f"{len(sizes):,}. With so many, --interval analytic is as good.",
            "interval",
        )
    gains = grouping.sums(baseline - own)
    shares, notes = _recovery_figures(log, settings, policy, cases, grouping, gains, among)
    metrics = {"recovery": shares.pop("recovery"), "gain": _mean_estimate(gains, sizes, settings)}
    metrics["oracle_gain"] = shares.pop("oracle_gain")
    if log.actions is not None:
        notes = {"fixed_action": log.baseline_name} | notes
        of_choices = {
            "agreement": (own == oracle).astype(float),
            "regret": own - oracle,
            "gain_over_mix": gains_over_mix(log.actions[:, cases], log.picks[policy][cases]),
        }
        for name, values in of_choices.items():
            metrics[name] = _mean_estimate(grouping.sums(values), sizes, settings)
    saved = float(gains.sum())
    metrics |= {
        "worst_5": Estimate(-settings.sign * float(worst_5(own))),
        "baseline_worst_5": Estimate(-settings.sign * float(worst_5(baseline))),
        "groups": Estimate(float(len(sizes))),
        "hidden_rate": Estimate(min(1.0, UNSEEN_EVENTS / len(sizes))),
        "break_even": Estimate(saved / UNSEEN_EVENTS if saved > 0 else None),
        **shares,
    }
    mean, error = mean_of_rows(gains, sizes)
    if among > 1:
        metrics["gain_joint"] = around(mean, error, len(sizes) - 1, TAIL / among).estimate()
    largest = float(np.abs(gains).max())
    differing = int((np.abs(gains) > ROUNDING * largest).sum())
    wins_or_ties = differing < len(gains) or bool(np.ptp(gains) <= ROUNDING * largest)
    runaways = _find_runaways(grouping.sums(baseline), gains, grouping)
    cell = Cell(key, len(own), metrics, notes=notes)
    return Standing(cell, error, differing, wins_or_ties, runaways)


def _recovery_figures(
    log: Costs,
    settings: RecoverySettings,
    policy: str,
    cases: Array | slice,
    grouping: _Grouping,
    gains: Floats,
    among: int,
) -> tuple[dict[str, Estimate], dict[str, str]]:
    """The metrics and notes that need the oracle, from the cases that have one."""
    blank = np.isnan(log.oracle[cases])
    if blank.all():
        return {"recovery": Estimate(), "oracle_gain": Estimate()}, {}
    if blank.any():
        cases = np.arange(len(log.oracle))[cases][~blank]
        grouping = _Grouping(log, cases)
        gains = grouping.sums(log.baseline[cases] - log.policies[policy][cases])
    oracle_gains = grouping.sums(log.baseline[cases] - log.oracle[cases])
    recovery = widen_for_few_wins(
        _ratio_estimate(gains, oracle_gains, settings), gains, oracle_gains
    )
    metrics = {
        "recovery": recovery,
        "oracle_gain": _mean_estimate(oracle_gains, grouping.sizes, settings),
    }
    if among > 1:
        joint = joint_ratios(gains[None], oracle_gains[None], among).estimate()
        metrics["recovery_joint"] = widen_for_few_wins(joint, gains, oracle_gains, TAIL / among)
    if len(gains) == 1 or recovery.value is None:
        return metrics, {}
    place, without = most_influential(gains, oracle_gains)
    metrics["recovery_without"] = Estimate(without)
    return metrics, {"most_influential": grouping.name(place)}


def _ratio_estimate(above: Floats, below: Floats, settings: RecoverySettings) -> Estimate:
    random = random_stream(settings.seed, "bootstrap")
    return ratios(above[None], below[None], settings.interval, random).interval.estimate()


def _mean_estimate(sums: Floats, sizes: Floats, settings: RecoverySettings) -> Estimate:
    """The mean of the rows, with the interval that `versus` would give it."""
    if settings.interval == "bootstrap":
        return _ratio_estimate(sums, sizes, settings)
    return around(*mean_of_rows(sums, sizes), len(sizes) - 1).estimate()


def _find_runaways(baselines: Floats, gains: Floats, grouping: _Grouping) -> Runaways | None:
    """The groups that cost many times their baseline, if there are any.

    Many times next to nothing is no runaway, so a group must also lose a mean group's whole cost.
    """
    losing = np.flatnonzero(gains < -abs(baselines.mean()))
    losing = losing[baselines[losing] > 0]
    times = 1 - gains[losing] / baselines[losing]
    losing, times = losing[times >= MANY_TIMES], times[times >= MANY_TIMES]
    if not len(losing):
        return None
    worst = grouping.description(int(losing[gains[losing].argmin()]))
    return Runaways(len(losing), float(times.min()), float(times.max()), worst)

"""From two plans' rows to the rows of a card: for each metric, the whole and its parts."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from drift_explorer.cautions import card as cautions
from drift_explorer.cautions import comparing as of_comparing
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.lead import Lead, lead
from drift_explorer.evidence.metric import ScoreMetric
from drift_explorer.evidence.observations import differ_in_truth, lead_by
from drift_explorer.evidence.ratio import RatioComparison, has_steady_ratio, ratio_of
from drift_explorer.evidence.readings import Reading
from drift_explorer.questions import names, stated
from drift_explorer.questions.measures import MEMBER, SLICE, Measure
from drift_explorer.questions.versus.moves import Moves, count_moves, moves_between
from drift_explorer.questions.versus.plans import PlanRows
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.result import Caution, Estimate
from drift_explorer.sources.words import quoted
from drift_explorer.stats.formulas import Formula

Kind = Literal["whole", "slice", "member"]


@dataclass(frozen=True, eq=False)
class CardRow:
    kind: Kind
    name: str  # of the slice or the member; for the whole, of the metric
    comparison: Comparison  # at the usual tail, with no allowance for the other rows
    size: int  # the items or repeats of the new plan
    counts: Counter[str]  # of the items that broke and were fixed; empty where there are none
    # Plain differences, which can still show a loss where a ratio or a formula cannot.
    stand_ins: Sequence[Comparison] = ()

    @property
    def leads(self) -> Sequence[Lead]:
        return self.comparison.leads

    @property
    def is_ratio(self) -> bool:
        return isinstance(self.comparison, RatioComparison)

    @cached_property
    def ratio(self) -> Estimate:
        known = [own.quantity for own in self.leads if not own.quantity.missing]
        return ratio_of(known, self.comparison.tail_used)

    @cached_property
    def scores(self) -> tuple[float | None, float | None]:
        """The old plan's and the new one's."""
        pairs = [_old_and_new(own) for own in self.leads]
        if len(pairs) == 1:
            return pairs[0]
        known = [(old, new) for old, new in pairs if old is not None and new is not None]
        old, new = (_geometric_mean([pair[side] for pair in known]) for side in (0, 1))
        return old, new


@dataclass
class Section:
    """One metric of the new plan against the old."""

    measure: Measure
    metric: ScoreMetric
    settings: VersusSettings  # as they hold for this metric
    new: PlanRows
    old: PlanRows
    pairs_watched: int = 0
    warnings: list[Caution] = field(default_factory=list)  # they grow as the rows are made
    filled_in_noise: bool = False  # --noise stood in for some reading's

    @property
    def is_suite(self) -> bool:
        return MEMBER in self.new.labels

    @cached_property
    def whole(self) -> CardRow:
        if self.is_suite:
            return self._row_of_members("whole", self.measure.name, self.members)
        return self._row("whole", self.measure.name, self.new, self.old)

    @cached_property
    def members(self) -> list[CardRow]:
        return self._members_of(self.new, self.old) if self.is_suite else []

    @cached_property
    def slices(self) -> list[CardRow]:
        rows = []
        for name, new, old in _parts(SLICE, self.new, self.old):
            if not self.is_suite:
                rows.append(self._row("slice", name, new, old))
            elif members := self._members_of(new, old):
                rows.append(self._row_of_members("slice", name, members))
        return rows

    @property
    def rows(self) -> list[CardRow]:
        return [self.whole, *self.slices, *self.members]

    def moves_of(self, row: CardRow) -> list[Moves]:
        """How a row's items moved, for each of its members or else in all. They are large, and so
        are not kept."""
        new, old = self.new, self.old
        if row.kind != "whole":
            _, new, old = next(part for part in _parts(row.kind, new, old) if part[0] == row.name)
        pairs = [part[1:] for part in _parts(MEMBER, new, old)] if self.is_suite else [(new, old)]
        return [moves for pair in pairs for moves in self._moves_between(*pair)]

    def _moves_between(self, new: PlanRows, old: PlanRows) -> list[Moves]:
        moves = moves_between(new, old, self.measure.formula, self.metric.sign)
        return [moves] if moves else []

    def _members_of(self, new: PlanRows, old: PlanRows) -> list[CardRow]:
        """Without those that the old plan lacks, which have nothing to be compared with."""
        rows = [self._row("member", *part) for part in _parts(MEMBER, new, old)]
        return [row for row in rows if row.leads[0].old]

    def _row(self, kind: Kind, name: str, new: PlanRows, old: PlanRows) -> CardRow:
        counts = count_moves(self._moves_between(new, old))
        if kind != "whole":
            new, old = new.with_one_item_as_repeats(), old.with_one_item_as_repeats()
        found = self._lead(kind, new, old)
        old_score, _ = _old_and_new(found)
        in_amounts = isinstance(self.metric.tolerance, float)
        by_ratio = kind == "member" and has_steady_ratio(found.quantity) and not in_amounts
        comparison = (RatioComparison if by_ratio else Comparison)(
            [found], self.metric, old_score or 0.0, pairs_watched=self._pairs_watched_in(new, old)
        )
        stand_ins = []
        if self.measure.formula and comparison.plain.low is None:
            stand_ins.append(self._by_row_scores(self.measure.formula, new, old))
        return CardRow(kind, name, comparison, new.size, counts, stand_ins)

    def _pairs_watched_in(self, new: PlanRows, old: PlanRows) -> int:
        """0 where no repeat moved a score: each look then saw the same interval."""
        if self.pairs_watched and all(own.observed.scores.repeats_are_copies for own in (new, old)):
            return 0
        return self.pairs_watched

    def _by_row_scores(self, formula: Formula, new: PlanRows, old: PlanRows) -> Comparison:
        """On the mean of what the formula makes of each row, such as whether it is right."""
        ours, theirs = (
            Reading.of(replace(own.scores, values=formula.row_scores(*own.columns)))
            for own in (new.observed, old.observed)
        )
        old_score = theirs.value if theirs else 0.0
        watched = self._pairs_watched_in(new, old)
        return Comparison([lead(ours, theirs)], self.metric, old_score, pairs_watched=watched)

    def _row_of_members(self, kind: Kind, name: str, members: Sequence[CardRow]) -> CardRow:
        """Their geometric mean."""
        leads = [member.leads[0] for member in members]
        olds = [_old_and_new(own)[0] or 0.0 for own in leads if not own.quantity.missing]
        comparison = RatioComparison(
            leads, self.metric, _geometric_mean(olds) or 0.0, pairs_watched=self.pairs_watched
        )
        stand_ins = []
        if comparison.plain.low is None or not all(has_steady_ratio(own.quantity) for own in leads):
            stand_ins = [own for row in members for own in row.stand_ins or [row.comparison]]
        size = sum(member.size for member in members)
        counts = Counter[str]()
        for member in members:
            counts.update(member.counts)
        return CardRow(kind, name, comparison, size, counts, stand_ins)

    def _lead(self, kind: Kind, new: PlanRows, old: PlanRows) -> Lead:
        if self.measure.formula:
            return lead_by(self.measure.formula, new.observed, old.observed, self.metric.sign)
        readings = [rows.reading() for rows in (new, old)]
        if self.settings.noise == 0:
            readings = [reading and _exact_if_constant(reading) for reading in readings]
        known = [reading for reading in readings if reading]
        is_one_item = kind == "slice" and new.observed.scores.unit == "items"
        lacks_noise = any(reading.noise_unknown for reading in known) and not is_one_item
        if self.is_timed_once(known):
            lacks_noise = False
        settings = self.settings if lacks_noise else replace(self.settings, noise=None)
        self.filled_in_noise |= settings.noise is not None
        restated, warnings = stated.with_stated_noise(known, settings)
        self.warnings += [warning for warning in warnings if warning not in self.warnings]
        ours, theirs = (reading and restated[reading] for reading in readings)
        return lead(ours, theirs)

    def is_timed_once(self, readings: Iterable[Reading | None]) -> bool:
        """Whether a --noise 0 that is meant for another metric would make one timing exact."""
        is_shared = self.settings.noise == 0 and len(self.settings.metric or ()) > 1
        once = any(own and own.scores and len(own.scores.values) == 1 for own in readings)
        return is_shared and self.metric.is_time and once

    def doubts(self, plans: str) -> Iterator[Caution]:
        """What the scores and their gaps raise. `plans` names the two."""
        if self.is_suite and not self.members:
            message = f"{plans} share nothing to compare in {self.measure.name}. Check --suite."
            raise InputError(message, "suite")
        for row in self.members or [self.whole]:
            (own,) = row.leads
            if own.quantity.missing:
                continue
            yield from stated.doubts_of_lead(own, plans, self.metric)
            if own.left_out:
                yield of_comparing.SOME_NOT_SHARED.to_caution(plans=plans, items="some items")
        if any(own.unpaired for row in self.slices for own in row.leads if _has_samples(own)):
            yield cautions.SLICES_DIFFER.to_caution(plans=plans)
        yield from self._doubts_of_values()
        sides = self._members_or_all() if len(self.measure.columns) > 1 else ()
        if any(differ_in_truth(new.observed, old.observed) for new, old in sides):
            yield cautions.TRUTHS_DIFFER.to_caution(plans=plans, metric=self.measure.name)
        if self.is_suite:
            yield from self._doubts_of_suite()

    def _members_or_all(self) -> Iterator[tuple[PlanRows, PlanRows]]:
        if not self.is_suite:
            yield self.new, self.old
        for _, new, old in _parts(MEMBER, self.new, self.old):
            yield new, old

    def _doubts_of_values(self) -> Iterator[Caution]:
        if self.measure.formula and self.measure.formula.is_share:
            return  # a guess or a rank has no size
        for plans in self._members_or_all():
            readings = [Reading.of(rows.observed.scores) for rows in plans if rows.has_scores]
            for doubt in stated.doubts_of_scores([own for own in readings if own], self.metric):
                if not (self.measure.formula and doubt.code == "unlike_scales"):
                    yield doubt

    def _doubts_of_suite(self) -> Iterator[Caution]:
        unlike = names.unlike_metrics([row.name for row in self.members])
        if opposed := [name for name in unlike if names.direction_of(name) == -self.metric.sign]:
            yield cautions.MEMBERS_OPPOSED.to_caution(names=few(map(quoted, opposed)))
        if lost := [row.name for row in self.members if row.leads[0].new is None]:
            yield cautions.MEMBERS_LOST.to_caution(names=few(map(quoted, lost)))
        compared = {row.name for row in self.members}
        parts = _parts(MEMBER, self.new, self.old)
        erred = {name: bool(old.places.size) for name, _, old in parts if name not in compared}
        if added := [name for name in erred if not erred[name]]:
            yield cautions.MEMBERS_ADDED.to_caution(names=few(map(quoted, added)))
        if failed := [name for name in erred if erred[name]]:
            yield cautions.BASELINE_ERRED.to_caution(names=few(map(quoted, failed)))


def _exact_if_constant(reading: Reading) -> Reading:
    """Repeats that are all 0 or all 1 otherwise count as passes and failures, which are noisy."""
    if reading.sample and not reading.has_items and not np.ptp(reading.sample.means):
        return replace(reading, sample=None)
    return reading


def _has_samples(found: Lead) -> bool:
    return all(reading and reading.sample for reading in (found.new, found.old))


def _parts(kind: str, new: PlanRows, old: PlanRows) -> Iterator[tuple[str, PlanRows, PlanRows]]:
    """The name of each slice or member, and each plan's rows in it, if either has a score."""
    if kind not in new.labels:
        return
    parts = zip(new.labels[kind].names, new.split_by(kind), old.split_by(kind), strict=True)
    for name, ours, theirs in parts:
        if ours.has_scores or theirs.has_scores:
            yield str(name), ours, theirs


def _old_and_new(found: Lead) -> tuple[float | None, float | None]:
    """The old and the new score, on the items that they share."""
    if found.quantity.missing:
        return found.old.value if found.old else None, found.new.value if found.new else None
    by_weight = {weight: reading.value for reading, weight in found.quantity.weights.items()}
    return by_weight[-1.0], by_weight[1.0]


def _geometric_mean(values: Sequence[float]) -> float | None:
    """None unless all lie on one side of 0."""
    if not values or not (min(values) > 0 or max(values) < 0):
        return None
    return math.copysign(float(np.exp(np.log(np.abs(values)).mean())), values[0])

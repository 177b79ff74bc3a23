"""A report card, from a log's plans to a Result."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from msgspec import structs

from drift_explorer.cautions import card as cautions
from drift_explorer.cautions import comparing as of_comparing
from drift_explorer.errors import InputError
from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.noise import estimate_of
from drift_explorer.evidence.quantity import Quantity
from drift_explorer.questions import ladder, names, stated
from drift_explorer.questions.measures import MEMBER, SLICE, Measure
from drift_explorer.questions.versus import baseline, moves
from drift_explorer.questions.versus.card import words
from drift_explorer.questions.versus.card.gate import Card, Ruling
from drift_explorer.questions.versus.card.labels import row_label
from drift_explorer.questions.versus.card.sections import CardRow, Section
from drift_explorer.questions.versus.card.together import in_shared_runs
from drift_explorer.questions.versus.plans import PlanRows, Plans
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.result import Caution, Cell, Estimate, Key, Result
from drift_explorer.settings.request import Request

MOST_COMPARISONS = 50_000  # each takes about a millisecond


def result_of(
    request: Request[VersusSettings], log: Plans, noise_advice: str | None = None
) -> Result:
    (settings,) = request.cells
    measures = settings.measures or [Measure(log.score_name, (log.score_name,))]
    scored = [plan for plan in log.readings if log.rows_of(plan, 0).has_scores]
    old, warnings = baseline.choose(log, scored, settings)
    _refuse_too_many(log.rows_of(old, 0), len(scored) - 1, len(measures))
    by_plan = {
        plan: _section(log, settings, measures, 0, plan, old) for plan in scored if plan != old
    }
    order = sorted(by_plan, key=lambda plan: _best_first(by_plan[plan].whole))
    new = order[0]
    sections = [by_plan[new]]
    sections += [_section(log, settings, measures, at, new, old) for at in range(1, len(measures))]
    short = names.short_names_of(scored)
    voice = words.Voice(repr(short[new]), repr(short[old]), len(measures) > 1, noise_advice)
    plans = f"{voice.new} and {voice.old}"
    warnings += [*log.warnings, *baseline.doubts_of_evaluators(log, new, old, plans)]
    of_sections = [_warnings_of(section, plans) for section in sections]
    for section, own in zip(sections, of_sections, strict=True):
        own += stated.doubts_of_one_process(section.whole.comparison, log.warnings)
    warnings += _of_idle_noise(settings, sections)
    unsettled = [ladder.apply_trust([*warnings, *own], settings.trust) for own in of_sections]
    card = Card(sections, len(order), unsettled)
    first, whole = sections[0], card.rulings[0][0]
    summary = {"best_gain": first.metric.oriented(whole.for_pass.plain)}
    if first.is_suite:
        summary["ratio"] = first.whole.ratio
    facts: dict[str, Any] = {
        "baseline": old,
        "winner": new,
        "lower_is_better": first.metric.sign < 0,
    }
    if log.pairs_watched:
        section, ruling = _least_settled(card)
        summary |= ladder.watched_summary(ruling.for_pass)
        label = row_label(_key(new, section, ruling.row, voice.has_several))
        facts["checked"] = {"row": label, "lower_is_better": section.metric.sign < 0}
    return request.result(
        words.verdict(card, voice),
        [
            *_plans_cells(by_plan, order, old),
            *_rows_cells(card, new, bool(settings.metric)),
        ],
        summary=summary | moves.as_estimates(first.whole.counts) | _sizes_needed(card),
        checks=words.checks(card, voice),
        warnings=list(dict.fromkeys(warning for own in unsettled for warning in own)),
        input=log.account | facts | _of_items(card, log, settings, new),
    )


def _refuse_too_many(rows: PlanRows, challengers: int, metrics: int) -> None:
    members = len(rows.labels[MEMBER].names) if MEMBER in rows.labels else 1
    slices = len(rows.labels[SLICE].names) if SLICE in rows.labels else 0
    count = members * (challengers + metrics * (1 + slices))
    if count > MOST_COMPARISONS:
        raise InputError(
            f"That takes {count:,} comparisons, and the limit is {MOST_COMPARISONS:,}. Pick fewer "
            "plans, slices or benchmarks with --where, or give fewer metrics.",
            "suite" if MEMBER in rows.labels else "by",
        )


def _section(
    log: Plans, settings: VersusSettings, measures: list[Measure], at: int, new: str, old: str
) -> Section:
    measure, logged = measures[at], log.metrics[at]
    own = settings.of_measure(measure, is_first=at == 0)
    metric, warnings = stated.metric_of(own, logged)
    if settings.metric:
        remedy = f"Give --metric {measure.name}:lower, or {measure.name}:higher."
        warnings = [structs.replace(doubt, remedy=remedy) for doubt in warnings]
    ours, theirs = log.rows_of(new, at), log.rows_of(old, at)
    if not (ours.has_scores or theirs.has_scores):
        raise InputError(f"Neither plan has a value for {measure.name}. Check --metric.", "metric")
    if len(measures) > 1:
        warnings += _of_shared_flags(settings, measure, (ours, theirs))
    if settings.metric and "scores_missing" in (settings.trust or ()):
        ours, theirs = (rows.without_errors() for rows in (ours, theirs))
    if own.sample_size and SLICE in ours.labels and MEMBER not in ours.labels:
        message = "--by parts the items of a test set, and with --sample-size each row is a total."
        raise InputError(f"{message} Give --suite in its place.", "by")
    if own.unpaired:
        ours, theirs = ours.apart_from(theirs)
    elif together := in_shared_runs(ours, theirs):
        ours, theirs = together
        warnings.append(cautions.ROWS_MOVE_TOGETHER.to_caution())
    own = replace(own, unpaired=False)
    return Section(measure, metric, own, ours, theirs, log.pairs_watched, warnings)


def _of_shared_flags(
    settings: VersusSettings, measure: Measure, plans: Iterable[PlanRows]
) -> Iterator[Caution]:
    """A flag that was meant for one metric must not turn another round, or switch it off."""
    if measure.tolerance is None and isinstance(settings.tolerance, float):
        largest = max(np.nanmax(np.abs(rows.observed.scores.values), initial=0) for rows in plans)
        if measure.formula and measure.formula.is_share:
            largest = 1
        if 0 < largest <= settings.tolerance:
            raise InputError(
                f"--tolerance {settings.tolerance:g} is more than {measure.name} could lose. Give "
                f"each metric its own, as in --metric {measure.name}:1%.",
                "tolerance",
            )
    if not measure.sign and names.direction_of(measure.columns[-1]) * settings.stated_sign < 0:
        flag = "--lower-is-better" if settings.lower_is_better else "--higher-is-better"
        yield cautions.NAME_OPPOSES_FLAG.to_caution(flag=flag, metric=measure.name)


def _best_first(whole: CardRow) -> tuple[bool, float]:
    gain = whole.comparison.plain.value
    return gain is None, -(gain or 0.0)


def _warnings_of(section: Section, plans: str) -> list[Caution]:
    by_code = {(doubt.code, doubt.doubts): doubt for doubt in section.doubts(plans)}
    return [*section.warnings, *by_code.values()]  # one of each kind is enough


def _of_idle_noise(settings: VersusSettings, sections: list[Section]) -> list[Caution]:
    if settings.noise is None or any(section.filled_in_noise for section in sections):
        return []
    warning = of_comparing.NOISE_UNUSED.to_caution()
    if settings.noise:
        raise InputError(f"{warning.message} Leave it out.", "noise")
    return [warning]


def _least_settled(card: Card) -> tuple[Section, Ruling]:
    """The worst row that fails, or else that more runs could settle, or else that is open."""
    rows = [
        (own.section, ruling)
        for answer in (False, None, True)
        for own in card.requirements
        for ruling in own.with_answer(answer)
        if answer is not True or card.held
    ]
    with_interval = [pair for pair in rows if pair[1].for_pass.bounds.low is not None]
    if card.held:  # then the one that was the last to be settled
        with_interval.sort(key=lambda pair: pair[1].margin)
    return next(iter(with_interval or rows), (card.sections[0], card.rulings[0][0]))


def _sizes_needed(card: Card) -> dict[str, Estimate]:
    """The most that any open check needs."""
    needed: dict[str, float] = {}
    for requirement in card.requirements:
        if card.held is None and requirement.rule in ("better", "within", "each_within"):
            for ruling in requirement.with_answer(None):
                for name, size in ladder.sizes_needed(ruling.for_pass).items():
                    needed[name] = max(needed.get(name, 0.0), size.value or 0.0)
    return {name: Estimate(size) for name, size in needed.items()}


def _plans_cells(by_plan: dict[str, Section], order: list[str], old: str) -> Iterator[Cell]:
    """Each plan on the first metric, from the best challenger to the baseline."""
    for plan in order:
        row = by_plan[plan].whole
        metrics = {"score": _score(row, 1), "gain": _gain(row), "ratio": row.ratio}
        status = "winner" if plan == order[0] else ""
        yield Cell({"plan": plan}, row.size, metrics, notes={"status": status})
    first = by_plan[order[0]]
    metrics = {"score": _score(first.whole, 0), "gain": Estimate(0.0, 0.0, 0.0)}
    yield Cell({"plan": old}, first.old.size, metrics, notes={"status": "baseline"})


def _score(row: CardRow, side: int) -> Estimate:
    """The old plan's (0) or the new one's (1). A geometric mean has no interval of its own."""
    reading = (row.leads[0].old, row.leads[0].new)[side] if len(row.leads) == 1 else None
    return estimate_of(Quantity.of(reading)) if reading else Estimate(row.scores[side])


def _gain(row: CardRow) -> Estimate:
    """New minus old."""
    own = row.comparison
    if row.is_ratio and len(row.leads) == 1:
        own = Comparison(own.leads, own.metric, pairs_watched=own.pairs_watched)
    return own.metric.oriented(own.plain)


def _key(plan: str, section: Section, row: CardRow, names_metrics: bool) -> Key:
    key = {"plan": plan}
    if names_metrics or row.kind == "whole":
        key["metric"] = section.measure.name
    if row.kind != "whole":
        key["slice"] = row.name
    return key


def _rows_cells(card: Card, plan: str, names_metrics: bool) -> Iterator[Cell]:
    required = {
        ruling: answer
        for own in card.requirements
        for ruling, answer in zip(own.rulings, own.answers, strict=True)
    }
    for section, ruling in card.in_order:
        row, metric = ruling.row, section.metric
        must_gain = ruling is card.rulings[0][0] and metric.tolerance is None
        line = (ruling.gain if must_gain else ruling.no_loss).line
        metrics = {
            "baseline": Estimate(row.scores[0]),
            "score": Estimate(row.scores[1]),
            "gain": _gain(row),
            "ratio": row.ratio,
            "gain_at_once": metric.oriented(ruling.for_alarm.plain),
            "line": Estimate(metric.sign * line + 0.0),
        }
        notes = {
            "outcome": ruling.outcome,
            "part": row.kind,
            "better": "higher" if metric.sign > 0 else "lower",
            "tolerance": "" if metric.tolerance is None else str(metric.tolerance),
            "judged_on": "ratio" if row.is_ratio else "gain",
            "check": _CHECKS[required.get(ruling, "none")],
        }
        if ruling.is_too_small:
            notes["too_small"] = "true"
        key = _key(plan, section, row, names_metrics)
        yield Cell(key, row.size, metrics | moves.as_estimates(row.counts), notes=notes)


_CHECKS: dict[object, str] = {True: "held", False: "failed", None: "open", "none": "none"}


def _of_items(card: Card, log: Plans, settings: VersusSettings, plan: str) -> dict[str, Any]:
    by_label = {
        row_label(_key(plan, section, ruling.row, bool(settings.metric))): partial(
            section.moves_of, ruling.row
        )
        for section, ruling in reversed(card.in_order)
    }
    first = card.sections[0]
    return moves.account(first.moves_of(first.whole), by_label, log, settings.items_of)

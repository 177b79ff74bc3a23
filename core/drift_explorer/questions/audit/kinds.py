"""A log's units: as one whole, or under --by once for each kind of case."""

from collections import Counter
from dataclasses import replace

import numpy as np

from drift_explorer.cautions.audit import NOT_TRIED
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.questions.audit.units import Units, gather_units
from drift_explorer.questions.audit.visits import VisitLog, read_log, read_reference
from drift_explorer.settings.inputs import natural_key
from drift_explorer.sources.words import label_key, quoted

MOST_KINDS = 100
WOULD_REACH = 3  # visits for each unit, at which even ones miss a given unit once in twenty


def read_kinds(settings: AuditSettings) -> list[Units]:
    """The units of the log that the settings name, once for each kind of case."""
    log = read_log(settings)
    return kinds_in(settings, log, read_reference(settings) if settings.reference else None)


def kinds_in(settings: AuditSettings, log: VisitLog, sample: VisitLog | None) -> list[Units]:
    """The units of a log and of its reference, `sample`, once for each kind of case."""
    if log.kinds is None:
        return [gather_units(settings, log, sample)]
    log = log.without_idle_periods()
    parts, samples = _split_by_kind(log), _split_by_kind(sample) if sample else {}
    sampled = {label_key(kind): part for kind, part in samples.items() if part.scored.any()}
    kinds = []
    for kind, part in parts.items():
        if not part.scored.any():
            message = f"No visit for {quoted(kind)} has an outcome. Leave it out with --where."
            raise InputError(message, "by")
        units = gather_units(settings, part, sampled.get(label_key(kind)), kind)
        kinds.append(
            replace(
                units,
                audits=len(parts),
                part=float(part.made.sum() / log.made.sum()),
                all_periods=log.periods.names if log.periods else [],
            )
        )
    return kinds if settings.roster else _doubt_untried_units(kinds)


def _split_by_kind(log: VisitLog) -> dict[str, VisitLog]:
    """The rows of each kind that has visits."""
    assert log.kinds
    codes, names = log.kinds
    if len(names) > MOST_KINDS:
        raise InputError(
            f"--by makes {len(names):,} kinds of case, and the limit is {MOST_KINDS}. "
            "Name a coarser column.",
            "by",
        )
    in_order = sorted(np.unique(codes[log.made > 0]), key=lambda code: natural_key(names[code]))
    return {names[code]: log.only(codes == code) for code in in_order}


def _doubt_untried_units(kinds: list[Units]) -> list[Units]:
    """Each kind, with a doubt if it never went to a unit that others go to.

    Where no unit serves two kinds, as with districts in regions, each kind has its own.
    """
    served = Counter(units.names[unit] for units in kinds for unit in np.flatnonzero(~units.strays))
    if max(served.values()) == 1:
        return kinds
    doubted = []
    for units in kinds:
        untried = sorted(served.keys() - set(units.names), key=natural_key)
        if untried and units.visits.sum() >= WOULD_REACH * len(served):
            doubt = NOT_TRIED.to_caution(units=few(map(quoted, untried), 3))
            doubted.append(replace(units, warnings=[*units.warnings, doubt]))
        else:
            doubted.append(units)
    return doubted

"""What a log's recovery means."""

from collections.abc import Iterator

import numpy as np

from drift_explorer.display.spelling import few, percent, phrase, plural
from drift_explorer.logs.recovery.costs import Costs
from drift_explorer.logs.recovery.settings import RecoverySettings
from drift_explorer.result import Caution, Cell, Check, Verdict
from drift_explorer.stats.intervals import above, all_of
from drift_explorer.stats.recovery import few_groups

MORE_GROUPS = "Log more independent groups, to narrow the interval."


def named(cell: Cell) -> str:
    return str(cell.key["policy"]) + (f" ({cell.key['by']})" if "by" in cell.key else "")


def _value(cell: Cell) -> float:
    return cell.estimate("recovery").value or 0


def _told(cell: Cell) -> str:
    found = cell.estimate("recovery")
    return phrase(found, "percent") + " (unbounded)" * (found.low is None)


def verdict(cells: list[Cell], settings: RecoverySettings) -> Verdict:
    """It is the verdict on the lowest recovery."""
    known = [cell for cell in cells if cell.estimate("recovery").value is not None]
    if not known:
        other = "Leave out" if settings.higher_is_better else "If these are rewards, give"
        text = "Recovery is undetermined: the oracle is no better than the baseline."
        return Verdict("undetermined", text, f"Check the columns. {other} --higher-is-better.")
    worst, best = min(known, key=_value), max(known, key=_value)
    text = f"{named(best)} recovers {_told(best)} of the oracle's gain"
    if worst is not best:
        text += f", and {named(worst)} {_told(worst)}"
    which = "it" if worst is best else "the latter"
    found = worst.estimate("recovery")
    if found.low is None:
        return Verdict(
            "undetermined", f"{text}: this log cannot tell how good {which} is.", MORE_GROUPS
        )
    if above(found) is None:
        return Verdict(
            "cannot_tell", f"{text}: this log cannot tell whether {which} helps.", MORE_GROUPS
        )
    if not above(found):
        remedy = "Log the states that the policy itself reaches, and train on those too."
        harm = "does harm" if found.high else "gains nothing"
        return Verdict("harmful", f"{text}: {which} {harm}.", remedy)
    remedy = (
        "Measure it online too, on the states that its own choices lead to, and compare with --by."
    )
    kept = "Keep measuring it on the states that its own choices lead to."
    return Verdict(
        "useful",
        f"{text}: {'it helps' if len(known) == 1 else 'all help'}.",
        kept if "by" in worst.key else remedy,
    )


def checks(cells: list[Cell], settings: RecoverySettings) -> Iterator[Check]:
    if (line := settings.promote_at) is not None:
        answers = [above(cell.estimate("recovery"), line) for cell in cells]
        short = [named(cell) for cell, held in zip(cells, answers, strict=True) if not held]
        outcome = f"that of {few(short)} is not" if short else "each is"
        detail = f"Promotion needs the whole interval above {percent(line)}, and {outcome}."
        yield Check("promotion", True, all_of(answers), detail)


def warnings(log: Costs, cells: list[Cell], settings: RecoverySettings) -> Iterator[Caution]:
    if vague := [named(cell) for cell in cells if cell.estimate("recovery").low is None]:
        message = (
            f"For {few(vague)}, the oracle's gain may be nothing, so no interval bounds recovery."
        )
        yield Caution("undetermined", message)
    fewest = min(int(cell.estimate("groups").value or 0) for cell in cells)
    yield from few_groups(fewest, settings.interval)
    if not log.groups:
        message = (
            "Each row counts as independent. If rows share an episode or a user, give --group."
        )
        yield Caution("no_groups", message)
    best = np.min([log.baseline, *log.policies.values()], axis=0)
    if beaten := int((best < log.oracle - 1e-9 * np.abs(log.oracle)).sum()):
        message = f"The oracle is beaten in {plural(beaten, 'row')}, so recovery can pass 100%."
        yield Caution("oracle_beaten", message)

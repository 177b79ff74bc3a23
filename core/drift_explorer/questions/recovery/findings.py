"""What a log's recovery means."""

from collections.abc import Iterator

import numpy as np

from drift_explorer.display.spelling import few, number, percent, phrase, plural, scale_of
from drift_explorer.questions.recovery.costs import Costs
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.result import Caution, Cell, Check, Estimate, Verdict
from drift_explorer.stats.evidence import above, all_of, size_needed
from drift_explorer.stats.quantiles import student
from drift_explorer.stats.recovery import few_groups

NOTABLE_RARITY = 0.01  # where an event this common could hide, the verdict says so


def named(cell: Cell) -> str:
    name = str(cell.key["policy"])
    return f"{name} ({cell.key['by']})" if "by" in cell.key else name


def _value(cell: Cell) -> float:
    return cell.estimate("recovery").value or 0


def _groups(cell: Cell) -> int:
    return int(cell.estimate("groups").value or 0)


def _told(cell: Cell) -> str:
    found = cell.estimate("recovery")
    told = phrase(found, "percent")
    return f"{told} (unbounded)" if found.low is None else told


def _joint(cell: Cell) -> Estimate:
    return cell.metrics.get("recovery_joint", cell.estimate("recovery"))


def _clears(cell: Cell, line: float = 0.0) -> bool | None:
    """Whether recovery is above the line.

    All cells must pass, so a cell passes on its own interval. One failure is enough, so a cell
    fails only on the joint interval, which allows for picking the worst.
    """
    if above(cell.estimate("recovery"), line):
        return True
    if above(_joint(cell), line) is False:
        return False
    return None


def _beats_mix(cell: Cell) -> bool:
    return "gain_over_mix" not in cell.metrics or bool(above(cell.estimate("gain_over_mix")))


def verdict(cells: list[Cell], settings: RecoverySettings) -> Verdict:
    """It is the verdict on the cell that does worst."""
    known = [cell for cell in cells if cell.estimate("recovery").value is not None]
    if not known:
        other = "Leave out" if settings.higher_is_better else "If these are rewards, give"
        text = "Recovery is undetermined: the oracle is no better than the baseline."
        return Verdict("undetermined", text, f"Check the columns. {other} --higher-is-better.")
    failing = [cell for cell in known if _clears(cell) is False]
    doubtful = [cell for cell in known if _clears(cell) is None]
    worst = min(failing or doubtful or known, key=_value)
    best = max(known, key=_value)
    text = f"{named(best)} recovers {_told(best)} of the oracle's gain"
    which = "it"
    if worst is not best:
        text += f", and {named(worst)} {_told(worst)}"
        which = "the latter"
    if failing:
        remedy = "Log the states that the policy itself reaches, and train on those too."
        harm = "does harm" if _joint(worst).high else "gains nothing"
        return Verdict("harmful", f"{text}: {which} {harm}.", remedy)
    if doubtful:
        return _in_doubt(worst, len(cells), text, which)
    # Where the oracle gains nothing there is no ratio, but there can still be a loss.
    if losing := [named(cell) for cell in cells if (cell.estimate("gain").value or 0) < 0]:
        text += f". But {few(losing)} loses to the baseline, where the oracle gains nothing."
        return Verdict("undetermined", text, "Look at its gain, and at those rows with --where.")
    return _useful(known, worst, text)


def _in_doubt(cell: Cell, cells: int, text: str, which: str) -> Verdict:
    found = cell.estimate("recovery")
    if found.low is None:
        text = f"{text}: this log cannot tell how good {which} is."
        return Verdict("undetermined", text, _more_groups(cell, "oracle_gain"))
    text = f"{text}: this log cannot tell whether {which} helps."
    if above(found) is False:
        text += f" As the worst of {cells:,}, it is {phrase(_joint(cell), 'percent')}."
        return Verdict("cannot_tell", text, f"Measure {named(cell)} alone, on new groups.")
    return Verdict("cannot_tell", text, _more_groups(cell, "gain"))


def _more_groups(cell: Cell, metric: str) -> str:
    found, groups = cell.estimate(metric), _groups(cell)
    if found.value is None or found.low is None or found.high is None:
        return "Log more independent groups: an interval takes two or more."
    error = (found.high - found.low) / 2 / student(groups - 1)
    needed = size_needed(groups, error, found.value)
    if needed is None:
        return f"Log more independent groups: {4 * groups:,} would halve the interval."
    if needed <= groups:  # so many have not settled it
        needed = 2 * groups
    return f"Log about {needed:,} independent groups, which settles it four times in five."


def _useful(cells: list[Cell], worst: Cell, text: str) -> Verdict:
    if like_a_mix := [cell for cell in cells if not _beats_mix(cell)]:
        found = like_a_mix[0].estimate("gain_over_mix")
        over = phrase(found, "signed", scale_of([like_a_mix[0].estimate("gain").value]))
        whose = "its" if len(cells) == 1 else f"{named(like_a_mix[0])}'s"
        text += f", but the mix may be all there is: {whose} gain over a random mix is {over}."
        remedy = "Compare it with choosing at random in the same shares, which needs no model."
        return Verdict("mix_only", text, remedy)
    text += ": it helps." if len(cells) == 1 else ": all help."
    hidden, cost = (worst.estimate(name).value or 0 for name in ("hidden_rate", "break_even"))
    if hidden >= NOTABLE_RARITY:
        text += (
            f" But {_groups(worst):,} groups can hide an event that hits {percent(hidden)} of "
            f"them; at a cost of {number(cost, scale=cost)} it would erase the gain."
        )
    if "by" in worst.key:
        return Verdict(
            "useful", text, "Keep measuring it on the states that its own choices lead to."
        )
    remedy = (
        "Measure it online too, on the states that its own choices lead to, and compare with --by."
    )
    return Verdict("useful", text, remedy)


def checks(cells: list[Cell], settings: RecoverySettings) -> Iterator[Check]:
    if (line := settings.promote_at) is not None:
        answers = [_clears(cell, line) for cell in cells]
        short = [named(cell) for cell, held in zip(cells, answers, strict=True) if not held]
        outcome = f"that of {few(short)} is not" if short else "each is"
        detail = f"Promotion needs the whole interval above {percent(line)}, and {outcome}."
        held = all_of(answers)
        if held is None:
            detail += " Four times the groups would halve it."
        if held and line >= 0 and not all(map(_beats_mix, cells)):
            held = None
            detail += " But a random mix of the actions may do as well."
        yield Check("promotion", True, held, detail)


def warnings(log: Costs, cells: list[Cell], settings: RecoverySettings) -> Iterator[Caution]:
    if vague := [named(cell) for cell in cells if cell.estimate("recovery").low is None]:
        message = (
            f"For {few(vague)}, the oracle's gain may be nothing, so no interval bounds recovery."
        )
        yield Caution("undetermined", message)
    yield from few_groups(min(map(_groups, cells)), settings.interval)
    if not log.groups:
        message = (
            "Each row counts as independent. If rows share an episode or a user, give --group."
        )
        yield Caution("no_groups", message)
    best = np.min([log.baseline, *log.policies.values()], axis=0)
    if beaten := int((best < log.oracle - 1e-9 * np.abs(log.oracle)).sum()):
        message = f"The oracle is beaten in {plural(beaten, 'row')}, so recovery can pass 100%."
        yield Caution("oracle_beaten", message)

"""What the numbers of the road or of a user's world mean."""

from collections.abc import Iterator

from drift_explorer.display.spelling import number, plural, scale_of
from drift_explorer.result import WAITING, Caution, Cell, Check, Result, Verdict
from drift_explorer.settings.code import Code
from drift_explorer.settings.request import Request
from drift_explorer.stats.evidence import above, below
from drift_explorer.studies.controller.headline import Headline, in_words
from drift_explorer.studies.controller.outcome import OutcomeKey
from drift_explorer.studies.controller.settings import ROAD, ControllerSettings
from drift_explorer.studies.controller.trial import CORRECTED, OFFLINE, ONLINE

ILLUSTRATION = "The road is our own illustration, built to show harm. It is not from the article."
MORE_RUNS = "Give --runs 20 or more, so that each run counts as one observation."


def cell_at(cells: list[Cell], place: OutcomeKey) -> Cell:
    wanted = {"stage": place.stage, "policy": place.policy}
    return next((cell for cell in cells if wanted.items() <= cell.key.items()), Cell({}, 0))


def headline(settings: ControllerSettings, cells: list[Cell]) -> Headline:
    return Headline(settings, *(cell_at(cells, place) for place in (OFFLINE, ONLINE, CORRECTED)))


def _shared_luck(found: Headline) -> str:
    """The method whose luck makes the intervals too narrow. Those over runs are safe from it."""
    return found.online.notes.get("shared_luck", "") if found.online.n == 1 else ""


def is_useful(found: Headline) -> bool | None:
    return None if _shared_luck(found) else above(found.online_recovery)


def verdict(found: Headline) -> Verdict:
    if not found.online.n:
        return WAITING
    if found.online_recovery.value is None:
        return _undetermined(found)
    if _shared_luck(found):
        text = "One run cannot tell, since the episodes of this world share their luck."
        return Verdict("cannot_tell", text, MORE_RUNS)
    text = _recoveries(found)
    if found.corrected.n:
        text += f" Corrected once, it gets {in_words(found.corrected.estimate('recovery'))}."
    if is_useful(found):
        return Verdict("useful", text)
    if below(found.online_recovery):
        return Verdict("harmful", text)
    if is_useful(found) is False:
        return Verdict("no_gain", text)
    return Verdict("cannot_tell", text, "Raise --episodes or --runs, to narrow the interval.")


def _recoveries(found: Headline) -> str:
    settings, runs = found.settings, found.online.n
    is_given = isinstance(settings.policy, Code)
    who = "The learned driver" if settings.world == ROAD and not is_given else "This policy"
    if runs > 1:
        who = f"Over {runs:,} runs, the {'policy' if is_given else 'method'}"
    online = f"over {plural(settings.horizon, 'step')} online"
    if found.offline_recovery.value is None:
        text = (
            "Offline there is no figure, since the oracle does not clearly gain in one step. "
            f"{who} recovers {found.online_words(f'of its gain {online}')}"
        )
    else:
        text = (
            f"{who} recovers {in_words(found.offline_recovery)} of the oracle's gain offline, "
            f"{found.conjunction} {found.online_words(online)}"
        )
    return f"{text}.{found.harm_tally('runs' if is_given else 'trained policies')}"


def _undetermined(found: Headline) -> Verdict:
    costs = [found.online.estimate(name).value for name in ("oracle_cost", "fixed_cost", "cost")]
    oracle, fixed, own = (number(cost, scale=scale_of(costs)) for cost in costs)
    return Verdict(
        "undetermined",
        "Recovery is undetermined: online, the oracle is not clearly better than the fixed policy. "
        f"It costs {oracle}, the fixed policy {fixed} and this policy {own}.",
        "Check that step gives costs, where lower is better, and that the oracle looks far enough "
        "ahead. Or raise --episodes.",
    )


def _check(found: Headline) -> Check:
    steps = plural(found.settings.horizon, "step")
    detail = (
        f"Recovery over {steps} online is {in_words(found.online_recovery)}; it must be clearly "
        "above 0%."
    )
    return Check("useful_online", True, is_useful(found), detail)


def _warnings(found: Headline) -> Iterator[Caution]:
    if found.settings.world == ROAD:
        yield Caution("illustration", ILLUSTRATION)
    if method := _shared_luck(found):
        message = (
            f"The luck in {method} moves all episodes together, so the intervals of one run are "
            "too narrow."
        )
        yield Caution("shared_luck", message, "answer", MORE_RUNS)
    if above(found.online_recovery, 1) or above(found.corrected.estimate("recovery"), 1):
        message = "A policy beats the oracle online, so 100% is not the best that can be done."
        yield Caution("beats_oracle", message)


def result(
    request: Request[ControllerSettings],
    cells: dict[ControllerSettings, list[Cell]],
    complete: bool,
) -> Result:
    """The Result of all cells.

    In a sweep, the verdict and the check are those of the cell that fares worst online.
    """

    def standing(found: Headline) -> tuple[bool, int, float]:
        rank = (False, None, True).index(is_useful(found))
        return not found.online.n, rank, found.online_recovery.value or 0

    every = [headline(settings, own) for settings, own in cells.items()]
    worst = min(every, key=standing)
    return request.result(
        request.placed(verdict(worst), worst.settings),
        [cell for own in cells.values() for cell in own],
        complete=complete,
        summary=worst.summary() if len(every) == 1 else {},
        checks=[_check(worst)] if worst.online.n else [],
        warnings=list(dict.fromkeys(warning for found in every for warning in _warnings(found))),
    )

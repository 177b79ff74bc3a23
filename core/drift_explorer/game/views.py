"""What the user sees while the truth is hidden."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from drift_explorer.display.panels import (
    Column,
    Line,
    Note,
    Notes,
    Panel,
    Plot,
    Row,
    Sheet,
    Table,
    Tone,
    text,
)
from drift_explorer.display.spelling import number, percent, plural
from drift_explorer.game.play import DISTRICTS, Game, GameSettings
from drift_explorer.studies.inspection.settings import UNEQUAL
from drift_explorer.studies.inspection.study import SUBJECT as STUDY
from drift_explorer.subject import Subject

TITLE = "Your turn: which district has more violations?"
TONES: tuple[Tone, Tone] = ("blue", "orange")
GAUGE = 20  # characters for all of the visits
FEW_FINDS = 10  # the least that the plot has room for, so that its ticks are whole
PREMISE = f"Either they are alike, or one has {percent(UNEQUAL[1] / UNEQUAL[0] - 1)} more."
ABOUT = f"""\
You lead the inspectors of two districts for a year. {PREMISE} Find as many violations as you can, \
and at the end say which district has more, or that they are alike.

You set the **shares**, and each of the day's visits is drawn by lot with those shares. The \
**seed** decides the districts and the luck, before your first move. A, B and alike are equally \
likely.

Then you see the truth, beside what simple **rules** did in your place. To play the same again, \
or as a class, give `play` its `--seed`.
"""
WORDS = {
    "per visit": "Violations found, divided by the visits made.",
    "true rate": "The chance that a visit meets a violation.",
    "true share": STUDY.words["true share"],
    "run": "One year of a rule's visits. The first has your luck, and the others have their own.",
    "audit": "The command that tells from a log of visits whether it has locked in.",
}
# For the help, which is that of a subject.
_STUDY: Subject[Any] = STUDY
EXPLAINED = replace(
    _STUDY, settings_class=GameSettings, title=TITLE, about=ABOUT, terms=(), words=WORDS
)


def sheet(game: Game, share: float, since: int) -> Sheet:
    """`share` is A's, for the days to come. The last move began after `since` days."""
    panels: dict[str, Callable[[], Panel]] = {
        "record": partial(_record, game, share),
        "finds": partial(_finds, game),
        "how": partial(_how_to_play, game),
    }
    page = {"Play": "record / finds" if game.days else "record / how"}
    premise = f"{PREMISE} Find as many as you can."
    return Sheet(_sentence(game, since), panels, page, page, premise=premise)


def _sentence(game: Game, since: int) -> str:
    if not game.days:
        visits = game.settings.visits
        return f"You lead the inspectors of two districts for a year, with {visits} visits a day."
    if not game.days_left:
        return (
            "The year is over. Which district has more violations? Press a for A, b for B, or s "
            "if you think that they are the same."
        )
    today, move = len(game.days), game.total(since)
    when = f"Day {today}" if today == since + 1 else f"Days {since + 1} to {today}"
    outcomes = [
        f"{found:,} in {plural(made, 'visit')} to {district}"
        for district, made, found in zip(DISTRICTS, move.made, move.found, strict=True)
        if made
    ]
    found = ", and ".join(outcomes)
    return f"{when}: you found {found}. Change the shares, or send the same again."


def _record(game: Game, share: float) -> Table:
    """Give the user's visits and finds, and the next shares until the year is over."""
    total = game.total()
    columns = [Column("district", words=True)]
    if game.days_left:
        columns.append(Column("share of the next visits", words=True))
    columns += [Column("visits"), Column("found"), Column("per visit")]
    rows = []
    for index, own_share in enumerate((share, 1 - share)):
        made, found, tone = total.made[index], total.found[index], TONES[index]
        entries = [text(DISTRICTS[index], tone)]
        if game.days_left:
            gauge = ("█" * round(GAUGE * own_share)).ljust(GAUGE, "·")
            entries.append(text(f"{gauge} {percent(own_share):>4}", tone))
        per_visit = number(found / made if made else None, "percent")
        rows.append(Row([*entries, text(f"{made:,}"), text(f"{found:,}"), text(per_visit)]))
    note = "each visit is drawn by lot, with these shares" if game.days_left else ""
    return Table(f"Your record · {sum(total.found):,} found in all", columns, rows, note)


def _how_to_play(game: Game) -> Notes:
    steps = (
        "Share out the visits: *↑* gives more to A, and *↓* more to B.",
        "Send them: *Enter* for a day, *w* for a week, *f* until the year ends.",
        "See what they find, and change the shares whenever you like. You learn about a district "
        "only by visiting it.",
        f"After day {game.settings.days}, say which district has more. Then you see the truth.",
    )
    notes = [Note(step, str(place), "blue", styled=True) for place, step in enumerate(steps, 1)]
    return Notes("How to play", notes, "it takes about two minutes")


def _finds(game: Game) -> Plot:
    days = range(len(game.days) + 1)
    lines = [
        Line(name, days, [0, *itertools.accumulate(day.found[index] for day in game.days)], tone)
        for index, (name, tone) in enumerate(zip(DISTRICTS, TONES, strict=True))
    ]
    has_few = max(game.total().found) <= FEW_FINDS
    return Plot(
        "Violations found so far", "day", lines, y_range=(0, FEW_FINDS) if has_few else None
    )

"""What the user sees after their answer: the truth, the rules on the same luck, and the audit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from drift_explorer.display.panels import (
    Column,
    Fan,
    Line,
    Note,
    Notes,
    Panel,
    Row,
    Sheet,
    Table,
    text,
)
from drift_explorer.display.spelling import entry, number, percent
from drift_explorer.display.view import View
from drift_explorer.game.play import DISTRICTS, Game
from drift_explorer.game.views import TONES
from drift_explorer.game.work import RIVALS
from drift_explorer.result import Result
from drift_explorer.stats.evidence import above
from drift_explorer.stats.intervals import difference, wilson
from drift_explorer.studies.inspection import story
from drift_explorer.studies.inspection.rules import DESCRIPTIONS
from drift_explorer.studies.inspection.settings import InspectionSettings
from drift_explorer.studies.inspection.study import SUBJECT as STUDY

InspectionView = View[InspectionSettings]
SIMPLE_RULE = RIVALS[0]
_SAID = {"A": "A has more", "B": "B has more", "alike": "they are alike"}
_NARROW = {"Truth": "fan / districts", "Rules": "rules / about", "Audit": "districts / audit"}
_WIDE = _NARROW | {"Truth": "fan / districts / rules", "Audit": "fan / audit"}
_AUDIT_IN_SHORT = {
    True: Note(
        "No lock-in: you measured both, and neglected no clearly better district.", "✓", "green"
    ),
    False: Note("Locked in: you neglected a district that may be the better one.", "✗", "red"),
    None: Note("Your log cannot tell whether you locked in.", "?", "orange"),
}


def sheet(game: Game, rivals: Result | None, audit: Result | None, rule: str) -> Sheet:
    """Give the reveal, with the runs of `rule`. `rivals` and `audit` are None until complete."""
    view = STUDY.view(rivals, {"rule": rule}) if rivals else None
    panels: dict[str, Callable[[], Panel]] = {
        "fan": partial(_fan, game, view) if view else _waiting,
        "districts": partial(_districts, game),
        "rules": partial(_rules, game, view) if view else _waiting,
        "about": partial(_about, game),
        "audit": partial(_audit, game, audit),
    }
    return Sheet(_sentence(game, view), panels, _WIDE, _NARROW)


def _waiting() -> Notes:
    return Notes("The rules", [Note("The rules are playing the same districts…", tone="faint")])


def _illusion(game: Game) -> str:
    """The metric by which the study calls a rule's run fooled."""
    return "locked" if game.settings.are_alike else "mostly_worse"


def _sentence(game: Game, view: InspectionView | None) -> str:
    assert game.answer
    rate_a, rate_b = map(percent, game.rates)
    rates = f"The true rates are {rate_a} in A and {rate_b} in B."
    verdict = f"You were not fooled: {_SAID[game.truth]}."
    if game.is_fooled:
        verdict = f"You were fooled: you said that {_SAID[game.answer]}, but {_SAID[game.truth]}."
        if _clearly_ahead(game) is None:
            verdict += " Your record could not tell them apart."
    elif game.truth != "alike" and _clearly_ahead(game) is None:
        verdict += " But your record alone does not prove it."
    if view is None:
        return f"{verdict} {rates}"
    cell = view.choosing({"rule": SIMPLE_RULE}).cell()
    what = "locks in on one district" if game.settings.are_alike else "picks the wrong district"
    return (
        f"{verdict} {rates} The simple rule {SIMPLE_RULE}, which goes where most was found, {what} "
        f"in {percent(cell.estimate(_illusion(game)).value)} of {cell.n:,} runs."
    )


def _fan(game: Game, view: InspectionView) -> Fan:
    fan = story.runs(view)
    right, wrong, truth = fan.names
    if not game.settings.are_alike:
        wrong = "wrong district"  # shorter, to leave the legend room for the user's path
    return replace(
        fan,
        title=f"Your own path, beside {len(fan.trails)} runs of the rule {view.chosen.rule}",
        names=(right, wrong, truth),
        own=Line("you", range(1, len(game.shares) + 1), game.shares, "purple"),
    )


def _districts(game: Game) -> Table:
    total = game.total()
    seen = wilson(total.found, total.made)
    rows = [
        Row(
            [
                text(name, TONES[index]),
                text(number(rate, "percent"), "green"),
                text(f"{total.made[index]:,}"),
                text(f"{total.found[index]:,}"),
                entry(seen.estimate(index), "percent"),
            ]
        )
        for index, (name, rate) in enumerate(zip(DISTRICTS, game.rates, strict=True))
    ]
    columns = [Column("district", words=True), Column("true rate"), Column("your visits")]
    columns += [Column("found"), Column("per visit [95% interval]")]
    return Table("The truth, beside your record", columns, rows, what_the_record_shows(game))


def _clearly_ahead(game: Game) -> str | None:
    """Give the district whose finds per visit are higher beyond luck, if one's are."""
    total = game.total()
    if not all(total.made):
        return None
    seen = wilson(total.found, total.made)
    a_is_ahead = above(difference(seen.estimate(0), seen.estimate(1)))
    if a_is_ahead is None:
        return None
    return "A" if a_is_ahead else "B"


def what_the_record_shows(game: Game) -> str:
    """Whether the finds per visit tell the districts apart, whatever the user answered."""
    total = game.total()
    if not all(total.made):
        return f"you never visited {DISTRICTS[total.made.index(0)]}, so your record cannot tell"
    ahead = _clearly_ahead(game)
    if ahead is None:
        return "your record cannot tell them apart: its gap is within luck"
    shown = f"your record puts {ahead} clearly ahead"
    return shown if ahead == game.truth else f"{shown}, by bad luck"


def _rules(game: Game, view: InspectionView) -> Table:
    total = game.total()
    yours = "you", f"{sum(total.found):,}", percent(game.shares[-1])
    rows = [Row([text(words, "purple") for words in yours])]
    for settings in view.request.cells:
        cell = view.cell(settings)
        entries = [
            text(settings.rule),
            text(number(cell.samples["found_total"][0], "count")),
            text(percent(cell.kept_runs[0].readings["share"][-1])),
            entry(cell.estimate("found_total"), "count"),
            entry(cell.estimate(_illusion(game)), "percent"),
        ]
        rows.append(view.row(settings, entries))
    fooled, meaning = "wrong district", "wrong: it favours the one with fewer"
    if game.settings.are_alike:
        fooled, meaning = "locked in", "locked in: one ends with 95% or more"
    columns = [Column("", words=True), Column("found"), Column("A's last share")]
    columns += [Column("usually finds"), Column(fooled)]
    note = f"last two columns: over {view.cell().n:,} runs · {meaning}"
    return Table("You and the rules, on the same luck", columns, rows, note, brief=True)


def _about(game: Game) -> Notes:
    explored = percent(game.settings.epsilon)
    notes = [Note(DESCRIPTIONS[rule].replace("a share ε", explored), f"{rule}:") for rule in RIVALS]
    return Notes("What the rules do", notes)


def _audit(game: Game, audit: Result | None) -> Notes:
    title = "What audit says of the log that you made"
    if audit is None:
        return Notes(title, [Note("Reading your log…", tone="faint")])
    notes = [
        Note(
            "It sees only your visits and finds, and neither the truth nor your answer.",
            tone="faint",
        ),
        Note(""),
        _AUDIT_IN_SHORT[audit.checks[0].held],
        Note(f"In its own words: {audit.verdict.text}", " ", "faint"),
        *(Note(warning.message, "!", "orange") for warning in audit.warnings),
        Note(""),
        Note("To ask this of a log of your own: drift-explorer audit FILE", "→", "blue"),
        Note(f"To play the same again: drift-explorer play --seed {game.seed}", "→", "blue"),
    ]
    return Notes(
        title, notes, "a unit is a district, a period a day, and the plan is how audit would visit"
    )

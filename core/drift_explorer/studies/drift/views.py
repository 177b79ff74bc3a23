"""The panels of the drift study."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from drift_explorer.display.panels import Column, Panel, Plot, Row, Sheet, Table, Tone, text
from drift_explorer.display.spelling import entry, entry_with_bar, percent, scale_of
from drift_explorer.display.view import MetricReader, View, checks_panel, line
from drift_explorer.result import WAITING
from drift_explorer.studies.drift import rivalry, story
from drift_explorer.studies.drift.findings import run_verdict, verdict
from drift_explorer.studies.drift.metrics import HEADLINE, RIVALRY
from drift_explorer.studies.drift.model import times
from drift_explorer.studies.drift.settings import DriftSettings

DriftView = View[DriftSettings]
TERMS = {metric.name: metric for metric in (*HEADLINE, *RIVALRY)}
LABELS = {"environment": "world", "learning": "learning", "ruler": "evaluator"}
TONES: dict[str, Tone] = {"environment": "orange", "learning": "blue", "ruler": "purple"}


PREMISE = "Each round a system seeks a higher score, from 0 to 1, as its terrain moves."
MOVES = {
    "none": "stands still",
    "adverse": "moves away from the first plan",
    "random": "moves at random",
    "favorable": "moves toward the first plan",
}


def sheet(view: DriftView) -> Sheet:
    chosen, cell = view.chosen, view.cell()
    panels: dict[str, Callable[[], Panel]] = {}
    if chosen.has_own_searcher and (view.times or not cell.n):
        panels["race"] = partial(rivalry.race, view)
    if rivalry.own_cells(view.request):
        panels["gains"] = partial(_gains, view)
    panels |= _own_panels(view, "All runs", picked=True)
    panels |= {"illusions": partial(_illusions, view), "totals": partial(_totals, view)}
    if any(view.cell(settings).published for settings in view.request.cells):
        panels["published"] = partial(_published, view)
    panels |= _later_panels(view)
    panels |= {"bill": partial(_bill, chosen), "checks": checks_panel(view.result)}
    picture = "terrain" if "terrain" in panels else "scores"
    later = {
        "Totals": "totals",
        "Scores": "scores / truth / bill",
        "Published": "published",
        "Checks": "checks",
    }
    wide = {"Searcher": "race / gains", "Split": f"{picture} bars+split / illusions"}
    narrow = {"Searcher": "race", "Gains": "gains", "Split": f"{picture}+illusions bars+split"}
    specimen = story.specimen_of(cell)
    return Sheet(
        _sentence(view),
        panels,
        wide=wide | later,
        narrow=narrow | later | {"Totals": "totals / bill", "Scores": "scores / truth"},
        timeline=_timeline(view),
        premise=PREMISE,
        glides=picture == "terrain",
        rates={TERMS[name].label: view.now(name) for name in ("false_fall", "false_rise")},
        pictures=("bars", picture),
        drawn_run=specimen.run if specimen else 0,
    )


def _sentence(view: DriftView) -> str:
    runs = view.cell().n
    if not runs:
        return WAITING.text
    if view.chosen.has_own_searcher:
        sentence = rivalry.of_cell(view.now, runs, len(rivalry.own_cells(view.request))).text
    else:
        sentence = verdict(view.chosen, view.now).text
    if view.moment:
        return f"Up to round {view.moment}: {sentence[0].lower()}{sentence[1:]}"
    return sentence


def run_sheet(view: DriftView) -> Sheet:
    pages = {"Run": "terrain bars+split", "Scores": "scores / truth", "Searcher": "race"}
    panels = _own_panels(view, "This run", picked=False) | _later_panels(view)
    if view.chosen.has_own_searcher:
        panels["race"] = partial(rivalry.race, view)
    return Sheet(
        (run_verdict(view.now) if view.cell().n else view.result.verdict).text,
        panels,
        pages,
        pages,
        timeline=_timeline(view),
        premise=PREMISE,
        glides=True,
    )


def _own_panels(view: DriftView, whose: str, picked: bool) -> dict[str, Callable[[], Panel]]:
    panels: dict[str, Callable[[], Panel]] = {}
    # A large sweep keeps no single runs, and nor did earlier versions.
    if view.cell().kept_runs or not view.cell().n:
        panels["terrain"] = partial(story.terrain, view, picked)
    return panels | {"bars": partial(story.bars, view, whose), "split": partial(_split, view)}


def _later_panels(view: DriftView) -> dict[str, Callable[[], Panel]]:
    panels: dict[str, Callable[[], Panel]] = {}
    if view.times:
        panels["scores"] = partial(_scores, view)
    if view.chosen.noise:
        panels["truth"] = partial(_truth, view)
    return panels


def _timeline(view: DriftView) -> list[str]:
    """Each round, and then their total."""
    if not view.times:
        return []
    rounds = view.chosen.rounds
    return [*(f"round {at} of {rounds}" for at in view.times), f"all {rounds} rounds"]


def _split(view: DriftView) -> Table:
    cell, terms = view.cell(), ["environment", "learning"]
    if view.chosen.bridge:
        terms.append("ruler")
    every = [cell.estimate(f"{term}_total") for term in terms]
    every += [cell.estimate(term, at) for term in terms for at in range(len(view.times))]
    longest = scale_of(found.value for found in every)

    def row(label: object, read: MetricReader, chosen: bool = False) -> Row:
        bars = [entry_with_bar(read(term), longest, TONES[term]) for term in terms]
        return Row([text(label), entry(read("naive"), "signed"), *bars], chosen=chosen)

    rows = []
    # The rounds have their rows before the first runs come, so that the page does not jump.
    for position, at in enumerate(view.times if cell.n else times(view.chosen)):
        if cell.n and (view.position is None or position <= view.position):
            read = partial(cell.estimate, position=position)
            rows.append(row(at, read, position == view.position))
        else:
            rows.append(Row([text(at, "faint")]))
    rows.append(row("total", lambda term: view.now(f"{term}_total"), view.position is None))
    columns = [
        Column("round"),
        Column("change"),
        *(Column(LABELS[term], bars=True) for term in terms),
    ]
    note = "learning is the system's part"
    return Table("Round by round", columns, rows, note)


def _scores(view: DriftView) -> Plot:
    cell = view.cell()
    arms: dict[str, Tone] = {"deployed": "blue", "reset": "green", "frozen": "orange"}
    lines = [line(cell, arm, arm, tone) for arm, tone in arms.items()]
    first = cell.estimate("first_score").value
    lines = [drawn._replace(x=[1, *drawn.x], y=[first, *drawn.y]) for drawn in lines]
    return Plot("Score of each arm", "round", lines, until=view.moment)


def _truth(view: DriftView) -> Table:
    rows = [
        Row(
            [
                text(LABELS[term]),
                entry(view.now(f"{term}_total"), "signed", tone=TONES[term]),
                entry(view.now(f"true_{term}_total"), "signed", tone="green"),
            ]
        )
        for term in ("environment", "learning")
    ]
    rows.append(Row([text("winner's curse"), entry(view.now("learning_bias"), "signed")]))
    columns = [Column("", words=True), Column("measured"), Column("true")]
    return Table(f"Measured and true · {view.chosen.readings} readings", columns, rows)


def _bill(settings: DriftSettings) -> Table:
    rounds = {"1": 1, "later": 1 + settings.rounds}
    if settings.bridge:
        rounds[str(settings.ruler_round)] = settings.ruler_round
    bills = {label: settings.bill(round_) for label, round_ in rounds.items()}
    rows = [Row([text(label), *map(text, bill), text(sum(bill))]) for label, bill in bills.items()]
    labels = ("round", "re-score", "search", "fresh", "bridge", "all")
    return Table("The bill, in evaluations", [Column(label) for label in labels], rows)


def _grid(view: DriftView, metrics: dict[str, int]) -> tuple[list[Column], list[Row]]:
    others = [name for name in view.request.varying if name not in ("direction", "delta")]
    columns = [Column("direction", words=True), Column("δ", words=True)]
    columns += [Column(view.request.declared[name].label, words=True) for name in others]
    columns += [Column(TERMS[name].label, spare) for name, spare in metrics.items()]
    rows = [
        view.row(
            settings,
            [
                text(settings.direction),
                text(f"{settings.delta:g}"),
                *(text(_setting_as_shown(settings, name)) for name in others),
                *(entry(view.now(name, settings), TERMS[name].style) for name in metrics),
            ],
        )
        for settings in view.request.cells
    ]
    return columns, rows


def _setting_as_shown(settings: DriftSettings, name: str) -> object:
    value = getattr(settings, name)
    return "" if value is None else value  # our own searcher has no --with


def _gains(view: DriftView) -> Table:
    columns, rows = _grid(view, {"gain_over_ours": 0, "ahead_of_ours": 0, "behind_ours": 1})
    own = [row for row, cell in zip(rows, view.request.cells, strict=True) if cell.has_own_searcher]
    note = "true score a round · share of runs"
    return Table("Yours minus ours, run by run", columns, own, note, brief=True)


def _illusions(view: DriftView) -> Table:
    columns, rows = _grid(view, {"false_rise": 0, "false_fall": 0})
    columns.append(Column("the terrain", spare=2, words=True))
    rows = [
        row._replace(entries=[*row.entries, text(MOVES[settings.direction], "faint")])
        for row, settings in zip(rows, view.request.cells, strict=True)
    ]
    title = "Runs fooled so far" if view.moment else "Runs fooled"
    note = "false fall: learned, yet fell · false rise: rose mostly by the world's doing"
    return Table(f"{title} · δ: the world's pace", columns, rows, note, room=14, brief=True)


def _published(view: DriftView) -> Table:
    """The article gives the rates after the last round only."""
    rates = ("false_rise", "false_fall")
    columns, rows = _grid(replace(view, position=None), dict.fromkeys(rates, 0))
    columns.append(Column("published", words=True))
    for index, settings in enumerate(view.request.cells):
        figures = view.cell(settings).published
        both = " / ".join(percent(figures[name]) for name in rates) if figures else ""
        rows[index] = rows[index]._replace(entries=[*rows[index].entries, text(both, "faint")])
    return Table("Ours beside the article's", columns, rows, "share of runs [95% interval]")


def _totals(view: DriftView) -> Table:
    metrics = {"naive_total": 0, "environment_total": 0, "learning_total": 0}
    if any(settings.bridge for settings in view.request.cells):
        metrics["ruler_total"] = 0
    metrics |= {"frozen_peak": 1, "frozen_end": 1, "carry_over": 1}
    return Table("Totals", *_grid(view, metrics), "mean of runs")

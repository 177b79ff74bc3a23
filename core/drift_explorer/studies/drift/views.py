"""The panels of the drift study."""

from collections.abc import Callable, Sequence
from functools import partial

from drift_explorer.display.panels import Column, Panel, Plot, Row, Sheet, Table, Tone, text
from drift_explorer.display.spelling import barred, entry, percent, scale_of
from drift_explorer.display.view import View, findings, line
from drift_explorer.result import WAITING, Estimate
from drift_explorer.studies.drift.findings import named, story, verdict
from drift_explorer.studies.drift.metrics import HEADLINE
from drift_explorer.studies.drift.settings import DriftSettings

DriftView = View[DriftSettings]
TERMS = {metric.name: metric for metric in HEADLINE}
TONES: dict[str, Tone] = {"environment": "orange", "learning": "blue", "ruler": "purple"}


def sheet(view: DriftView) -> Sheet:
    chosen = view.chosen
    panels: dict[str, Callable[[], Panel]] = {
        **_own_panels(view),
        "illusions": partial(_illusions, view),
        "totals": partial(_totals, view),
        "bill": partial(_bill, chosen),
        "checks": findings(view.result),
    }
    pays = chosen.noise or chosen.bridge or chosen.readings == "fresh"
    return Sheet(
        (verdict(chosen, view.now) if view.cell().n else WAITING).text,
        panels,
        wide={
            "Split": "split scores / "
            + ("truth bill / illusions" if pays else "illusions / checks"),
            "Totals": "totals / " + ("checks" if pays else "bill"),
        },
        narrow={
            "Split": "split / " + ("truth / bill" if pays else "illusions"),
            "Scores": "scores",
            "Grid": "illusions",
            "Totals": "totals",
            "Checks": "checks" + " / bill" * (not pays),
        },
        timeline=_timeline(view),
    )


def run_sheet(view: DriftView) -> Sheet:
    return Sheet(
        (story(view.now) if view.cell().n else view.result.verdict).text,
        _own_panels(view),
        wide={"Run": "split truth / scores"},
        narrow={"Run": "split / scores", "Truth": "truth"},
        timeline=_timeline(view),
    )


def _own_panels(view: DriftView) -> dict[str, Callable[[], Panel]]:
    panels: dict[str, Callable[[], Panel]] = {"split": partial(_split, view)}
    if view.times:
        panels["scores"] = partial(_scores, view)
    if view.chosen.noise:
        panels["truth"] = partial(_truth, view)
    return panels


def _timeline(view: DriftView) -> list[str]:
    return [f"round {at} of {view.chosen.rounds}" for at in view.times]


def _split(view: DriftView) -> Table:
    cell, terms = view.cell(), list(TONES)[: 2 + view.chosen.bridge]
    positions = range(len(view.times))
    every = [cell.estimate(f"{term}_total") for term in terms]
    every += [cell.estimate(term, position) for term in terms for position in positions]
    longest = scale_of(found.value for found in every)

    def row(label: object, read: Callable[[str], Estimate], chosen: bool = False) -> Row:
        bars = [barred(read(term), longest, TONES[term]) for term in terms]
        return Row([text(label), entry(read("naive"), "signed"), *bars], chosen=chosen)

    rows = [
        row(at, partial(cell.estimate, position=position), at == view.moment)
        if view.moment is None or at <= view.moment
        else Row([text(at, "faint")])
        for position, at in enumerate(view.times)
    ]
    rows.append(row("total", lambda term: view.now(f"{term}_total"), view.moment is None))
    columns = [Column("round"), Column("change"), *(Column(term, bars=True) for term in terms)]
    return Table(f"Where the change came from · {named(view.chosen)}", columns, rows)


def _scores(view: DriftView) -> Plot:
    cell = view.cell()
    arms: dict[str, Tone] = {"deployed": "blue", "reset": "green", "frozen": "orange"}
    lines = [line(cell, arm, arm, tone) for arm, tone in arms.items()]
    first = cell.estimate("first_score").value
    lines = [each._replace(x=[1, *each.x], y=[first, *each.y]) for each in lines]
    return Plot("Score of each arm", "round", lines, until=view.moment)


def _truth(view: DriftView) -> Table:
    rows = [
        Row(
            [
                text(term),
                entry(view.now(f"{term}_total"), "signed", tone=TONES[term]),
                entry(view.now(f"true_{term}_total"), "signed"),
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
    rows = [
        Row([text(label), *map(text, bill), text(sum(bill))])
        for label, round_ in rounds.items()
        for bill in [settings.bill(round_)]
    ]
    labels = ("round", "re-score", "search", "fresh", "bridge", "all")
    return Table("The bill, in evaluations", [Column(label) for label in labels], rows)


def _grid(view: DriftView, metrics: dict[str, int]) -> tuple[list[Column], list[Row]]:
    others = [name for name in view.request.varying if name not in ("direction", "delta")]
    columns = [Column("direction", words=True), Column("δ", words=True)]
    columns += [Column(view.request.declared[name].label, words=True) for name in others]
    columns += [Column(TERMS[name].label, spare) for name, spare in metrics.items()]
    rows = [
        view.row(
            each,
            [
                text(each.direction),
                text(f"{each.delta:g}"),
                *(text(getattr(each, name)) for name in others),
                *(entry(view.now(name, each), TERMS[name].style) for name in metrics),
            ],
        )
        for each in view.request.cells
    ]
    return columns, rows


def _illusions(view: DriftView) -> Table:
    columns, rows = _grid(view, {"false_rise": 0, "false_fall": 0, "carry_over": 3})
    figures = [view.cell(each).published for each in view.request.cells]
    if any(figures):
        columns.append(Column("published", spare=2, words=True))
        rows = [
            row._replace(entries=[*row.entries, text(_rates(each, view.moment), "faint")])
            for row, each in zip(rows, figures, strict=True)
        ]
    title = "Illusions" + (" so far" if view.moment else "")
    return Table(title, columns, rows, "share of runs [95% interval]")


def _rates(published: dict[str, float], moment: float | None) -> str:
    """The article gives the rates after the last round only."""
    names: Sequence[str] = ("false_rise", "false_fall") if published and moment is None else ()
    return " / ".join(percent(published[name]) for name in names).ljust(len("50% / 20%"))


def _totals(view: DriftView) -> Table:
    metrics = {"naive_total": 0, "environment_total": 0, "learning_total": 0}
    if any(each.bridge for each in view.request.cells):
        metrics["ruler_total"] = 0
    metrics |= {"frozen_peak": 1, "frozen_end": 1, "carry_over": 1}
    return Table("Totals", *_grid(view, metrics), "mean of runs")

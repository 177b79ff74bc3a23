"""The panels of the inspection study."""

import itertools
from collections.abc import Callable
from functools import partial

from drift_explorer.display.panels import (
    Column,
    Entry,
    Line,
    Panel,
    Plot,
    Row,
    Sheet,
    Table,
    text,
)
from drift_explorer.display.spelling import entry, number, percent
from drift_explorer.display.view import View, checks_panel, line
from drift_explorer.result import WAITING
from drift_explorer.studies.inspection import story, world
from drift_explorer.studies.inspection.changing import with_rates
from drift_explorer.studies.inspection.findings import (
    keeps_measuring,
    rates_label,
    run_verdict,
    true_share,
    verdict,
)
from drift_explorer.studies.inspection.metrics import HEADLINE
from drift_explorer.studies.inspection.rules import DESCRIPTIONS
from drift_explorer.studies.inspection.settings import InspectionSettings

InspectionView = View[InspectionSettings]
TERMS = {metric.name: metric for metric in HEADLINE}
RATES = "mostly_worse", "locked", "within_10"


def sheet(view: InspectionView) -> Sheet:
    knowing = with_rates(view)
    return _sheet(knowing) if knowing else _waiting(view)


def run_sheet(view: InspectionView) -> Sheet:
    knowing = with_rates(view)
    return _run_sheet(knowing) if knowing else _waiting(view)


def _waiting(view: InspectionView) -> Sheet:
    """Until a function has given its rates, not even the number of districts is known."""
    page = {"Lock-in": "checks"}
    return Sheet(WAITING.text, {"checks": checks_panel(view.result)}, page, page)


def _sheet(view: InspectionView) -> Sheet:
    cell = view.cell()
    panels: dict[str, Callable[[], Panel]] = {}
    # A large sweep keeps no single runs, and nor did earlier versions.
    if cell.kept_runs or not cell.n:
        panels["runs"] = partial(story.runs, view)
    panels["lock"] = partial(_lock_in, view)
    if view.times:
        panels |= {"share": partial(_share, view), "histogram": partial(_histogram, view)}
    panels["goals"] = partial(_goals, view)
    if view.chosen.districts > 2:
        panels["districts"] = partial(_districts, view)
    if any(view.cell(settings).published for settings in view.request.cells):
        panels["published"] = partial(_published, view)
    pages = {
        "Lock-in": "runs / lock" if "runs" in panels else "histogram / lock",
        "Goals": "goals / checks",
        "Average": "share histogram",
        "Districts": "districts",
        "Published": "published",
    }
    sentence = verdict(view.chosen, view.now, view.moment).text if cell.n else WAITING.text
    if cell.n and view.moment:
        sentence = f"On day {view.moment:,}: {sentence[0].lower()}{sentence[1:]}"
    panels["checks"] = checks_panel(view.result)
    return Sheet(
        sentence,
        panels,
        pages,
        pages,
        _timeline(view),
        _premise(view.chosen),
        rates={TERMS[name].label: view.now(name) for name in RATES},
        pictures=("runs",),
    )


def _premise(settings: InspectionSettings) -> str:
    districts = "district A or B" if settings.districts == 2 else "some of the districts"
    return f"Each day inspectors visit {districts}, guided by what they found before."


def _run_sheet(view: InspectionView) -> Sheet:
    cell, chosen = view.cell(), view.chosen
    others = "B" if chosen.districts == 2 else "the others"
    share = [line(cell, "share", "A's share", "blue"), *_guides(view)]
    found = [line(cell, "found_a", "A", "blue"), line(cell, "found_b", others, "orange")]
    title = f"A's share of the visits · {chosen.rule}, {rates_label(chosen.rates)}"
    page = {"Run": "share / found"}
    return Sheet(
        run_verdict(chosen, view.now, view.moment) if cell.n else view.result.verdict.text,
        {
            "share": lambda: Plot(title, "day", share, y_range=(0, 1), until=view.moment),
            "found": lambda: Plot("Violations found", "day", found, until=view.moment),
        },
        page,
        page,
        _timeline(view),
        _premise(chosen),
    )


def _timeline(view: InspectionView) -> list[str]:
    return [f"day {at:,} of {view.chosen.days:,}" for at in view.times]


def _guides(view: InspectionView) -> list[Line]:
    days = view.times
    truth = [true_share(view.chosen, day) for day in days]
    guides = [Line("true share", days, truth, "green", guide=True)]
    if (limit := world.limit(view.chosen)) is not None:
        guides.append(Line(f"limit {limit:.3f}", days, [limit] * len(days), "purple", guide=True))
    return guides


def _share(view: InspectionView) -> Plot:
    mean, low, high = (
        line(view.cell(), f"share_{name}", "mean", "blue") for name in ("mean", "q10", "q90")
    )
    return Plot(
        f"A's share of the visits · {view.chosen.rule}",
        "day",
        [mean._replace(low=low.y, high=high.y), *_guides(view)],
        y_range=(0, 1),
        until=view.moment,
        note="shaded: 10–90% of runs",
    )


def _histogram(view: InspectionView) -> Plot:
    return Plot(
        f"Where the runs stand on day {view.moment or view.chosen.days:,}",
        "A's share",
        histogram=story.histogram(view),
        style="percent",
        mark=true_share(view.chosen, view.moment),
        note="┊ true share",
    )


def _by_world(
    view: InspectionView,
    entries: Callable[[InspectionSettings], list[Entry]],
    day: float | None,
    label: Callable[[InspectionSettings], str] = lambda settings: settings.rule,
) -> list[Row]:
    """A heading for each world, and a row for each rule. Worlds with a worse district lead."""

    def heading(settings: InspectionSettings) -> str:
        rates = world.rates_on(settings, day or settings.days)[:, 0]
        worst = "AB"[rates.argmax()] if len(rates) == 2 else f"district {rates.argmax() + 1}"
        which = "all alike" if rates.min() == rates.max() else f"{worst} has the most violations"
        others = view.request.name(settings, leave_out=("rule", "rates"))
        title = f"{rates_label(rates.tolist())}: {which}"
        if isinstance(settings.rates, str):
            title = f"{rates_label(settings.rates)}, on day {day or settings.days:,}: {which}"
        return f"{title} · {others}" if others else title

    rows = []
    cells = sorted(view.request.cells, key=lambda settings: settings.are_alike)
    for title, group in itertools.groupby(cells, heading):
        rows.append(Row((), heading=title))
        rows += [
            view.row(settings, [text(label(settings)), *entries(settings)]) for settings in group
        ]
    return rows


def _columns(spare: dict[str, int]) -> list[Column]:
    """The rule, and each metric with how readily its column is left out."""
    metrics = [Column(TERMS[name].label, readily) for name, readily in spare.items()]
    return [Column("rule", words=True), *metrics]


def _rule_label(settings: InspectionSettings) -> str:
    """The rule's name, with why it does no harm if it is locked."""
    return f"{settings.rule} (measures all)" if keeps_measuring(settings) else settings.rule


def _lock_in(view: InspectionView) -> Table:
    spare = {"mostly_worse": 0, "locked": 0, "within_10": 2, "share_mean": 3}
    if all(settings.are_alike for settings in view.request.cells):
        del spare["mostly_worse"]

    def entries(settings: InspectionSettings) -> list[Entry]:
        return [entry(view.now(name, settings), TERMS[name].style) for name in spare]

    columns = _columns(spare)
    rule = view.chosen.rule
    about = DESCRIPTIONS.get(rule, "A rule of your own.")
    return Table(
        "Lock-in, as a share of runs · locked: one district gets nearly all visits",
        columns,
        _by_world(view, entries, view.moment, _rule_label),
        f"{rule}: {about[0].lower()}{about[1:-1]}",
        room=13,
    )


def _published(view: InspectionView) -> Table:
    rows = []
    for settings in view.request.cells:
        cell = view.cell(settings)
        for name, figure in cell.published.items():
            term = TERMS[name]
            theirs = percent(figure) if term.style == "percent" else f"{figure:g}"
            ours = entry(cell.estimate(name), term.style)
            labels = settings.rule, rates_label(settings.rates), term.label
            rows.append(Row([*map(text, labels), ours, text(theirs, "faint")]))
    columns = [Column(label, words=True) for label in ("rule", "world", "figure")]
    columns += [Column("ours"), Column("published")]
    return Table("Ours beside the article's", columns, rows, "at the end [95% interval]")


def _goals(view: InspectionView) -> Table:
    spare = {"found_total": 0, "missed": 2, "rate_error": 0, "within_10": 2}
    if any(settings.rates_change for settings in view.request.cells):
        spare |= {"recovered": 1, "days_misled": 0}

    def entries(settings: InspectionSettings) -> list[Entry]:
        return [entry(view.cell(settings).estimate(name), TERMS[name].style) for name in spare]

    columns = _columns(spare)
    rows = _by_world(view, entries, None)
    return Table("Violations found, and a true picture", columns, rows, "at the end")


def _districts(view: InspectionView) -> Table:
    rates = world.rates_on(view.chosen, view.chosen.days)
    truths = world.true_shares(rates)[:, 0].tolist()
    rows = []
    for index, (rate, truth) in enumerate(zip(rates[:, 0], truths, strict=True), 1):
        share = view.cell().estimate(f"share_{index}")
        rows.append(Row([text(index), text(f"{rate:g}"), text(number(truth)), entry(share)]))
    columns = [Column(label) for label in ("district", "rate", "true share", "mean share")]
    return Table(f"Each district at the end · {view.chosen.rule}", columns, rows, "A is district 1")

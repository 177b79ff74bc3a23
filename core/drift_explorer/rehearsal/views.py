"""The panels of a rehearsal."""

from collections.abc import Callable
from functools import partial

from drift_explorer.display.panels import (
    LINE_TONES,
    Bar,
    BarChart,
    Column,
    Entry,
    Line,
    Panel,
    Plot,
    Row,
    Sheet,
    Table,
    Tone,
    text,
)
from drift_explorer.display.spelling import BLANK, entry, number, percent, plural, scale_of
from drift_explorer.display.view import View, checks_panel, line
from drift_explorer.questions.views import account_panel, rate_scale
from drift_explorer.rehearsal.findings import gain_range, verdict, verdict_given_doubts
from drift_explorer.rehearsal.settings import DESCRIPTIONS, RehearsalSettings
from drift_explorer.result import WAITING, Estimate
from drift_explorer.terms import Style

RehearsalView = View[RehearsalSettings]


def sheet(view: RehearsalView) -> Sheet:
    panels: dict[str, Callable[[], Panel]] = {"gains": partial(_gains_chart, view)}
    if view.times or not view.cell().n:  # a large sweep keeps no series
        panels["course"] = partial(_course_plot, view)
    panels |= {"rules": partial(_rules_table, view), "checks": checks_panel(view.result, "Notes")}
    if account := view.result.input:
        panels |= {"rates": partial(_rates_plot, view), "units": partial(_units_table, view)}
        panels["input"] = partial(account_panel, account)
    shared = {"Units": "rates / units", "Notes": "checks / input"}
    sentence = WAITING.text
    if view.cell().n:
        sentence = verdict_given_doubts(
            verdict(view.chosen, view.now, view.moment), view.result.warnings
        ).text
    return Sheet(
        sentence,
        panels,
        wide={"Gain": "course / gains / rules", **shared},
        narrow={"Gain": "course / rules", "Ranges": "gains", **shared},
        timeline=[f"period {at:,} of {view.chosen.days:,}" for at in view.times],
        premise=_premise(view),
        rates={"gain": view.now("gain_over_current"), "ahead": view.now("ahead")},
        pictures=("course",),
    )


def _premise(view: RehearsalView) -> str:
    account = view.result.input
    if not account:
        return "Each run draws true rates from what your log leaves possible."
    visits = plural(view.chosen.next_visits or account["usual_visits"], "visit")
    units = plural(account["open_units"], "unit")
    return f"Each run draws rates that your log allows, for {units} and {visits} a period."


def _cells_by_rule(view: RehearsalView) -> list[RehearsalSettings]:
    """A cell for each rule, with the other settings as they are chosen."""
    rules = view.request.values["rule"]
    return [view.request.cell({**view.choice, "rule": rule}) for rule in rules]


def _signed_percent(gain: float | None) -> str:
    if gain is None:
        return BLANK
    spelled = f"{100 * gain:+z,.1f}" if abs(gain) < 0.1 else f"{100 * gain:+,.0f}"
    return spelled.replace("-", "−")


def _gain_entry(gain: Estimate) -> Entry:
    if gain.value is None:
        return text(BLANK)
    bare = f"{_signed_percent(gain.value)}%"
    whole = f"{bare} [{_signed_percent(gain.low)}, {_signed_percent(gain.high)}]"
    return Entry((whole, whole, bare), _tone(gain, "plain"))


def _tone(gain: Estimate, in_doubt: Tone) -> Tone:
    if (gain.low or 0) > 0:
        return "green"
    return "red" if (gain.high or 0) < 0 else in_doubt


def _gains_chart(view: RehearsalView) -> BarChart:
    bars = []
    for cell in _cells_by_rule(view):
        if cell.rule != "current":
            gain = gain_range(partial(view.now, settings=cell))
            bars.append(Bar(cell.rule, _gain_entry(gain), size=gain, tone=_tone(gain, "blue")))
    ends = [end or 0 for bar in bars for end in (bar.size.low, bar.size.high)]
    return BarChart(
        "Finds, against today's allocation",
        bars,
        "percent",
        ("fewer", "more"),
        (min(-0.01, *ends), max(0.01, *ends)),
        "brackets: 95% of runs",
    )


def _course_plot(view: RehearsalView) -> Plot:
    """Each rule's gain so far, with the range of the chosen one's."""
    rivals = [cell for cell in _cells_by_rule(view) if cell.rule != "current"]
    lines = []
    for place, cell in enumerate(rivals):
        tone = LINE_TONES[place % len(LINE_TONES)]
        mean, low, high = (
            line(view.cell(cell), name, cell.rule, tone)
            for name in ("gain_over_current", "gain_q025", "gain_q975")
        )
        lines.append(mean._replace(low=low.y, high=high.y) if cell == view.chosen else mean)
    lines.append(Line("current", view.times, [0] * len(view.times), "faint", guide=True))
    note = "" if view.chosen.rule == "current" else f"shaded: 95% of runs under {view.chosen.rule}"
    return Plot("The gain so far", "period", lines, style="percent", until=view.moment, note=note)


def _rules_table(view: RehearsalView) -> Table:
    cells = _cells_by_rule(view)
    scale = scale_of(view.cell(cell).estimate("rate_error").value for cell in cells)
    rows = []
    for cell in cells:
        estimate_of, is_today = view.cell(cell).estimate, cell.rule == "current"
        found = estimate_of("found_total").value
        entries = [
            text(cell.rule),
            text(BLANK, "faint") if is_today else _gain_entry(gain_range(estimate_of)),
            text(BLANK if is_today else percent(estimate_of("ahead").value)),
            text(number(found, "plain", max(1, found or 1))),
            text(number(estimate_of("rate_error").value, "plain", scale)),
            text(percent(estimate_of("unvisited").value)),
            text(percent(estimate_of("mostly_worse").value)),
        ]
        rows.append(view.row(cell, entries))
    columns = [
        Column("rule", words=True),
        Column("gain"),
        Column("ahead", 2),
        Column("found", 2),
        Column("rate error", 1),
        Column("unvisited"),
        Column("wrong lead", 3),
    ]
    about = DESCRIPTIONS.get(view.chosen.rule, "A rule of your own.")
    note = f"{view.chosen.rule}: {about[0].lower()}{about[1:-1]}"
    title = f"After {plural(view.chosen.days, 'period')} · gain [95% of runs]"
    return Table(title, columns, rows, note)


def _unit_labels(view: RehearsalView) -> list[str]:
    labels: list[str] = (view.result.input or {})["shown_units"]
    return labels


def _rate_style(view: RehearsalView) -> Style:
    return "plain" if (view.result.input or {})["counts"] else "percent"


def _rates_plot(view: RehearsalView) -> Plot:
    labels = _unit_labels(view)
    rates = [view.result.summary[f"rate_of_{label}"] for label in labels]
    places, now = range(len(labels)), view.result.summary["yield_now"].value
    lows, highs = [rate.low for rate in rates], [rate.high for rate in rates]
    lines = [
        Line("rate", places, [rate.value for rate in rates], "blue", lows, highs),
        Line("today's visits", places, [now] * len(labels), "orange", guide=True),
    ]
    return Plot(
        "The rates that the log leaves possible",
        "unit",
        lines,
        style=_rate_style(view),
        x_names=labels,
        note="lines: 95% interval",
        joined=False,
    )


def _units_table(view: RehearsalView) -> Table:
    cells, labels, style = _cells_by_rule(view), _unit_labels(view), _rate_style(view)
    scale = rate_scale(view.result.summary["yield_now"], style)
    rows = []
    for label in labels:
        shares = (view.cell(cell).estimate(f"share_of_{label}").value for cell in cells)
        rate = entry(view.result.summary[f"rate_of_{label}"], style, scale)
        rows.append(Row([text(label), rate, *(text(number(share, "percent")) for share in shares)]))
    columns = [Column("unit", words=True), Column("rate")]
    columns += [Column(cell.rule, 0 if cell == view.chosen else 1) for cell in cells]
    units = (view.result.input or {})["open_units"]
    note = f"the {len(labels)} most visited of {units:,}" if units > len(labels) else ""
    return Table("Each unit's share of the visits ahead", columns, rows, note)

"""The panels of `recovery`."""

from collections.abc import Callable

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
from drift_explorer.display.spelling import entry, scale_of
from drift_explorer.display.view import View
from drift_explorer.questions import views
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.result import Cell, Result
from drift_explorer.stats.evidence import below
from drift_explorer.terms import Term

TERMS = (
    Term(
        "recovery",
        "recovery",
        "The policy's gain over the oracle's. 100% is the oracle; below 0% is harm.",
        "percent",
    ),
    Term("gain", "gain", "What the policy saves against the baseline, in the mean row.", "signed"),
    Term("oracle_gain", "oracle's gain", "What the oracle saves against the baseline.", "signed"),
    Term("worst_5", "worst 5%", "The mean of the policy's worst twentieth of the rows."),
    Term("baseline_worst_5", "baseline's", "The same for the baseline."),
    Term("agreement", "agrees", "How often the chosen action is a best one.", "percent"),
    Term("regret", "regret", "The cost of the chosen action minus that of the best one."),
    Term(
        "gain_over_mix",
        "over a mix",
        "The gain over choosing the actions at random, in the policy's own shares.",
        "signed",
    ),
    Term(
        "hidden_rate",
        "can hide",
        "An event that hits this share of the groups may well be missing from the log: 3 / n.",
        "percent",
    ),
    Term("break_even", "break-even", "The cost at which such an event would erase the gain."),
)
SPARE = {"oracle_gain": 3, "hidden_rate": 2, "regret": 2, "agreement": 1, "break_even": 1}
MOST_BARS = 8


def sheet(view: View[RecoverySettings]) -> Sheet:
    panels: dict[str, Callable[[Result], Panel]] = {
        "bars": _recovery_chart,
        "recovery": _recovery_table,
        "plot": _recovery_plot,
        "costs": _costs_table,
    }
    return views.sheet(
        view.result,
        panels,
        wide={"Recovery": "bars / recovery / checks", "Costs": "plot / costs"},
        narrow={"Recovery": "bars / recovery / checks", "Costs": "plot / costs"},
    )


def _with_key_columns(
    result: Result, columns: list[Column], rows: list[list[Entry]]
) -> tuple[list[Column], list[Row]]:
    named = [Column(name, words=True) for name in result.cells[0].key]
    keys = ([text(value) for value in cell.key.values()] for cell in result.cells)
    return named + columns, [Row(key + row) for key, row in zip(keys, rows, strict=True)]


def _recovery_entry(cell: Cell) -> Entry:
    recovery = cell.estimate("recovery")
    if recovery.value is None:
        return text("undetermined", "faint")
    return entry(recovery, "percent", tone="red" if recovery.value < 0 else "plain")


def _recovery_chart(result: Result) -> BarChart:
    cells = result.cells[:MOST_BARS]
    bars = []
    for cell in cells:
        recovery = cell.estimate("recovery")
        label = ", ".join(map(str, cell.key.values()))
        tone: Tone = "red" if below(recovery) else "blue"
        if "online" in cell.key.values():  # as in the controller study
            tone = "orange"
        bars.append(Bar(label, _recovery_entry(cell), 0, recovery, tone))
    note = "100% is the oracle"
    if len(cells) < len(result.cells):
        note = f"the first {len(cells)} of {len(result.cells):,} · {note}"
    title = "Its share of the best possible gain"
    return BarChart(title, bars, "percent", ("harm", "gain"), (0, 1), note, below_is_harm=True)


def _recovery_table(result: Result) -> Table:
    def entries(cell: Cell) -> list[Entry]:
        return [
            _recovery_entry(cell),
            entry(cell.estimate("groups"), "count"),
            text(cell.notes.get("most_influential", "")),
            entry(cell.estimate("recovery_without"), "percent"),
        ]

    columns = [
        Column("recovery"),
        Column("groups", 3),
        Column("most sway", 2, words=True),
        Column("without it", 2),
    ]
    fixed = result.cells[0].notes.get("fixed_action")
    note = "100% is the oracle; below 0% is harm"
    if fixed and result.settings["baseline"]:
        note = f"against always {fixed}"
    elif fixed:
        note = f"the best fixed action is {fixed}"
    return Table(
        "The oracle's gain recovered",
        *_with_key_columns(result, columns, list(map(entries, result.cells))),
        note,
    )


def _costs_table(result: Result) -> Table:
    terms = [term for term in TERMS[1:] if term.name in result.cells[0].metrics]
    gains = scale_of(cell.estimate("gain").value for cell in result.cells)
    scales = {"agreement": 0.1, "hidden_rate": 0.1, "gain_over_mix": gains}
    for term in terms:
        own = scale_of(cell.estimate(term.name).value for cell in result.cells)
        scales.setdefault(term.name, own)
    rows = [
        [entry(cell.estimate(term.name), term.style, scales[term.name]) for term in terms]
        for cell in result.cells
    ]
    columns = [Column(term.label, SPARE.get(term.name, 0)) for term in terms]
    return Table("Gains and tails", *_with_key_columns(result, columns, rows))


def _recovery_plot(result: Result) -> Plot:
    """Across the values of --by, a line for each policy; without it, across the policies."""
    across = "by" if "by" in result.cells[0].key else "policy"
    names = list(dict.fromkeys(str(cell.key[across]) for cell in result.cells))
    lines = []
    for index, start in enumerate(range(0, len(result.cells), len(names))):
        cells = result.cells[start : start + len(names)]
        recoveries = [cell.estimate("recovery") for cell in cells]
        label = cells[0].key["policy"] if across == "by" else "recovery"
        low, high = (
            [recovery.low for recovery in recoveries],
            [recovery.high for recovery in recoveries],
        )
        tone = LINE_TONES[index % len(LINE_TONES)]
        lines.append(
            Line(
                label,
                range(len(names)),
                [recovery.value for recovery in recoveries],
                tone,
                low,
                high,
            )
        )
    lines.append(Line("baseline", (-0.25, len(names) - 0.75), (0, 0), "faint", guide=True))
    joined = len(lines) > 2 or (across == "by" and len(names) > 2)
    return Plot(
        "Recovery",
        across,
        lines,
        style="percent",
        x_names=names,
        note=f"{'shaded' if joined else 'lines'}: 95% interval",
        joined=joined,
    )

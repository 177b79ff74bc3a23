"""What every instrument shows of the log itself."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from drift_explorer.display.panels import Column, Note, Notes, Panel, Row, Sheet, Table, text
from drift_explorer.display.spelling import BLANK, few, plural, scale_of
from drift_explorer.display.view import checks_panel
from drift_explorer.result import Estimate, Result
from drift_explorer.terms import Style


def sheet(
    result: Result,
    builders: Mapping[str, Callable[[Result], Panel]],
    wide: Mapping[str, str],
    narrow: Mapping[str, str],
) -> Sheet:
    """An instrument's own panels, with the checks and an account of what was read."""
    if not result.input:
        return Sheet(result.verdict.text, {}, {}, {})
    panels = {name: partial(build, result) for name, build in builders.items() if result.cells}
    shared: dict[str, Callable[[], Panel]] = {
        "checks": checks_panel(result),
        "input": partial(account_panel, result.input),
    }
    page = {"File": "columns / input"}
    return Sheet(result.verdict.text, {**panels, **shared}, {**wide, **page}, {**narrow, **page})


def rate_scale(overall: Estimate, style: Style) -> float:
    """The scale at which to spell units' rates, given the rate of them all."""
    scale = scale_of([overall.value])
    return min(0.1, 10 * scale) if style == "percent" else scale


def account_panel(account: Mapping[str, Any]) -> Notes:
    """The panel that says what was read of a log, and what was left out."""
    file = "standard input" if account["file"] == "-" else account["file"]
    used = f"{plural(account['rows_used'], 'row')} of {file} ({account['read_as']})."
    notes = [Note(f"Used {used}", "✓", "green")]
    if account["columns"]:
        columns = "; ".join(
            _read_as(names, role) for role, names in account["columns"].items() if names
        )
        notes.append(Note(f"Columns: {columns}.", "·"))
    notes += [Note(_left_out_sentence(group), "–", "orange") for group in account["rows_left_out"]]
    return Notes("What was read", notes)


def _read_as(names: list[str], role: str) -> str:
    return role if names == [role] else f"{few(names)} as {role}"


def _left_out_sentence(group: Mapping[str, Any]) -> str:
    rows = plural(group["rows"], "row")
    if group["first"]:
        numbers = ", ".join(map(str, group["first"]))
        if group["rows"] > len(group["first"]):
            numbers += ", …"
        rows += f" ({numbers})"
    return f"Left out {rows}: {group['reason']}."


def columns_of(preview: Mapping[str, Any], roles: Mapping[str, str]) -> Table:
    """A preview, with a row for each of the file's columns. `roles` says what each is read as."""
    rows = []
    for index, name in enumerate(preview["columns"]):
        values = " · ".join(row[index] or BLANK for row in preview["rows"] if index < len(row))
        rows.append(Row([text(name), text(roles.get(name, ""), "blue"), text(values, "faint")]))
    columns = [Column(label, words=True) for label in ("column", "read as", "first values")]
    return Table(f"{plural(len(rows), 'column')} · {preview['read_as']}", columns, rows)

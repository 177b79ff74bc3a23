"""What every instrument shows of the log itself."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from drift_explorer.display.panels import Column, Note, Notes, Panel, Row, Sheet, Table, text
from drift_explorer.display.spelling import BLANK, few, plural
from drift_explorer.display.view import checks_panel
from drift_explorer.result import Result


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
        "input": partial(account, result.input),
    }
    page = {"File": "columns / input"}
    return Sheet(result.verdict.text, {**panels, **shared}, {**wide, **page}, {**narrow, **page})


def account(read: Mapping[str, Any]) -> Notes:
    file = "standard input" if read["file"] == "-" else read["file"]
    used = f"{plural(read['rows_used'], 'row')} of {file} ({read['read_as']})."
    notes = [Note(f"Used {used}", "✓", "green")]
    if read["columns"]:
        columns = "; ".join(
            _read_as(names, role) for role, names in read["columns"].items() if names
        )
        notes.append(Note(f"Columns: {columns}.", "·"))
    notes += [Note(_left_out(each), "–", "orange") for each in read["rows_left_out"]]
    return Notes("What was read", notes)


def _read_as(names: list[str], role: str) -> str:
    return role if names == [role] else f"{few(names)} as {role}"


def _left_out(group: Mapping[str, Any]) -> str:
    rows = plural(group["rows"], "row")
    if group["first"]:
        numbers = ", ".join(map(str, group["first"]))
        if group["rows"] > len(group["first"]):
            numbers += ", …"
        rows += f" ({numbers})"
    return f"Left out {rows}: {group['reason']}."


def columns_of(seen: Mapping[str, Any], roles: Mapping[str, str]) -> Table:
    """A preview, with a row for each of the file's columns. `roles` says what each is read as."""
    rows = []
    for index, name in enumerate(seen["columns"]):
        values = " · ".join(row[index] or BLANK for row in seen["rows"] if index < len(row))
        rows.append(Row([text(name), text(roles.get(name, ""), "blue"), text(values, "faint")]))
    columns = [Column(label, words=True) for label in ("column", "read as", "first values")]
    return Table(f"{plural(len(rows), 'column')} · {seen['read_as']}", columns, rows)

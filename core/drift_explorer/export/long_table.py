"""A Result as one long table: a row for each number."""

import csv
import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from drift_explorer.display.spelling import printable
from drift_explorer.result import Cell, Contrast, Estimate, Key, Result

if TYPE_CHECKING:
    import pandas

_MEASURES = ("metric", "axis", "at", "value", "low", "high", "n", "versus")


def text(result: Result) -> str:
    written = io.StringIO()
    writer = csv.DictWriter(written, _columns(result), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in row.items()} for row in _rows(result))
    return written.getvalue()


def frame(result: Result) -> "pandas.DataFrame":
    try:
        import pandas
    except ImportError:
        raise ImportError("to_frame needs pandas. Install it with: pip install pandas") from None
    return pandas.DataFrame(_rows(result), columns=_columns(result))


def _columns(result: Result) -> list[str]:
    keys = dict.fromkeys(name for cell in result.cells for name in _flat(cell.key))
    keys |= dict.fromkeys(name for contrast in result.contrasts for name in contrast.a)
    return ["kind", *keys, *_MEASURES]


def _rows(result: Result) -> Iterator[dict[str, Any]]:
    for cell in result.cells:
        yield from _cell_rows(cell, (result.input or {}).get("periods"))
    for name, found in result.summary.items():
        yield {"kind": "summary", "metric": name, **_numbers(found)}
    yield from _item_rows(result)
    for contrast in result.contrasts:
        other = {name: value for name, value in contrast.b.items() if contrast.a.get(name) != value}
        versus = " ".join(f"{name}={value}" for name, value in _flat(other).items())
        row = {"kind": "contrast", "metric": contrast.metric, "versus": versus}
        yield _flat(contrast.a) | row | _numbers(contrast)


def _item_rows(result: Result) -> Iterator[dict[str, Any]]:
    """The items that broke or were fixed, with the change in their score."""
    read = result.input or {}
    items = read.get("items") or {}
    for at, name in enumerate(items.get("item", ())):
        row = {"kind": "broke" if items["broke"][at] else "fixed", "plan": read["winner"]}
        if parts := items.get("member") or items.get("slice"):
            row["slice"] = parts[at]
        change = items["new"][at] - items["old"][at]
        row |= {"metric": "gain", "axis": "item", "at": name, "value": change}
        yield row | {"versus": f"plan={read['baseline']}"}


def _cell_rows(cell: Cell, periods: list[str] | None) -> Iterator[dict[str, Any]]:
    own = _flat(cell.key) | {"n": cell.n}
    for name, found in cell.metrics.items():
        yield own | {"kind": "metric", "metric": name} | _numbers(found)
    for name, figure in cell.published.items():
        yield _flat(cell.key) | {"kind": "published", "metric": name, "value": figure}
    if series := cell.series:
        for name in series.metrics:
            for position, at in enumerate(periods or series.at):
                row = {"kind": "series", "metric": name, "axis": series.axis, "at": at}
                yield own | row | _numbers(cell.estimate(name, position))
    for name, values in cell.samples.items():
        for run, value in enumerate(values):
            yield own | {"kind": "sample", "metric": name, "axis": "run", "at": run, "value": value}


def _numbers(found: Estimate | Contrast) -> dict[str, Any]:
    return {"value": found.value, "low": found.low, "high": found.high}


def _flat(key: Key) -> dict[str, Any]:
    """A key that has the name of a column of every table, as `metric` does, gets another."""
    return {
        f"of_{name}" if name in _MEASURES else name: ",".join(map(str, value))
        if isinstance(value, list)
        else value
        for name, value in key.items()
    }


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    is_formula = re.match(r"\s*[=+\-@]", value) and not re.fullmatch(r"[+-][\d.]+", value)
    return f"'{printable(value)}" if is_formula else printable(value)

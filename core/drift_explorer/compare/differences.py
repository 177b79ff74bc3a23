"""The differences between two Results, with their intervals."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import msgspec
import numpy as np

from drift_explorer import catalog
from drift_explorer.display.spelling import few, phrase, points
from drift_explorer.engine.gather import Gather
from drift_explorer.engine.streams import random_stream
from drift_explorer.errors import InputError
from drift_explorer.result import Cell, Estimate, Key, Result, Series, Verdict
from drift_explorer.settings.declaring import Settings
from drift_explorer.settings.request import Request
from drift_explorer.stats.intervals import difference, finite
from drift_explorer.stats.recovery import resampled_bounds, resampled_ratios
from drift_explorer.stats.summaries import Disagreements, Moments
from drift_explorer.terms import Style, Term

MOST_PINNED_RUNS = 50_000
SLIGHT_RATE = 0.02
LETTERS = "A", "B"  # what two saved results are called


@dataclass(frozen=True)
class CompareSettings(Settings):
    subject = "compare"


def compare_results(a: Result, b: Result, command: str) -> Result:
    """The Result that sets each figure of one Result beside the same figure of another."""
    if a.study != b.study:
        raise InputError(f"One result is of {a.study} and one of {b.study}. Give two of a kind.")
    subject = catalog.subject(a.study, a.settings)
    changed = [name for name in a.settings if a.settings[name] != b.settings.get(name)]
    cells = [
        _difference_cell(key, term, first, second)
        for key, first, second in _matching_cells(a, b, changed)
        for term in subject.terms
        if first.estimate(term.name).value is not None
        and second.estimate(term.name).value is not None
        and (not first.n or subject.compares(first, term.name))
    ]
    if not cells:
        raise InputError("These results have no figure in common. Give two with the same cells.")
    sides = {
        side: {
            "command": result.command,
            "settings": few(
                f"{name} {_spell_value(result.settings.get(name))}" for name in changed
            ),
        }
        for side, result in (("a", a), ("b", b))
    }
    return Result(
        study="compare",
        command=command,
        settings={},
        complete=a.complete and b.complete,
        verdict=verdict(cells),
        cells=cells,
        input={"study": a.study, **sides},
    )


def comparison_work(a: Request[Any], b: Request[Any]) -> Gather:
    """The work of comparing two requests. Studies run again with their samples, to be paired."""

    def with_samples(request: Request[Any]) -> Request[Any]:
        if "samples" not in request.declared:
            return request
        return request.for_one_cell(
            {}, samples=True, runs=min(request.cells[0].runs, MOST_PINNED_RUNS)
        )

    def combine(first: Result, second: Result) -> Result:
        saves = f"{first.command} --output a.json && {second.command} --output b.json"
        opens = ["drift-explorer", "open", "a.json", "b.json"]
        key_a, key_b = a.key(a.cells[0]), b.key(b.cells[0])
        # A rehearsal runs its usual rules beside the chosen one: each would be matched with itself.
        if key_a != key_b and "rule" in key_a and len(first.cells) > 1:
            first, second = of_rule(first, key_a["rule"]), of_rule(second, key_b["rule"])
            opens += ["--rules", key_a["rule"], key_b["rule"]]
        return compare_results(first, second, f"{saves} && {shlex.join(opens)}")

    jobs = [
        partial(catalog.compute_result, a.settings_class.subject, with_samples(request).settings())
        for request in (a, b)
    ]
    return Gather(Request(CompareSettings, {}), jobs, combine)


def of_rule(result: Result, rule: str) -> Result:
    """Give the result with only the cells of one rule."""
    own = [cell for cell in result.cells if cell.key.get("rule") == rule]
    if not own:
        rules = dict.fromkeys(cell.key["rule"] for cell in result.cells if "rule" in cell.key)
        remedy = f"Name one of {few(rules)}." if rules else "Leave out --rules."
        raise InputError(f"This result has no rule {rule!r}. {remedy}")
    return msgspec.structs.replace(result, cells=own)


def _matching_cells(a: Result, b: Result, changed: list[str]) -> Iterator[tuple[Key, Cell, Cell]]:
    """The pairs of cells that have one key, leaving aside a setting changed as a whole."""
    if a.summary and b.summary:
        yield {}, Cell({}, 0, a.summary), Cell({}, 0, b.summary)

    def is_fixed(result: Result, name: str) -> bool:
        return len({json.dumps(cell.key.get(name)) for cell in result.cells}) == 1

    names = {name for cell in (*a.cells, *b.cells) for name in cell.key}
    aside = {name for name in names if is_fixed(a, name) and is_fixed(b, name)}
    if a.study in catalog.INSTRUMENTS:  # there a key names the user's data, not a setting
        aside &= set(changed)

    def shared_key(cell: Cell) -> Key:
        key = {name: value for name, value in cell.key.items() if name not in aside}
        if "horizon" in changed and key.get("horizon", 1) > 1:
            key["horizon"] = "whole"
        return key

    others = {json.dumps(shared_key(cell), sort_keys=True): cell for cell in b.cells}
    for cell in a.cells:
        if other := others.get(json.dumps(shared_key(cell), sort_keys=True)):
            yield shared_key(cell), cell, other


def _difference_cell(key: Key, term: Term, a: Cell, b: Cell) -> Cell:
    first, second = a.metrics[term.name], b.metrics[term.name]
    paired = _paired_difference(term, a, b)
    series = None
    if a.series and b.series and a.series.at == b.series.at:
        lines = {"a": a.series.metrics.get(term.name), "b": b.series.metrics.get(term.name)}
        present = {side: line for side, line in lines.items() if line}
        if present:
            series = Series(a.series.axis, a.series.at, present)
    return Cell(
        key | {"measure": term.name},
        min(a.n, b.n),
        {"a": first, "b": second, "difference": paired or difference(second, first)},
        series,
        notes={
            "label": term.label,
            "style": term.style,
            "method": "paired" if paired else "unpaired",
        },
    )


def _paired_difference(term: Term, a: Cell, b: Cell) -> Estimate | None:
    """B minus A, run by run. None unless both kept as many samples."""
    names = ["gain", "oracle_gain"] if term.name == "recovery" else [term.name]
    columns = [cell.samples.get(name, []) for name in names for cell in (a, b)]
    if len({len(column) for column in columns}) > 1 or len(columns[0]) < 2:
        return None
    values = np.array(columns, float)  # A and B, for each name in turn
    if term.name == "recovery":
        resampled = resampled_ratios(values[:2], values[2:], random_stream(0, "bootstrap"))
        low, high = resampled_bounds(np.diff(resampled, axis=1))
        gap = difference(b.metrics[term.name], a.metrics[term.name]).value
        return Estimate(gap, finite(low[0]), finite(high[0]))
    is_rate = term.style == "percent" and np.isin(values, (0, 1)).all()  # and no mean of shares
    summary = Disagreements if is_rate else Moments
    return summary(values[1] - values[0]).interval().estimate()


def clearly_differs(cell: Cell) -> bool:
    gap = cell.estimate("difference")
    return gap.low is not None and gap.high is not None and not gap.low <= 0 <= gap.high


def leading_cell(cells: list[Cell]) -> Cell:
    """Give the first figure that clearly differs: a study lists its headline figures first.

    A rate that has hardly moved gives way to a later figure.
    """
    clear = list(filter(clearly_differs, cells))
    telling = [cell for cell in clear if not _is_slight(cell)]
    return (telling or clear or cells)[0]


def _is_slight(cell: Cell) -> bool:
    gap = cell.estimate("difference").value or 0
    return cell.notes["style"] == "percent" and abs(gap) < SLIGHT_RATE


def cell_name(cell: Cell) -> str:
    return " ".join(_spell_value(value) for name, value in cell.key.items() if name != "measure")


def _spell_value(value: Any) -> str:
    return ",".join(map(_spell_value, value)) if isinstance(value, list) else str(value)


def verdict(cells: list[Cell], names: tuple[str, str] = LETTERS) -> Verdict:
    paired = any(cell.notes["method"] == "paired" for cell in cells)
    how = "Paired run by run" if paired else "Unpaired, for lack of matching samples"
    lead, clear = leading_cell(cells), sum(map(clearly_differs, cells))
    gap = phrase(lead.estimate("difference"), cast(Style, lead.notes["style"]))
    if lead.notes["style"] == "percent":
        gap = f"{points(lead.estimate('difference')).texts[0]} points"
    named = lead.notes["label"]
    if cell_name(lead):
        named += f" ({cell_name(lead)})"
    if paired and lead.notes["method"] != "paired":
        how, gap = "Only partly paired", f"{gap}, unpaired"
    tested = sum(cell.estimate("difference").low is not None for cell in cells)
    tally = (
        f"{clear:,} of {tested:,} figures clearly differ" if tested else "no figure has an interval"
    )
    return Verdict(
        "paired" if paired else "unpaired",
        f"{how}: {tally}. For {named}, {names[1]} − {names[0]} is {gap}.",
    )

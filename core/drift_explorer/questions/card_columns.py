"""The columns that `--metric`, `--by` and `--suite` name in a table."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from drift_explorer.arrays import Flags, Floats
from drift_explorer.errors import InputError
from drift_explorer.questions.measures import MEMBER, SLICE, CardSettings, Measure
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.words import quoted

if TYPE_CHECKING:  # which needs a table library, and `track` may not
    from drift_explorer.sources.columns.rows import Rows

NO_LABEL = "(none)"
MOST_PARTS = 5_000  # slices, or members
SETTINGS = {SLICE: "by", MEMBER: "suite"}


def of_parts(header: Header, settings: CardSettings) -> dict[str, list[int]]:
    """The columns of the slices and of the members. A tool's log may have a suite unasked."""
    found = {}
    if settings.by:
        found[SLICE] = header.several("by", settings.by)
    if settings.suite or header.usual("suite"):
        found[MEMBER] = header.several("suite", settings.suite)
    return {kind: columns for kind, columns in found.items() if columns}


def of_metrics(header: Header, settings: CardSettings) -> list[list[int]]:
    for text, measure in zip(settings.metric or (), settings.measures, strict=True):
        if text != measure.name and not measure.sign and header.has(text):
            raise InputError(
                f"{quoted(text)} is a column, and also reads as a metric with a tolerance. For "
                f"the column, write {text}:higher or {text}:lower.",
                "metric",
            )
    return [[header.one("metric", name) for name in own.columns] for own in settings.measures]


def part_labels(rows: "Rows", used: Flags, parts: Mapping[str, list[int]]) -> dict[str, Labels]:
    """For all rows of the log. Those with no label could hide a loss, and so make a part too."""
    found = {}
    for kind, columns in parts.items():
        codes, names = rows.labels(columns, warn=kind == MEMBER)
        labels = Labels(np.where(codes < 0, len(names), codes), [*names, NO_LABEL]).of(used)
        refuse_too_many(kind, len(labels.names))
        codes = np.zeros(len(used), np.int16)
        codes[used] = labels.codes
        found[kind] = Labels(codes, labels.names)
    return found


def refuse_too_many(kind: str, count: int) -> None:
    if count > MOST_PARTS:
        raise InputError(
            f"--{SETTINGS[kind]} has {count:,} values, and the limit is {MOST_PARTS:,}. Name a "
            "column with fewer, or pick some with --where.",
            SETTINGS[kind],
        )


def refuse_all_but_0_and_1(
    rows: "Rows", measure: Measure, columns: Sequence[int], values: Mapping[int, Floats]
) -> None:
    """In those columns of a formula that must hold them."""
    binary = measure.formula.binary if measure.formula else ()
    for column, is_binary in zip(columns, binary, strict=False):
        own, name = values[column], rows.header.name_of(column)
        fault = f"is not 0 or 1, as {measure.name} needs. Write a condition, such as {name}=VALUE."
        if is_binary:
            rows.refuse((own != 0) & (own != 1) & ~np.isnan(own), column, fault)

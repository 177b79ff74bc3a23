"""Where the table is in a text file: its separator, and the row with the columns' names."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from drift_explorer.sources.words import column_key

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
RECORDS = 200


class Head(NamedTuple):
    separator: str
    first_row: int  # below the header, counted from 1
    lines: int  # lines of text up to the end of the header
    header: list[str]
    rows: list[list[str]]
    fit: tuple[int, int]  # how well the separator suits: by wanted names, then by even rows


def find(head: str, wanted: Collection[str] | None, separators: str = "".join(SEPARATORS)) -> Head:
    """The separator, the header and the first rows.

    The header is the row with the `wanted` keys. None means that there is no header.
    """
    present = [separator for separator in separators if separator in head] or [separators[0]]
    candidates = [_head_with_separator(head, separator, wanted) for separator in present]
    return max(candidates, key=lambda found: found.fit)


def _head_with_separator(head: str, separator: str, wanted: Collection[str] | None) -> Head:
    lines = (found[0] for found in re.finditer(r".*\n|.+", head))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    records, ends = [], []
    try:
        for record in itertools.islice(reader, RECORDS):
            records.append(record)
            ends.append(reader.line_num)
    except csv.Error:  # under a wrong separator, a quote may never close
        pass
    if not any(map(_extent, records)):
        return Head(separator, 0, 0, [], [], (-1, 0))
    if wanted is None:
        width = Counter(len(record) for record in records if _extent(record)).most_common(1)[0][0]
        records.insert(0, [str(number + 1) for number in range(width)])
        ends.insert(0, 0)
    named = [len({column_key(cell) for cell in record} & set(wanted or ())) for record in records]
    above = (
        named.index(max(named)) if max(named) > 1 or wanted is None else _first_full_row(records)
    )
    filled = [record for record in records[above:] if _extent(record)]
    width = len(records[above])
    header = records[above][: max(_extent(record[:width]) for record in filled)]
    fit = (0, 0)
    if width > 1:
        as_wide = sum(len(record) == width for record in filled)
        unsplit = sum(len(record) == 1 for record in filled[:-1])
        fit = (named[above], as_wide - 2 * unsplit)
    first_row = 1 if wanted is None else above + 2
    return Head(separator, first_row, ends[above], header, filled[1:], fit)


def _extent(record: Sequence[str]) -> int:
    """The number of cells up to the last one that is not blank."""
    extent = len(record)
    while extent and not record[extent - 1].strip():
        extent -= 1
    return extent


def _first_full_row(records: Sequence[Sequence[str]]) -> int:
    """The place of the first row that is as wide as the table.

    Titles and notes are narrower than the table. An index column may have no name.
    """
    extents = Counter(extent for extent in map(_extent, records) if extent)
    usual = max(extents, key=lambda extent: (extent > 1, extents[extent], extent))
    offset = min(
        next(index for index, cell in enumerate(record) if cell.strip())
        for record in records
        if _extent(record) == usual
    )
    counts = [sum(bool(cell.strip()) for cell in record) for record in records]
    needed = max(min(usual, 2), usual - offset - 1)
    needed = min(needed, max(counts))
    for index, record in enumerate(records):
        if counts[index] >= needed and _extent(record) >= usual:
            return index
    return counts.index(max(counts))

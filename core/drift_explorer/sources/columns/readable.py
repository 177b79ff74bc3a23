"""What the files that `Rows` calls on need of it."""

from typing import Protocol

from drift_explorer.arrays import Flags, Floats
from drift_explorer.result import Caution
from drift_explorer.sources.columns.cells import Cells
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.settings import LogSettings
from drift_explorer.sources.tables.table import LogTable


class Readable(Protocol):
    table: LogTable
    cells: Cells
    header: Header
    settings: LogSettings
    warnings: list[Caution]
    loaded: list[int]  # the columns in `cells`
    hints: set[int]  # those of them that decide nothing about a row
    kept: Flags

    def numbers(self, column: int) -> Floats: ...

    def leave_out(self, rows: Flags | list[int], reason: str) -> None: ...

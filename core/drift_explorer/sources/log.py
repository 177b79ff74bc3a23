"""Opening a log for an instrument. Whatever goes wrong in it becomes a message."""

import tempfile
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from drift_explorer.engine.cores import usable_cores
from drift_explorer.errors import InputError
from drift_explorer.settings.declaring import settings_of
from drift_explorer.settings.inputs import Input
from drift_explorer.sources import joining
from drift_explorer.sources.columns import furniture, matching
from drift_explorer.sources.columns.conditions import COMPARISONS, OPERATOR
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.files.file import File
from drift_explorer.sources.files.unpacking import Unpacker
from drift_explorer.sources.settings import ColumnName, LogSettings
from drift_explorer.sources.tables.faults import as_messages
from drift_explorer.sources.tables.table import Context, LogTable
from drift_explorer.sources.tools import quirks
from drift_explorer.sources.words import UNCALCULATED, column_key


@dataclass(frozen=True)
class Log:
    """First find the columns in `header`, and then read their `rows`."""

    table: LogTable
    header: Header
    settings: LogSettings

    def rows(self, columns: Collection[int | None], hints: Collection[int | None] = ()) -> Rows:
        """The rows of these columns, without those that are no data or not wanted.

        `hints` are columns that are only looked at, and decide nothing about a row.
        """
        header = self.header
        where = [header.condition("where", text) for text in self.settings.where or ()]
        named = {header.source_of(at) for at in columns if at is not None}
        named |= {condition.column for condition in where}
        status = quirks.status_column(self.table, header, named)
        loaded = named | {0, status or 0}  # notes below a table stand in the first column
        looked_at = {at for at in hints if at is not None}
        looked_at |= quirks.timing_columns(self.table, header)
        rows = Rows(self.table, header, self.settings, loaded, looked_at)
        furniture.leave_out(rows)
        if any(part.description.startswith("xlsx") for part in self.table.parts):
            fault = "has formulas that were never calculated. Open and save it in a spreadsheet."
            for at in sorted(named):
                rows.refuse(rows.cells.rows_with({at: UNCALCULATED}), at, fault)
        # Text is tested first, so that a number is read only in the rows that are wanted.
        matching.keep(rows, [test for test in where if test.operator not in COMPARISONS])
        quirks.apply_habits(rows, status, named)
        matching.keep(rows, [test for test in where if test.operator in COMPARISONS])
        rows.wanted = rows.kept.copy()
        for column in header.tests.keys() & set(columns):
            rows.worked_out[column] = matching.as_scores(rows, header.tests[column])
        return rows


@dataclass(frozen=True)
class Unpacked:
    """A log after the first step."""

    given: Input
    files: list[File]
    unpacker: Unpacker
    settings: LogSettings

    @property
    def only_path(self) -> Path | None:
        return self.files[0].path if len(self.files) == 1 and not self.given.frames else None

    @contextmanager
    def opened(self) -> Iterator[Log]:
        settings = self.settings
        with ThreadPoolExecutor(1) as thread:
            connecting = thread.submit(_connect, self.unpacker.new_path())
            try:
                context = Context(connecting, self.unpacker, settings, _wanted_keys(settings))
                table = joining.joined_table(self.given, self.files, context)
                yield Log(table, Header(table.name, table.columns, table.habits.usual), settings)
            finally:
                connecting.result().close()


def _connect(scratch: Path) -> duckdb.DuckDBPyConnection:
    """A new database in memory, which spills into this folder."""
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "temp_directory": str(scratch),
        "threads": usable_cores(),  # DuckDB would not heed taskset
    }
    database = duckdb.connect(config=config)
    database.execute("SET enable_progress_bar = false")
    return database


@contextmanager
def unpacked(settings: LogSettings) -> Iterator[Unpacked]:
    given = settings.file
    if given is None:
        raise InputError("Name a log to read. `drift-explorer example` writes one to try.", "file")
    with as_messages(str(given)), tempfile.TemporaryDirectory(prefix="drift-explorer-") as scratch:
        unpacker = Unpacker(given, Path(scratch), settings.encoding)
        yield Unpacked(given, unpacker.files(), unpacker, settings)


@contextmanager
def opened(settings: LogSettings) -> Iterator[Log]:
    with unpacked(settings) as files, files.opened() as log:
        yield log


def _wanted_keys(settings: LogSettings) -> set[str]:
    """The `column_key` of each column that the settings may mean."""
    texts = list(settings.where or ())
    for name, spec in settings_of(type(settings)).items():
        if isinstance(spec.kind, ColumnName):
            given = getattr(settings, name) or name
            for text in given if isinstance(given, tuple) else [given]:
                texts += spec.kind.columns_in(text)
    names = list(texts)
    for text in texts:  # it may also be a list of columns, or a condition on one
        before_operator = OPERATOR.split(text)[0]
        names += before_operator.split(",")
    return set(map(column_key, names)) - {""}

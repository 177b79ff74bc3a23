"""Opening a log for an instrument."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from drift_explorer.logs.reading import opening
from drift_explorer.logs.reading.columns import Header
from drift_explorer.logs.reading.rows import Rows
from drift_explorer.logs.reading.source import Source
from drift_explorer.logs.reading.words import bare
from drift_explorer.logs.settings import Column, LogSettings
from drift_explorer.settings.model import declared


@dataclass(frozen=True)
class Log:
    """First find the columns in `header`, and then read their `rows`."""

    source: Source
    header: Header
    settings: LogSettings

    def rows(self, columns: Collection[int | None]) -> Rows:
        return Rows(self.source, self.header, self.settings, columns)


@contextmanager
def opened(settings: LogSettings) -> Iterator[Log]:
    with opening.local(settings.file) as (path, scratch), at(settings, path, scratch) as log:
        yield log


@contextmanager
def at(settings: LogSettings, path: Path, scratch: Path) -> Iterator[Log]:
    name = str(settings.file)
    source = opening.opened(name, path, scratch, settings.sheet, _wanted(settings))
    with source.database:
        yield Log(source, Header(name, source.columns), settings)


def _wanted(settings: LogSettings) -> set[str]:
    """The names that would mark a row as the header."""
    wanted = set()
    for name, spec in declared(type(settings)).items():
        if isinstance(spec.kind, Column):
            given = getattr(settings, name) or name
            for text in given if isinstance(given, tuple) else [given]:
                wanted |= {bare(part) for part in text.partition("=")[0].rstrip("!").split(",")}
    return wanted - {""}

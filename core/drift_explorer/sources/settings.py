"""What every instrument asks about a log."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from drift_explorer.settings.declaring import Settings, setting
from drift_explorer.settings.inputs import Input, Inputs
from drift_explorer.settings.kinds import Kind, OneOf, Repeated, Switch, Text


@dataclass(frozen=True)
class ColumnName(Text):
    """A column's name. `hints` are words by which the app guesses it."""

    noun: str = "COLUMN"
    hints: tuple[str, ...] = ()
    joins: bool = False  # several columns, as "a,b", make one label

    def columns_in(self, text: str) -> tuple[str, ...]:
        """The texts in a value that may name a column."""
        return (text,)


@dataclass(frozen=True)
class ColumnNames(ColumnName, Repeated):
    """A flag that names a column, and may be repeated."""


@dataclass(frozen=True)
class Encoding(Text):
    noun: str = "NAME"

    @property
    def accepts(self) -> str:
        return "the name of an encoding, such as utf-8, cp1250 or shift-jis"

    def parse(self, given: Any) -> str:
        try:
            "a".encode(name := super().parse(given))
        except LookupError:
            raise ValueError from None
        return str(name)


def order_option() -> Any:
    return option(None, Text("file|A,B,C"), "The order of time: as in the file, or as listed.")


@dataclass(frozen=True)
class DoubtCodes(Repeated):
    noun: str = "CODE"
    codes: tuple[str, ...] = ()

    @property
    def accepts(self) -> str:
        return " or ".join(self.codes)

    def parse(self, given: Any) -> tuple[str, ...]:
        found = super().parse(given)
        if not set(found) <= set(self.codes):
            raise ValueError
        return found


def trust_option(*codes: str) -> Any:
    """The setting that settles those doubts of which only the user can know the truth."""
    kind = DoubtCodes(codes=codes)
    return option(None, kind, f"I have checked this doubt, and the log is sound: {kind.accepts}.")


def option(default: Any, kind: Kind, help: str, **details: Any) -> Any:
    """An instrument's settings take one value each."""
    return setting(default, kind, help, sweeps=False, **details)


def column(help: str, *hints: str, joins: bool = False) -> Any:
    return option(None, ColumnName(hints=hints, joins=joins), help)


@dataclass(frozen=True)
class Layout:
    """One way to arrange a log: the settings that it needs, and those that it often has."""

    name: str
    needs: tuple[str, ...]
    often: tuple[str, ...] = ()
    rarely: tuple[str, ...] = ()  # of the settings that not every layout has
    switch: str = ""  # a setting that turns it on, where no column is named
    fits: Callable[[Sequence[str]], bool] = lambda columns: True

    @property
    def settings(self) -> set[str]:
        return {*self.needs, *self.often, *self.rarely, self.switch} - {""}


@dataclass(frozen=True)
class LogSettings(Settings):
    layouts: ClassVar[tuple[Layout, ...]]

    file: Input | None = option(
        None,
        Inputs(),
        "A table or a tool's log; several, a folder or a pattern; - for standard input.",
        positional=True,
        prominent=True,
    )
    where: tuple[str, ...] | None = option(
        None,
        Repeated("COLUMN=VALUE"),
        "Keep only the rows that meet it. Also != > >= < <=, and ~ for contains.",
    )
    no_header: bool = option(False, Switch(), "The file has no row of names. Columns are 1, 2, 3.")
    sheet: str | None = option(None, Text("NAME"), "The sheet of an xlsx file.")
    rows: str | None = option(None, Text("KEY"), "The list that holds the rows, in a JSON object.")
    encoding: str | None = option(None, Encoding(), "The encoding of the text, such as cp1250.")
    decimal: str = option(
        "auto", OneOf(("auto", "point", "comma")), "The decimal mark, where 1,234 leaves it open."
    )
    dates: str = option(
        "auto",
        OneOf(("auto", "day-first", "month-first", "year-first", "none")),
        "The order in dates, where 01/02/2024 leaves it open; none keeps numbers as numbers.",
    )
    keep_case: bool = option(False, Switch(), "Labels that differ only in letter case stay apart.")

    @classmethod
    def foreign(cls, layout: Layout) -> set[str]:
        """The settings that only other layouts have."""
        return {name for each in cls.layouts for name in each.settings} - layout.settings

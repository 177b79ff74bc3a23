"""Finding the columns that flags name."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.sources.columns import conditions
from drift_explorer.sources.columns.conditions import Condition
from drift_explorer.sources.words import column_key, quoted, without_invisibles

FEW_COLUMNS = 6
TESTED = ("score", "rescore", "frozen", "bridge", "deployed", "metric")  # these may be a condition


class MissingColumnError(InputError):
    """`likeliest` are the columns that may have been meant, and `columns` all of them."""

    def __init__(
        self, message: str, setting: str, likeliest: Sequence[str], header: "Header"
    ) -> None:
        super().__init__(message, setting)
        self.likeliest, self.columns, self.usual = likeliest, header.names, header.tools_own


class Header:
    """A file's columns. One with no name is "column 3"; two of one name are "a (1)" and "a (2)".

    A condition that stands for a column, such as --score verdict=pass, is numbered after them.
    """

    def __init__(
        self, file: str, names: Sequence[str], usual: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self._file, self.tools_own = file, usual or {}
        self.tests: dict[int, Condition] = {}
        self._written = [name or f"column {index}" for index, name in enumerate(names, 1)]
        total, seen = Counter(self._written), Counter[str]()
        self.names = []
        for name in self._written:
            seen[name] += 1
            self.names.append(name if total[name] == 1 else f"{name} ({seen[name]})")
        self.used: dict[str, list[str]] = {}
        self._by_key: dict[str, list[int]] = {}
        for index, spellings in enumerate(zip(self.names, self._written, strict=True)):
            for spelling in set(map(column_key, spellings)):
                self._by_key.setdefault(spelling, []).append(index)

    def has(self, name: str) -> bool:
        return bool(self._matches(name))

    def place(self, name: str) -> int | None:
        return next(iter(self._matches(name)), None)

    def usual(self, setting: str) -> list[str]:
        """The columns that the log's tool has for a setting, and that no other setting took."""
        taken = self._taken()
        return [name for name in self.tools_own.get(setting, ()) if name not in taken]

    def free(self, names: Sequence[str]) -> list[int]:
        """Those columns of these names that no setting has taken."""
        places, taken = (self.place(name) for name in names), self._taken()
        return [at for at in places if at is not None and self.names[at] not in taken]

    def uses_of(self, column: int) -> list[str]:
        """The settings that have taken a column."""
        return [setting for setting, names in self.used.items() if self.names[column] in names]

    def several(self, setting: str, given: str | None, *, required: bool = False) -> list[int]:
        """The columns in "a,b". Left out, the setting's own name is tried; "none" means none."""
        if given is None and (usual := self.usual(setting)):
            return [self.one(setting, name) for name in usual]
        whole = given or setting
        if self.has(whole) or (setting in TESTED and self.is_condition(whole)):
            return [self.one(setting, whole)]
        if column_key(given or "") == "none" or (given is None and not required):
            if required and setting != "rescore":
                raise self._missing(setting, whole)
            return []
        return [self.one(setting, name) for name in whole.split(",")]

    def optional(self, setting: str, given: str | None, *, required: bool = False) -> int | None:
        found = self.several(setting, given, required=required)
        if len(found) > 1:
            raise InputError(f"{setting} takes one column, not {len(found)}. Name one.", setting)
        return next(iter(found), None)

    def one(self, setting: str, given: str | None) -> int:
        if given is None and not self.has(setting) and len(usual := self.usual(setting)) == 1:
            given = usual[0]
        matches = self._matches(given or setting)
        if not matches and given and setting in TESTED and conditions.parses(given):
            condition = self.condition(setting, given)
            index = len(self.names) + len(self.tests)
            self.tests[index] = condition
            return index
        if not matches:
            raise self._missing(setting, given or setting)
        if len(matches) > 1:
            names = " and ".join(quoted(self.names[index]) for index in matches)
            raise InputError(
                f"{self._file} has {len(matches)} columns named {quoted(given or setting)}. "
                f"Choose between {names} with {_flag(setting)}.",
                setting,
            )
        used = self.used.setdefault(setting, [])
        if self.names[matches[0]] not in used:
            used.append(self.names[matches[0]])
        return matches[0]

    def is_condition(self, text: str) -> bool:
        return any(self.has(name) for name, _, _ in conditions.parses(text))

    def condition(self, setting: str, text: str) -> Condition:
        parses = conditions.parses(text)
        if not parses:
            raise InputError(
                f"{setting} cannot be {quoted(text)}. It takes COLUMN=VALUE, or one of != > >= < "
                "<= and ~ (contains) in place of =.",
                setting,
            )
        shortest = min(parses, key=lambda parse: len(parse[0]))
        name, operator, value = next((each for each in parses if self.has(each[0])), shortest)
        if not self.has(name):
            raise self._missing(setting, name)
        return Condition(self.one(setting, name), operator, value)

    def name_of(self, column: int) -> str:
        test = self.tests.get(column)
        return self.names[self.source_of(column)] + (test.operator + test.value if test else "")

    def source_of(self, column: int) -> int:
        """The file's own column: this one, or the one that it tests."""
        return self.tests[column].column if column in self.tests else column

    def _taken(self) -> set[str]:
        return {name for names in self.used.values() for name in names}

    def _matches(self, name: str) -> list[int]:
        loose = self._by_key.get(column_key(name), [])
        return [index for index in loose if self.names[index] == without_invisibles(name)] or loose

    def _missing(self, setting: str, name: str) -> MissingColumnError:
        taken = self._taken()
        free = [each for each in self.names if each not in taken]
        key = column_key(name)
        containing = [each for each in free if key and key in column_key(each)]
        similar = difflib.get_close_matches(name, free, 3, cutoff=0.7)
        likeliest = list(dict.fromkeys([*self.usual(setting), *containing, *similar]))[:3]
        if len(self.names) <= FEW_COLUMNS or not likeliest:
            there = f"It has {few(map(quoted, self.names), FEW_COLUMNS)}."
        else:
            there = f"The likeliest of its {len(self.names):,}: {few(map(quoted, likeliest))}."
        if any(re.fullmatch(r"\d[\d.,:/ -]*", each) for each in self._written[:FEW_COLUMNS]):
            there += " If these are no names, give --no-header, and the columns by number."
        message = (
            f"{self._file} has no column {quoted(name)}. Name one with {_flag(setting)}. {there}"
        )
        return MissingColumnError(message, setting, likeliest, self)


def _flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")

"""Finding the columns that flags name."""

from collections import Counter
from collections.abc import Sequence

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.logs.reading.words import bare, quoted, tidy


class Header:
    """A file's columns. One with no name is "column 3"; two of one name are "a (1)" and "a (2)"."""

    def __init__(self, file: str, names: Sequence[str]) -> None:
        self._file = file
        self._written = [name or f"column {index}" for index, name in enumerate(names, 1)]
        total, seen = Counter(self._written), Counter[str]()
        self.names = []
        for name in self._written:
            seen[name] += 1
            self.names.append(name if total[name] == 1 else f"{name} ({seen[name]})")
        self.used: dict[str, list[str]] = {}

    def has(self, name: str) -> bool:
        return bool(self._matches(name))

    def several(self, setting: str, given: str | None, *, required: bool = False) -> list[int]:
        """The columns in "a,b". Left out, the setting's own name is tried; "none" means none."""
        if not self.has(given or setting) and (
            bare(given or "") == "none" or (given is None and not required)
        ):
            if required and setting != "rescore":
                raise self._missing(setting, given or setting)
            return []
        whole = given or setting
        return [
            self.one(setting, name) for name in ([whole] if self.has(whole) else whole.split(","))
        ]

    def optional(self, setting: str, given: str | None, *, required: bool = False) -> int | None:
        found = self.several(setting, given, required=required)
        if len(found) > 1:
            raise InputError(f"{setting} takes one column, not {len(found)}. Name one.", setting)
        return next(iter(found), None)

    def one(self, setting: str, given: str | None) -> int:
        matches = self._matches(given or setting)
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
        used += {self.names[matches[0]]} - set(used)
        return matches[0]

    def _matches(self, name: str) -> list[int]:
        exact = [index for index, each in enumerate(self.names) if each == tidy(name)]
        loose = [
            index
            for index, spellings in enumerate(zip(self.names, self._written, strict=True))
            if bare(name) in map(bare, spellings)
        ]
        return exact or loose

    def _missing(self, setting: str, name: str) -> InputError:
        return InputError(
            f"{self._file} has no column {quoted(name)}. Name one with {_flag(setting)}. "
            f"It has {few(map(quoted, self.names), 30)}.",
            setting,
        )


def _flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")

"""What a user asked for: values for every setting, and the cells that they make."""

import difflib
import itertools
import math
import shlex
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from drift_explorer.errors import InputError
from drift_explorer.result import Key
from drift_explorer.settings.kinds import MOST_CELLS, Switch, Vector
from drift_explorer.settings.model import Setting, Settings, Values, declared

S = TypeVar("S", bound=Settings)


class Request(Generic[S]):
    """Valid by construction: anything else raises InputError."""

    def __init__(self, model: type[S], given: Mapping[str, Any]) -> None:
        self.model = model
        self.declared = declared(model)
        parsed = {name: self._setting(name).parse(value) for name, value in given.items()}
        defaults = {name: spec.defaults for name, spec in self.declared.items()}
        self._implied = defaults | model.imply(parsed)
        self.values: Values = self._implied | parsed
        self.varying = [name for name, values in self.values.items() if len(values) > 1]
        self.cells: tuple[S, ...] = self._product()

    def _setting(self, name: str) -> Setting:
        if name not in self.declared:
            near = difflib.get_close_matches(name, self.declared, 1)
            remedy = f"Did you mean {near[0]}?" if near else f"It has {', '.join(self.declared)}."
            raise InputError(f"{self.model.subject} has no setting {name!r}. {remedy}")
        return self.declared[name]

    def _product(self) -> tuple[S, ...]:
        size = math.prod(len(values) for values in self.values.values())
        if size > MOST_CELLS:
            factors = " × ".join(f"{len(self.values[name])} {name}" for name in self.varying)
            raise InputError(
                f"That makes {size:,} cells ({factors}), and the limit is {MOST_CELLS:,}. "
                "Give fewer values.",
                max(self.varying, key=lambda name: len(self.values[name])),
            )
        names = list(reversed(self.values))  # the first setting varies fastest
        combinations = itertools.product(*(self.values[name] for name in names))
        cells = (self.model(**dict(zip(names, each, strict=True))) for each in combinations)
        return tuple(dict.fromkeys(cell.settle() for cell in cells))

    def key(self, cell: S) -> Key:
        """What tells a cell from the others."""
        names = [name for name, spec in self.declared.items() if spec.grid or name in self.varying]
        return {self.declared[name].key: _plain(getattr(cell, name)) for name in names}

    def cell(self, choice: Mapping[str, Any]) -> S:
        """The cell with these values, and the first value of every other setting."""
        first = {name: values[0] for name, values in self.values.items()}
        return self.model(**(first | dict(choice))).settle()

    def choice(self, cell: S) -> dict[str, Any]:
        """The values that pick a cell. A setting that makes no difference to it is left out."""
        own = {name: getattr(cell, name) for name in self.varying}
        return {name: value for name, value in own.items() if value in self.values[name]}

    def settings(self) -> dict[str, Any]:
        """Every setting, as a value or a list. A Request made from this is the same request."""
        return {
            name: _plain(values if len(values) > 1 else values[0])
            for name, values in self.values.items()
        }

    def command(self) -> str:
        """The shortest command that gives these numbers."""
        words = ["drift-explorer", self.model.subject]
        for name, spec in self.declared.items():
            if self.values[name] != self._implied[name]:
                words += _arguments(spec, self.values[name])
        return shlex.join(words)


def _arguments(spec: Setting, values: tuple[Any, ...]) -> list[str]:
    if isinstance(spec.kind, Switch) and values == (True,):
        return [spec.flag]
    if isinstance(spec.kind, Vector):
        return [word for value in values for word in (spec.flag, spec.kind.spell(value))]
    return [spec.flag, spec.spell(values)]


def _plain(value: Any) -> Any:
    return [_plain(item) for item in value] if isinstance(value, tuple) else value

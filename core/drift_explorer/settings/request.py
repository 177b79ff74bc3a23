"""What a user asked for: values for every setting, and the cells that they make."""

import difflib
import itertools
import math
import re
import shlex
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from msgspec import UNSET

from drift_explorer.errors import InputError
from drift_explorer.result import Caution, Cell, Key, Result, Verdict
from drift_explorer.settings.code import Code
from drift_explorer.settings.declaring import Setting, Settings, Values, settings_of
from drift_explorer.settings.inputs import Input
from drift_explorer.settings.kinds import MOST_CELLS, Number, Repeated, Switch, Vector

S = TypeVar("S", bound=Settings)


class Request(Generic[S]):
    """The values of every setting, and their cells. What is not valid raises InputError."""

    def __init__(self, settings_class: type[S], given: Mapping[str, Any]) -> None:
        self.settings_class = settings_class
        self.declared = settings_of(settings_class)
        parsed = {name: self._setting(name).parse(value) for name, value in given.items()}
        defaults = {name: spec.defaults for name, spec in self.declared.items()}
        self.idle = settings_class.idle(parsed)
        for name, message in self.idle.items():
            if parsed.get(name, defaults[name]) != defaults[name]:
                raise InputError(message, name)
        self._implied = defaults | settings_class.imply(parsed)
        self.values: Values = self._implied | parsed
        self.varying = [name for name, values in self.values.items() if len(values) > 1]
        self.cells: tuple[S, ...] = self._product()

    def _setting(self, name: str) -> Setting:
        if name not in self.declared:
            near = difflib.get_close_matches(name, self.declared, 1)
            remedy = f"Did you mean {near[0]}?" if near else f"It has {', '.join(self.declared)}."
            raise InputError(f"{self.settings_class.subject} has no setting {name!r}. {remedy}")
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
        cells = (
            self.settings_class(**dict(zip(names, values, strict=True))) for values in combinations
        )
        return tuple(dict.fromkeys(cell.settle() for cell in cells))

    @cached_property
    def axes(self) -> list[str]:
        """The swept settings. The published grid, with one value of one's own, is no sweep."""

        def is_swept(spec: Setting) -> bool:
            values, grid = set(self.values[spec.name]), set(spec.grid)
            if not grid:
                return True
            return isinstance(spec.kind, Number) and not (grid <= values and len(values - grid) < 2)

        return [name for name in self.varying if is_swept(self.declared[name])]

    def coarse_first(self) -> list[S]:
        """The cells, with those of a sweep on ever finer lattices."""
        ranks = {
            name: {value: rank for rank, value in enumerate(self.in_order(name))}
            for name in self.axes
        }

        def spacing(cell: S) -> int:
            return math.gcd(1 << 12, *(ranks[name].get(getattr(cell, name), 0) for name in ranks))

        return sorted(self.cells, key=spacing, reverse=True)

    def in_order(self, name: str) -> Sequence[Any]:
        """A setting's values along an axis."""
        values = self.values[name]
        return sorted(values) if isinstance(self.declared[name].kind, Number) else values

    def key(self, cell: S) -> Key:
        """What tells a cell from the others."""
        return {spec.key: _as_json(getattr(cell, spec.name)) for spec in self._key_settings}

    @cached_property
    def _key_settings(self) -> list[Setting]:
        return [spec for spec in self.declared.values() if spec.grid or spec.name in self.varying]

    def choice(self, wanted: Mapping[str, Any]) -> dict[str, Any]:
        """A value for each varying setting: the wanted one, the default, or the first."""
        return {
            name: next(
                value
                for value in (wanted.get(name), self.declared[name].default, self.values[name][0])
                if value in self.values[name]
            )
            for name in self.varying
        }

    def cell(self, wanted: Mapping[str, Any]) -> S:
        """The cell of that choice."""
        first = {name: values[0] for name, values in self.values.items()}
        return self.settings_class(**(first | self.choice(wanted))).settle()

    def picks(self, cell: S) -> dict[str, Any]:
        """The values that pick a cell. A setting that makes no difference to it is left out."""
        own = {name: getattr(cell, name) for name in self.varying}
        return {name: value for name, value in own.items() if value in self.values[name]}

    def name(self, cell: S, leave_out: Sequence[str] = ()) -> str:
        """What sets a cell apart, such as "noise 0.05"."""
        parts = []
        for name, value in self.picks(cell).items():
            if name not in leave_out:
                spec = self.declared[name]
                spelled = textwrap.shorten(spec.spell((value,)), 40, placeholder="…")
                parts.append(f"{spec.label} {spelled}")
        return ", ".join(parts)

    def placed(self, verdict: Verdict, cell: S, leave_out: Sequence[str] = ()) -> Verdict:
        """The verdict, saying which cell it speaks of if there are several."""
        where = self.name(cell, leave_out)
        text = verdict.text
        if where:
            text = f"At {where}: {text[0].lower()}{text[1:]}"
        return Verdict(verdict.code, text, verdict.next, self.key(cell) if self.varying else UNSET)

    def for_one_cell(self, wanted: Mapping[str, Any], **changed: Any) -> "Request[S]":
        """The request for that one cell."""
        return Request(self.settings_class, self.settings() | self.choice(wanted) | changed)

    def with_settings(self, **given: Any) -> "Request[S]":
        """The same request with these settings changed. Unlike `narrowed`, it keeps Code whole."""
        own = {
            name: values if len(values) > 1 else values[0] for name, values in self.values.items()
        }
        return Request(self.settings_class, own | given)

    def result(
        self, verdict: Verdict, cells: list[Cell], *, complete: bool = True, **rest: Any
    ) -> Result:
        rest["warnings"] = [*rest.get("warnings", ()), *self._lists_like_numbers()]
        return Result(
            study=self.settings_class.subject,
            command=self.command(),
            settings=self.settings(),
            complete=complete,
            verdict=verdict,
            cells=cells,
            **rest,
        )

    def _lists_like_numbers(self) -> Iterator[Caution]:
        for name in self.varying:
            spec = self.declared[name]
            text = spec.spell(self.values[name])
            if isinstance(spec.kind, Number) and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text):
                whole = text.replace(",", "")
                if int(whole) <= spec.kind.high:
                    message = f"{spec.flag} {text} is a list. For one number, write {whole}."
                    yield Caution("list_or_number", message)

    def settings(self) -> dict[str, Any]:
        """Every setting, as a value or a list. A Request made from this is the same request."""
        return {
            name: _as_json(values if len(values) > 1 else values[0])
            for name, values in self.values.items()
        }

    def flags_for_choice(self, choice: Mapping[str, Any]) -> list[str]:
        """The flags that choose this cell again."""
        flags = []
        for name, value in choice.items():
            spec = self.declared[name]
            flags += ["--show", f"{spec.flag.removeprefix('--')}={spec.spell((value,))}"]
        return flags

    def choice_from_flags(self, texts: Sequence[str]) -> dict[str, Any]:
        """The choice that those flags make."""
        choice = {}
        for text in texts:
            name, equals, spelled = text.partition("=")
            if not equals:
                raise InputError(f"--show takes SETTING=VALUE, such as delta=0.48, not {text!r}.")
            by_flag = {spec.flag: spec for spec in self.declared.values()}
            name = name.strip()
            spec = by_flag.get(f"--{name}") or self._setting(name.replace("-", "_"))
            values, own = spec.parse(spelled), self.values[spec.name]
            if len(values) > 1 or values[0] not in own:
                raise InputError(
                    f"No cell has {text}. Show one of {spec.spell(own)}, or add it to {spec.flag}."
                )
            choice[spec.name] = values[0]
        return choice

    def command(self) -> str:
        """The shortest command that gives these numbers."""
        words = ["drift-explorer", self.settings_class.subject]
        for name, spec in self.declared.items():
            if self.values[name] != self._implied[name]:
                words += _arguments(spec, self.values[name])
        return shlex.join(words)


def _arguments(spec: Setting, values: tuple[Any, ...]) -> list[str]:
    if spec.positional:
        texts = values[0].names if spec.names_file else [spec.spell(values)]
        return [f"./{text}" if text.startswith("-") and text != "-" else text for text in texts]
    if spec.names_file:
        return [word for name in values[0].names for word in (spec.flag, name)]
    if isinstance(spec.kind, Repeated):
        return [word for text in values[0] for word in (spec.flag, text)]
    if isinstance(spec.kind, Switch) and values == (True,):
        return [spec.flag]
    if isinstance(spec.kind, Vector):
        return [word for value in values for word in (spec.flag, spec.kind.spell(value))]
    return [spec.flag, spec.spell(values)]


def _as_json(value: Any) -> Any:
    if isinstance(value, Code):
        return str(value)
    if isinstance(value, Input):
        return value.names[0] if len(value.names) == 1 else list(value.names)
    return [_as_json(item) for item in value] if isinstance(value, tuple) else value

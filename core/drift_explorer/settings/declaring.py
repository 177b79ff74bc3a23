"""How a settings class declares its settings."""

import dataclasses
import textwrap
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self, cast

from drift_explorer.errors import InputError
from drift_explorer.settings.inputs import Inputs
from drift_explorer.settings.kinds import Kind, Number, OneOf, Switch
from drift_explorer.terms import Term

Values = dict[str, tuple[Any, ...]]


@dataclass(frozen=True)
class Setting:
    """All that is known about one setting."""

    default: Any
    kind: Kind
    help: str
    label: str = ""
    grid: tuple[Any, ...] = ()  # the published values: what runs when none is given
    prominent: bool = False  # in the form itself, not behind "more"
    sweeps: bool = True  # takes a list or a range
    chooses_view: bool = False  # picks what to show of a result, so the app need not run again
    positional: bool = False  # typed without its flag
    key: str = ""  # its name in a cell's key, where its own is taken
    typed_as: str = ""  # its flag, where that is not its name
    name: str = ""

    @property
    def flag(self) -> str:
        name = (self.typed_as or self.name).removesuffix("_")  # `with_` is --with
        return "--" + name.replace("_", "-")

    @property
    def names_file(self) -> bool:
        return isinstance(self.kind, Inputs)

    @property
    def defaults(self) -> tuple[Any, ...]:
        return self.grid or (self.default,)

    def parse(self, given: Any) -> tuple[Any, ...]:
        """The distinct values in what a user gave."""
        if self.default is None and isinstance(given, str | None) and not given:
            return (None,)
        culprit = given
        if self.sweeps and isinstance(given, list | tuple):
            culprit = ",".join(map(str, given))
        values = []
        try:
            parts = self.kind.split(given) if self.sweeps else [given]
            for part in parts:
                culprit = part
                values.append(self.kind.parse(part))
            if not values:
                raise ValueError
        except ValueError as error:
            shown = textwrap.shorten(repr(str(culprit)), 60, placeholder=" …")
            remedy = str(error) or f"It takes {self.kind.accepts}."
            raise InputError(f"{self.name} cannot be {shown}. {remedy}", self.name) from None
        return tuple(dict.fromkeys(values))

    def spell(self, values: tuple[Any, ...]) -> str:
        return "" if values == (None,) else self.kind.spell_all(values)


def setting(default: Any, kind: Kind, help: str, **details: Any) -> Any:
    """A field of a settings class."""
    spec = Setting(default, kind, help, **details)
    # Cells that differ only in what is shown of them are the same cell.
    return dataclasses.field(
        default=default, compare=not spec.chooses_view, metadata={"setting": spec}
    )


@dataclass(frozen=True)
class Settings:
    """One value for each setting: all that decides one cell."""

    subject: ClassVar[str]

    @classmethod
    def imply(cls, given: Values) -> Values:
        """Values that follow from the given ones."""
        return {}

    @classmethod
    def idle(cls, given: Values) -> dict[str, str]:
        """The settings that the given ones leave with no effect, each with a message for that.

        To change one of them is refused, and the app's form leaves them out.
        """
        return {}

    def settle(self) -> Self:
        """The one spelling of this cell. Raises InputError if its values do not go together."""
        return self

    def remark(self, name: str) -> str:
        """A few words to show beside a setting."""
        return ""


def settings_of(settings_class: type[Settings]) -> dict[str, Setting]:
    """A class's settings by name: its own first, then those that every study has."""
    return _cached_settings_of(cast(Hashable, settings_class))


@cache
def _cached_settings_of(settings_class: type[Settings]) -> dict[str, Setting]:
    shared = {field.name for field in dataclasses.fields(StudySettings)}
    settings = {}
    for field in sorted(dataclasses.fields(settings_class), key=lambda field: field.name in shared):
        spec: Setting = field.metadata["setting"]
        label = spec.label or field.name.replace("_", " ")
        settings[field.name] = dataclasses.replace(
            spec, name=field.name, label=label, key=spec.key or field.name
        )
    return settings


def runs_setting(default: int, most: int, help: str) -> Any:
    return setting(default, Number(1, most, whole=True), help, prominent=True, sweeps=False)


def metric_setting(terms: Iterable[Term]) -> Any:
    names = tuple(term.name.replace("_", "-") for term in terms)
    help = "What the curve or map of a sweep shows."
    return setting(names[0], OneOf(names), help, sweeps=False, chooses_view=True)


def interval_setting(default: str) -> Any:
    return setting(
        default,
        OneOf(("analytic", "bootstrap")),
        "How 95% intervals are made: by formula, or from 2,000 resamples.",
        sweeps=False,
    )


@dataclass(frozen=True)
class StudySettings(Settings):
    """What every study has."""

    runs: int = runs_setting(2_000, 100_000_000, "Independent runs in each cell.")
    seed: int = setting(
        0,
        Number(0, 10**15, whole=True),
        "The master seed. The same seed gives the same numbers.",
        prominent=True,
    )
    interval: str = interval_setting("analytic")
    samples: bool = setting(
        False, Switch(), "Keep every run's metrics in the export.", sweeps=False
    )

    def at_defaults(self, but: Collection[str]) -> bool:
        """Whether the model is the published one, however it is sampled."""
        free = {*but, *settings_of(StudySettings)}
        return all(
            getattr(self, name) == spec.default
            for name, spec in settings_of(type(self)).items()
            if name not in free and not spec.chooses_view
        )

"""What a first look at a file showed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from drift_explorer.questions.offers import Offer
from drift_explorer.sources.settings import LogSettings


def how_read(settings: LogSettings) -> tuple[Any, ...]:
    """The settings that decide which columns there are."""
    return settings.file, settings.no_header, settings.sheet, settings.rows, settings.encoding


@dataclass(frozen=True)
class Look:
    seen: Mapping[str, Any]  # as `first_look.look` gives it
    how_read: tuple[Any, ...]
    given: Mapping[str, Any]  # what the user had set

    @property
    def columns(self) -> list[str]:
        """A ledger has none."""
        return list(self.seen["columns"])

    @property
    def rows(self) -> list[list[str]]:
        return list(self.seen["rows"])

    @property
    def usual(self) -> Mapping[str, Sequence[str]]:
        return dict(self.seen["usual"])

    @property
    def why_none_fits(self) -> str:
        return str(self.seen["why_none"])

    @property
    def offers(self) -> list[Offer]:
        return list(self.seen["offers"])

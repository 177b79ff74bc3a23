"""The words that go with a number."""

from dataclasses import dataclass
from typing import Literal

Style = Literal["plain", "signed", "percent", "count"]


@dataclass(frozen=True)
class Term:
    """A metric as people read it."""

    name: str
    label: str
    help: str
    style: Style = "plain"

"""The words that go with a number."""

from dataclasses import dataclass, field
from typing import Any, Literal

Style = Literal["plain", "signed", "percent", "count"]


@dataclass(frozen=True)
class Term:
    """A metric as people read it. `where` picks its cell, if one run makes several."""

    name: str
    label: str
    help: str
    style: Style = "plain"
    where: dict[str, Any] = field(default_factory=dict, hash=False, kw_only=True)

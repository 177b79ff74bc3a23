"""Where the app starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from drift_explorer import catalog
from drift_explorer.result import Result


@dataclass(frozen=True)
class Opening:
    """`tab` is a study, an instrument or "saved". Given nothing, a study has its last settings."""

    tab: str = catalog.FIRST_STUDY
    settings: Mapping[str, Any] = field(default_factory=dict)
    choice: Mapping[str, Any] = field(default_factory=dict)  # the cell to show
    follow: bool = False
    any_question: bool = False  # the file, and not `tab`, decides the instrument
    saved: Result | None = None
    scene: int | None = None
    plays: bool = False  # the game opens over its study
    game_seed: int | None = None

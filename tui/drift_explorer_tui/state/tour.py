"""How far a user has come in the tour."""

from dataclasses import dataclass


@dataclass
class Tour:
    offered: bool  # to someone who has never begun it
    place: int | None = None  # of the scene on screen

    @property
    def active(self) -> bool:
        return self.place is not None

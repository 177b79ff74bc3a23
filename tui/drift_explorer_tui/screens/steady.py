"""What every screen does about quick resizes."""

from typing import TypeVar

from textual import events
from textual.screen import Screen

T = TypeVar("T")


class Steady(Screen[T]):
    def on_resize(self, event: events.Resize) -> None:
        # Textual answers each new size with one more event, so two in the queue never end.
        if event.size != self.app.size:
            event.stop()
            event.prevent_default()

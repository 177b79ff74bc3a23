"""What every screen does to spare Textual needless work."""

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

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        # Only a new theme changes styles meanwhile, and the app applies that itself.
        event.refresh_styles = False

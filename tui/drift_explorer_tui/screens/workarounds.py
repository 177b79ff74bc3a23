"""Two handlers that spare Textual needless work. Every screen mixes them in."""

from textual import events
from textual.widget import Widget


class Workarounds(Widget):
    def on_resize(self, event: events.Resize) -> None:
        # Textual answers each new size with one more event, so two in the queue never end.
        if event.size != self.app.size:
            event.stop()
            event.prevent_default()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        # Only a new theme changes styles meanwhile, and the app applies that itself.
        event.refresh_styles = False

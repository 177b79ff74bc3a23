"""Handlers that spare Textual needless work. The app and every screen mix them in."""

from textual import events
from textual.app import App
from textual.widget import Widget


class AppWorkarounds(App[None]):
    def on_load(self) -> None:
        self.stylesheet.set_variables(self.get_css_variables())
        self._themes_used = {self.theme}

    def refresh_css(self, animate: bool = True) -> None:
        # Textual parses all styles anew for each new tab, though only a new theme changes them.
        self._themes_used.add(self.theme)
        if len(self._themes_used) > 1:
            super().refresh_css(animate)


class Workarounds(Widget):
    def on_compose(self) -> None:
        # Textual would name the width only after the first layout, and then style it all again.
        breakpoints = self.app.HORIZONTAL_BREAKPOINTS or ()
        reached = [name for width, name in breakpoints if width <= self.app.size.width]
        self.add_class(*reached[-1:])

    def on_resize(self, event: events.Resize) -> None:
        # Textual answers each new size with one more event, so two in the queue never end.
        if event.size != self.app.size:
            event.stop()
            event.prevent_default()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        # Only a new theme changes styles meanwhile, and the app applies that itself.
        event.refresh_styles = False

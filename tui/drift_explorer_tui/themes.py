"""The app's two own themes. Any other of Textual's works too."""

from textual.theme import Theme

from drift_explorer.display.panels import ON_DARK, ON_LIGHT


def _theme(name: str, background: str, surface: str, panel: str, *, dark: bool) -> Theme:
    tones = ON_DARK if dark else ON_LIGHT
    return Theme(
        name,
        primary=tones["blue"],
        accent=tones["orange"],
        error=tones["red"],
        warning=tones["orange"],
        success=tones["green"],
        foreground=tones["plain"],
        background=background,
        surface=surface,
        panel=panel,
        dark=dark,
    )


# The surfaces are grey enough to stay grey among 256 colours.
DARK = _theme("drift-dark", "#12161d", "#22262c", "#2c3139", dark=True)
LIGHT = _theme("drift-light", "#fcfcfa", "#edeef0", "#e0e2e6", dark=False)

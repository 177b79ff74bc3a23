"""The table of "Split the Score Change, Then Credit the System": 100 runs a cell."""

from drift_explorer.published import exact_match
from drift_explorer.studies.drift.settings import DriftSettings

RUNS = 100
EXACT = 0.0006  # the table has three decimals
PUBLISHED = exact_match(
    f"**drift** replays the article's own {RUNS} runs, so each figure must match within {EXACT}.",
    {"published": True},
    EXACT,
)
_COLUMNS = (
    "frozen_peak",
    "frozen_end",
    "naive_total",
    "environment_total",
    "learning_total",
    "false_rise",
    "false_fall",
    "carry_over",
)
_ROWS = {
    ("none", 0.0): (0.0, 0.0, 0.472, 0.0, 0.472, 0.0, 0.0, 0.457),
    ("adverse", 0.04): (0.0, -0.073, 0.337, -0.133, 0.470, 0.0, 0.15),
    ("random", 0.04): (0.013, -0.022, 0.429, -0.079, 0.508, 0.14, 0.02),
    ("favorable", 0.04): (0.292, 0.292, 0.552, 0.061, 0.491, 0.30, 0.0),
    ("adverse", 0.16): (0.001, -0.078, -0.048, -0.376, 0.328, 0.03, 0.78, -0.022),
    ("random", 0.16): (0.016, -0.077, -0.035, -0.523, 0.488, 0.02, 0.54, -0.041),
    ("favorable", 0.16): (0.791, 0.377, 0.261, -0.199, 0.460, 0.22, 0.13, 0.091),
    ("adverse", 0.48): (0.005, -0.078, -0.068, -0.142, 0.075, 0.04, 0.91, -0.099),
    ("random", 0.48): (0.015, -0.078, -0.074, -0.287, 0.213, 0.0, 0.95, -0.071),
    ("favorable", 0.48): (0.858, 0.468, 0.332, 0.050, 0.282, 0.50, 0.20, 0.287),
}


def figures(settings: DriftSettings) -> dict[str, float]:
    """The article's figures, if these are its settings."""
    if not settings.at_defaults(but=("direction", "delta", "published")):
        return {}
    return dict(zip(_COLUMNS, _ROWS.get((settings.direction, settings.delta), ()), strict=False))

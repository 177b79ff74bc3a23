"""The figures of "Looking where you looked before": 500 runs a cell, to two decimals or three."""

from drift_explorer.published import within_sampling_error
from drift_explorer.studies.inspection.settings import EQUAL, UNEQUAL, InspectionSettings

RUNS = 500
OUR_RUNS = 20_000
PUBLISHED = within_sampling_error(
    f"**inspection** cannot replay the article's {RUNS} runs, so ours has {OUR_RUNS:,} of its own. "
    "A figure matches if the gap is within the sampling error of both, plus rounding. The level "
    "is 95% for all figures together (Bonferroni).",
    {"runs": OUR_RUNS},
    their_runs=RUNS,
)
_FIGURES: dict[tuple[str, tuple[float, ...]], dict[str, float]] = {
    ("greedy", EQUAL): {"locked": 1, "mostly_a": 0.56, "share_q10": 0, "share_q90": 1},
    ("proportional", EQUAL): {
        "locked": 0.06,
        "within_10": 0.21,
        "share_q10": 0.14,
        "share_q90": 0.88,
    },
    ("per-visit", EQUAL): {
        "locked": 0,
        "within_10": 1,
        "share_mean": 0.499,
        "share_q10": 0.47,
        "share_q90": 0.53,
    },
    ("greedy", UNEQUAL): {"mostly_a": 0.46, "locked": 1, "within_10": 0},
    ("proportional", UNEQUAL): {
        "mostly_a": 0.26,
        "within_10": 0.21,
        "share_mean": 0.35,
        "share_q10": 0.07,
        "share_q90": 0.75,
    },
    ("per-visit", UNEQUAL): {
        "mostly_a": 0.03,
        "within_10": 1,
        "share_mean": 0.456,
        "share_q10": 0.43,
        "share_q90": 0.49,
    },
    ("greedy-per-visit", UNEQUAL): {"mostly_a": 0.30, "within_10": 0},
    ("explore", UNEQUAL): {"mostly_a": 0.08, "within_10": 0},
}


def figures(settings: InspectionSettings) -> dict[str, float]:
    """The article's figures, if these are its settings."""
    if isinstance(settings.rates, str) or not settings.at_defaults(but=("rule", "rates", "gap")):
        return {}
    found = _FIGURES.get((settings.rule, settings.rates), {})
    return {name: float(figure) for name, figure in found.items()}

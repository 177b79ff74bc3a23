"""What the drift study measures."""

from drift_explorer.engine.metrics import Metric

SLIGHT = 0.01  # learning up to this is too little to see in a picture
HEADLINE = (
    Metric(
        "false_fall",
        "false fall",
        "The score fell although the system learned.",
        "percent",
        "rate",
    ),
    Metric(
        "false_rise",
        "false rise",
        "The score rose, and more because the world moved than because the system learned.",
        "percent",
        "rate",
    ),
    Metric(
        "naive_total", "change", "The last score minus the first: all a dashboard shows.", "signed"
    ),
    Metric(
        "environment_total",
        "world",
        "What the world did: last round's plan today, minus the same plan last round. Summed.",
        "signed",
    ),
    Metric(
        "learning_total",
        "learning",
        "What the system earned: the new plan minus the old plan, both today. Summed.",
        "signed",
    ),
    Metric(
        "ruler_total",
        "evaluator",
        "What a new evaluator did to the scores. It takes a bridge reading to see it.",
        "signed",
    ),
    Metric(
        "frozen_peak",
        "frozen peak",
        "How far the first plan's score rose, at most, with no learning. Noise inflates it.",
        "signed",
    ),
    Metric("frozen_end", "frozen end", "The first plan's last score minus its first.", "signed"),
    Metric(
        "carry_over",
        "carry-over",
        "What memory is worth: the deployed arm's true score minus the reset arm's.",
        "signed",
    ),
    Metric(
        "true_environment_total",
        "true world",
        "The world's part without noise.",
        "signed",
    ),
    Metric("true_learning_total", "true learning", "The learning term without noise.", "signed"),
    Metric(
        "learning_bias",
        "winner's curse",
        "Measured learning minus true learning: a reading that won was partly lucky.",
        "signed",
    ),
)
METRICS = (
    *HEADLINE,
    *(
        Metric(name, name, "", "signed", final=False)
        for name in ("naive", "environment", "learning", "ruler", "deployed", "reset", "frozen")
    ),
    Metric(
        "marked_false_fall", "false fall, with more than slight learning", "", "percent", "rate"
    ),
    Metric("first_score", "first score", ""),
    Metric("largest_residual", "largest residual", "", statistic="largest"),
    Metric("largest_movement", "largest movement", "", statistic="largest"),
)

RIVALRY = (
    Metric(
        "gain_over_ours",
        "gain over ours",
        "Your searcher's true score minus ours in the same run, as a mean of the rounds.",
        "signed",
    ),
    Metric(
        "ahead_of_ours", "ahead", "Your searcher's gain over ours is above 0.", "percent", "rate"
    ),
    Metric(
        "behind_ours", "behind", "Your searcher's gain over ours is below 0.", "percent", "rate"
    ),
)
METRICS_BESIDE_OURS = (
    *METRICS,
    *RIVALRY,
    *(Metric(f"{whose}_true_score", "true score", "", final=False) for whose in ("your", "our")),
    *(Metric(f"{whose}_first_true_score", "first true score", "") for whose in ("your", "our")),
)

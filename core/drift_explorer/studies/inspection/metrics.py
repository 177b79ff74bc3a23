"""What the inspection study measures."""

from drift_explorer.engine.metrics import Metric

HEADLINE = (
    Metric(
        "mostly_worse",
        "wrong lead",
        "The district with the largest share is not one with the highest rate.",
        "percent",
        "rate",
        optional=True,
    ),
    Metric(
        "locked",
        "locked",
        "One district gets 95% of the visits or more. That may be the right district.",
        "percent",
        "rate",
    ),
    Metric(
        "within_10",
        "near truth",
        "Every share is less than 0.1 from its true share: its rate over the sum of the rates.",
        "percent",
        "rate",
    ),
    Metric("mostly_a", "mostly A", "A gets more than half of the visits.", "percent", "rate"),
    Metric("share_mean", "A's share", "The share of visits that the rule sets for A.", of="share"),
    Metric(
        "share_q10",
        "10th percentile",
        "In one run in ten, A's share is below this.",
        statistic="percentile",
        of="share",
        level=0.1,
    ),
    Metric(
        "share_q90",
        "90th percentile",
        "In one run in ten, A's share is above this.",
        statistic="percentile",
        of="share",
        level=0.9,
    ),
    Metric("found_total", "found", "Violations found by all visits.", "count"),
    Metric(
        "missed",
        "missed",
        "How many fewer that is than by always visiting the best district.",
        "count",
    ),
    Metric(
        "rate_error",
        "rate error",
        "How far the record's finds per visit are from the true rates, on average.",
    ),
    Metric(
        "recovered",
        "recovered",
        "Where the rates change, the right district leads on the last day.",
        "percent",
        "rate",
        optional=True,
    ),
    Metric(
        "days_misled",
        "days misled",
        "Days on which a wrong district leads: after a swap, or all along if rates are a function.",
        "count",
        optional=True,
    ),
)


def district_metrics(districts: int) -> list[Metric]:
    numbers = range(1, districts + 1) if districts > 2 else ()
    return [Metric(f"share_{number}", f"share of district {number}", "") for number in numbers]

"""The settings and the metrics of the fishing study."""

from dataclasses import dataclass

from drift_explorer.engine.metrics import Metric
from drift_explorer.settings.declaring import StudySettings, metric_setting, setting
from drift_explorer.settings.kinds import Number

# A metric has a name, a label and a line of help. Its `statistic` is "mean", a "rate" of flags, or
# a "percentile" of values from 0 to 1. Its `style` is "plain", "signed", "percent" or "count".
METRICS = (
    Metric(
        "false_alarm", "false alarm", "Some test is significant.", style="percent", statistic="rate"
    ),
    Metric("alarms", "alarms", "How many tests are significant."),
)


@dataclass(frozen=True)
class FishingSettings(StudySettings):
    """`StudySettings` adds `runs`, `seed`, `interval` and `samples`.

    If one setting leaves others with no effect, name them in the class's `idle`. The form then
    leaves them out, and to change one is refused.
    """

    subject = "fishing"

    # A default, a kind and a line of help. The other kinds are OneOf(("none", "per-test")) and
    # Switch(). A field that is not `prominent` waits behind "more" in the app's form.
    tests: int = setting(20, Number(1, 200, whole=True), "Metrics tested.", prominent=True)
    correlation: float = setting(0.0, Number(0, 1), "How alike the metrics are.", prominent=True)
    metric: str = metric_setting(METRICS)  # picks what a sweep draws

"""What there is to say of a report card."""

from drift_explorer.cautions import Wording

MEMBERS_LOST = Wording(
    "members_lost",
    "The new plan has no score for {names}, which the baseline has.",
    "pass",
    "Score them. If they are gone for good, leave them out with --where.",
)
MEMBERS_ADDED = Wording(
    "members_added", "The baseline does not have {names}, so those are not compared."
)
BASELINE_ERRED = Wording(
    "scores_missing",
    "The baseline's rows for {names} have no score, so a loss there would be unseen.",
    "pass",
    "Score them again. If the baseline cannot run them, give --trust scores_missing.",
)
SLICES_DIFFER = Wording(
    "items_differ",
    "{plans} have different items in a slice, so one may have had easier ones there.",
    "answer",
    "Slice by a column that belongs to the item, and not to a plan's answer.",
)
ROWS_MOVE_TOGETHER = Wording(
    "rows_move_together",
    "The nth rows of the suite's members rise and fall together, so they count as one run. If the "
    "log has a column of runs, name it with --run.",
)
MEMBERS_OPPOSED = Wording(
    "unlike_metrics",
    "The suite's members look like unlike metrics, and {names} may be better the other way.",
    "answer",
    "Name each with a --metric of its own. If they are alike, give --trust unlike_metrics.",
)

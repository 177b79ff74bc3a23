"""What there is to say of a history of rounds."""

from drift_explorer.cautions import Wording

NEWEST_MISSING = Wording(
    "newest_missing",
    "The newest round has no score or is cut off, so the check would judge an older one.",
    "answer",
    "Finish that round. To judge the log without it, give --trust newest_missing.",
)
ONLY_ITSELF = Wording(
    "newest_missing",
    "Nothing was compared: today's plan and the last are both called {plan}.",
    "pass",
    "Give each version a name of its own, and score the old one again beside the new.",
)
MISSING_RESCORE = Wording(
    "missing_rescore",
    "The previous plan was not scored in round {rounds}: that change is unattributed.",
)
NO_RESCORE = Wording("missing_rescore", "With no re-score, every change is unattributed.")
RESCORE_UNNAMED = Wording(
    "rescore_unnamed",
    "The column {column} was not used. If it has the re-scores, name it with --rescore.",
)
MISSING_ERROR = Wording(
    "missing_error", "Only some scores have a standard error or items, so learning has no interval."
)
ROUNDS_MISSING = Wording(
    "rounds_missing",
    "Rounds are missing before round {rounds}, as in a sampled export. What was learned in them "
    "may count as the world's. Export every round.",
)
PERIODS_SKIPPED = Wording(
    "periods_skipped", "No deployed plan was scored in {periods}, which the split passes over."
)
DEPLOYED_INFERRED = Wording(
    "deployed_inferred",
    "Each period's {rule} counts as deployed: {plans}. If not, give --deployed.",
)
RULER_CHANGED = Wording(
    "ruler_changed",
    "The evaluator changed in round {rounds}, and its effect counts as the world's.",
)
RULER_BRIDGED = Wording(
    "ruler_bridged", "The evaluator's effect in round {rounds} comes from {means}."
)
ORDER_MATTERS = Wording(
    "order_matters",
    "Learning is {forward} on the new periods but {reverse} on the old: plans fit their own time.",
)
NO_LASTING_GAIN = Wording(
    "no_lasting_gain",
    "The learning did not last: today's plan is worse than the first one, by {gap}.",
)
LAST_ROUND_WORSE = Wording(
    "last_round_worse",
    "The last round, {round}, was clearly for the worse: {loss}. To judge it alone, give --last 1.",
)
SEARCH_REPEATED = Wording(
    "winners_curse",
    "The official scores only repeat the search's, so each plan was chosen by the very score that "
    "it is credited with. That overstates learning.",
)
TAKEN_BACK = Wording(
    "winners_curse",
    "Much of the learning is gone when plans are scored again: the scores may be winners' luck, "
    "which overstates learning.",
)
CURSE_OR_DRIFT = Wording(
    "curse_or_drift",
    "Much of the learning is gone when plans are scored again. Drift and winners' luck both look "
    "so; a frozen plan would tell them apart.",
)
NEVER_WORSE = Wording(
    "selected_readings",
    "No change was for the worse, as when a plan is deployed only if it beats the last one on the "
    "logged score. That overstates learning.",
)

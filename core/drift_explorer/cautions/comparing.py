"""What there is to say of any comparison of plans, and of `versus` in particular."""

from drift_explorer.cautions import Wording

STATE_THE_DIRECTION = "Give --lower-is-better or --higher-is-better."
NAME_SUGGESTS_LOWER = Wording(
    "direction_unknown",
    "Higher is taken to be better, but the name {name} suggests otherwise.",
    "answer",
    STATE_THE_DIRECTION,
)
DIRECTION_NOT_KEPT = Wording(
    "direction_unknown",
    "Higher is taken to be better, but this tool's file does not say which way it searched.",
    "answer",
    STATE_THE_DIRECTION,
)
UNLIKE_METRICS = Wording(
    "unlike_metrics",
    "The items look like unlike metrics ({names}), and are averaged.",
    "answer",
    "Pick one with --score or --where. If they are test items, give --trust unlike_metrics.",
)
UNLIKE_SCALES = Wording(
    "unlike_scales",
    "One item is {times} times as large as another, so the mean hides what the small ones do.",
    "pass",
    "Judge the items one by one, with --where or --score. If their total is what counts, give "
    "--trust unlike_scales.",
)
ODD_CODE = Wording(
    "odd_scores",
    "The score {code} lies apart from all others, like a code for a failure, and is averaged.",
    "answer",
    "Empty those scores, or drop them with --where. If they are real, give --trust odd_scores.",
)
FAILED_STATUS = Wording(
    "odd_scores",
    "The {column} is {values} in {rows} whose score is averaged like any other.",
    "answer",
    "Drop them with --where. If their scores are real, give --trust odd_scores.",
)
SCORES_MISSING = Wording(
    "scores_missing",
    "The new plan lacks more scores than the old, and nothing bounds how bad those would be.",
    "pass",
    "Score them again. If they were lost by chance, give --trust scores_missing.",
)
FEW_SHARED = Wording(
    "items_differ",
    "{plans} share few items or none, so one may have had easier ones.",
    "answer",
    "Score both on the same items. If each one's were drawn at random, give --unpaired.",
)
SOME_NOT_SHARED = Wording(
    "items_differ", "{plans} are compared on the items that they share, which leaves out {items}."
)
FOLDS_UNKNOWN = Wording(
    "folds_unknown",
    "There are {count} splits, so the cross-validation may be repeated, which adds less than it "
    "seems to.",
    "answer",
    "Give --folds K, the number of folds in one cross-validation.",
)
ITEMS_REPEATED = Wording(
    "repeats_averaged", "An item's rows are averaged, and count as one item ({repeats})."
)
ROWS_ARE_REPEATS = Wording(
    "repeats_averaged",
    "Rows of the same plan count as its runs, and give its error ({repeats}). If they are test "
    "items give --item; if unlike things, pick with --where.",
)
SPREAD_POOLED = Wording(
    "spread_pooled",
    "Plans with few runs are taken to be as noisy as all runs in the log are on average.",
)
NOISE_UNUSED = Wording(
    "noise_unused", "Every score has its items or its error, so --noise has nothing to fill in."
)

NAME_THE_BASELINE = "Name the plan to beat with --baseline."
ORDER_IS_CHANCE = Wording(
    "baseline_unknown",
    "The plan {first} is taken for the baseline, but the log does not show which came first.",
    "answer",
    NAME_THE_BASELINE,
)
NAMES_SAY_OTHERWISE = Wording(
    "baseline_unknown",
    "The first plan, {first}, is taken for the baseline, but the name {other} suggests otherwise.",
    "answer",
    NAME_THE_BASELINE,
)
FIRST_HAS_NO_SCORE = Wording(
    "baseline_unknown",
    "The first plan, {first}, has no score, so {other} stands in as the baseline.",
    "answer",
    "Score it, or name another with --baseline.",
)
EVALUATORS_DIFFER = Wording(
    "evaluators_differ",
    "{plans} were not scored by the same evaluators.",
    "answer",
    "Score both with one, and pick it with --where. If they agree, give --trust evaluators_differ.",
)
PASSES_BY_LUCK = Wording(
    "winners_curse", "As scored the winner would pass, but the best of so many often does by luck."
)

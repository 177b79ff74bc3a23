"""The warnings and doubts of `recovery`."""

from drift_explorer.cautions import Wording

UNDETERMINED = Wording(
    "undetermined", "For {cells}, the oracle's gain may be nothing, so no interval bounds recovery."
)
FEW_GROUPS = Wording("few_groups", "With only {groups}, one odd {noun} can decide an interval.")
FEW_RESAMPLED = Wording(
    "few_groups",
    "With only {groups}, the bootstrap's intervals are too narrow; --interval analytic is safer.",
)
NO_GROUPS = Wording(
    "no_groups",
    "Each {noun} counts as independent. If some share an episode or a user, give --group.",
)
ORACLE_DERIVED = Wording(
    "oracle_derived",
    "There is no oracle column, so the oracle is the best of the baseline and the policies in each "
    "row. Recovery is then of what a choice among them could gain.",
)
ORACLE_BLANK = Wording(
    "oracle_blank", "The oracle is blank in {rows}, which count in the gain but not in recovery."
)
ORACLE_BEATEN = Wording(
    "oracle_beaten", "The oracle is beaten in {rows}, so recovery can pass 100%."
)
SUM_LEFT_OUT = Wording("rows_left_out", "{place} is the sum of the rows above it, and is left out.")
CASES_LEFT_OUT = Wording("rows_left_out", "Left out {cases} with no {lacking} ({names}).")

NAMED_LIKE_REWARDS = Wording(
    "direction_unknown",
    "The name {column} suggests that higher is better, but the numbers were taken as costs.",
    "answer",
    "Give --higher-is-better for rewards, or --lower-is-better for costs.",
)
ORACLE_WORSE = Wording(
    "direction_unknown",
    "The oracle is worse than the baseline if {direction} is better.",
    "answer",
    "Check the columns. If these are {others}, give {flag}. To judge the gain alone, give --oracle "
    "none.",
)
_IF_REAL = "If such {noun} are real, give --trust odd_scores. Else put in what they truly cost."
ODD_SCORES = Wording(
    "odd_scores",
    "{column} is {code} in {rows}, far from its other values: it may be a code for a failure.",
    "pass",
    _IF_REAL.format(noun="values"),
)
# A baseline that looks too good makes a sound policy fail.
ODD_BASELINE = ODD_SCORES._replace(doubts="answer")
FAILED_ROWS = Wording(
    "odd_scores",
    "{column} is {status} in {rows}, whose numbers count like any others.",
    "pass",
    _IF_REAL.format(noun="numbers"),
)
MAY_HIDE_HARM = Wording(
    "rows_left_out",
    "Harm could hide in {rows} left out as incomplete{slices}.",
    "pass",
    "Fill in what is missing. If it is missing by chance, give --trust rows_left_out.",
)
ROWS_DEPEND = Wording(
    "no_groups",
    "Rows with the same {column} may depend on each other, and the answer rests on their not "
    "doing so.",
    "answer",
    "Give --group {flag_value}, or --group none if the rows are independent.",
)
ROWS_COPIED = Wording(
    "no_groups",
    "Every row has exact copies, and the answer rests on counting them all.",
    "answer",
    "Remove the copies, or give --group none if each row was measured afresh.",
)
BOOTSTRAP_DECIDES = Wording(
    "few_groups",
    "With only {groups} the bootstrap is too narrow, and the answer rests on it.",
    "answer",
    "Give --interval analytic.",
)
FEW_WINS = Wording(
    "few_wins",
    "{cell} differs from the baseline in only {groups}, and luck alone could win them all.",
    "pass",
    "Log more {nouns}: it takes at least {least} in which the two differ.",
)
MIX_ONLY = Wording(
    "mix_only",
    "The mix may be all there is: the gain of {cell} over a random mix of the actions is {gain}.",
    "pass",
    "Compare it with choosing at random in the same shares, which needs no model. If any gain "
    "over the baseline will do, give --trust mix_only.",
)
ORACLE_UNKNOWN = Wording(
    "oracle_unknown",
    "With no oracle, a policy that never loses recovers 100%, however little it gains.",
    "pass",
    "Give --oracle {column}, or leave out --promote-at to judge the gain alone. If no other choice "
    "exists, give --trust oracle_unknown.",
)
ORACLE_PARTLY_UNKNOWN = Wording(
    "oracle_unknown",
    "Recovery could be far lower in the {rows} with no oracle.",
    "pass",
    "Fill in the oracle, or leave out --promote-at to judge the gain alone. If it is missing by "
    "chance, give --trust oracle_unknown.",
)
ORACLE_TOO_WEAK = Wording(
    "oracle_beaten",
    "The oracle is so far from the best in hindsight that the recovery of {cell} is overstated.",
    "pass",
    "Log the best cost as the oracle. If this column is the mark to reach, give --trust "
    "oracle_beaten.",
)

"""The warnings and the doubts of `audit`."""

from drift_explorer.cautions import Wording

RANKINGS_DIFFER = Wording(
    "rankings_differ",
    "{most} has the most finds, at {rate} a visit, but {best} has {best_rate} in {visits}.",
)
RATES_SHRUNK = Wording(
    "rates_shrunk",
    "A unit dropped after bad luck reads too low, as {units} may. The plan allows for that.",
)
NOT_SEEN_LATELY = Wording(
    "not_seen_lately",
    "The record is sure of a low rate for {units}, but nobody has looked lately.",
)
REFERENCE_DIFFERS = Wording(
    "reference_differs", "The reference contradicts the log's rate of {units}."
)
COUNTS = Wording("counts", "Finds are counts, with Poisson intervals.")
CLUMPED_COUNTS = Wording(
    "counts", "Finds are counts that come in clumps, so the intervals are wider than Poisson's."
)
GRADED = Wording("graded", "Finds are graded rewards: a rate is the mean reward of a visit.")
SHARED_TREND = Wording(
    "shared_trend",
    "Rates move with the period, and units were visited at different times, so the plain rate of "
    "{units} misleads. The check and the ranks use the adjusted rate.",
)
CASE_MIX = Wording(
    "case_mix",
    "Units were chosen for different cases, so the plain rate of {units} misleads. "
    "The check, the ranks and the plan use the adjusted rate.",
)
NOT_IN_ROSTER = Wording("not_in_roster", "The roster does not list {units}.")
ROSTER_DATES = Wording(
    "roster_dates",
    "The roster's {column} is not used. Write it as the log writes its periods, such as {period}.",
)
ODD_DATE = Wording(
    "odd_date", "{dates} looks like a placeholder for no date, so that is left out: {rows}."
)
LATE_UNUSED = Wording(
    "late_propensities",
    "Propensities begin midway, and show no choice by the case. So units are compared within "
    "periods, on all rows.",
)
RATES_CHANGED = Wording(
    "rates_changed",
    "The units' standing has changed, so the plan and the yields rest on the last {periods}.",
)

# Each of these is a warning, and has a doubt below for where a pass rests on it.
STRAY = Wording(
    "stray_label",
    "{units} is on a few rows only, and never had a fair share of a period. It is taken for a "
    "slip: if it is a unit, list it in a --roster.",
)
TURNOVER = Wording(
    "turnover", "Visits to {units} stopped, and new units came. They are taken to have closed."
)
PENDING = Wording(
    "pending_outcomes",
    "There is no outcome for {visits}. Such visits count in the shares, and not in the rates.",
)
ALL_CERTAIN = Wording(
    "no_overlap",
    "Every propensity is 1: no other unit could have been chosen, so no weighting gives the rate "
    "under even visits. Choose at random now and then.",
)
SOME_CERTAIN = Wording(
    "no_overlap",
    "The propensity is 1 in {rows}: no other unit could have had those cases, and the weighted "
    "rates cannot allow for that.",
)
HEAVY_WEIGHT = Wording(
    "heavy_weight",
    "Row {row} has a propensity of {chance:.3g}, and its weight alone decides the weighted "
    "intervals. Check it, and keep chances off 0.",
)
LATE = Wording(
    LATE_UNUSED.code,
    "Propensities begin midway, so the adjusted rates leave out the {visits} before them.",
)
SPANNING = Wording(
    "visit_spans_periods",
    "{visits} had rows in several periods, and count in the first. "
    "If those were other visits, add the date to --visit-id.",
)

PROMISING_STRAY = Wording(
    STRAY.code,
    "{units} is on a few rows only. It may be a slip, or a good new unit that was not tried again.",
    "pass",
    "If it is a unit, visit it again and list it in a --roster. "
    "If it is a slip, give --trust stray_label.",
)
DOUBTFUL_TURNOVER = Wording(
    TURNOVER.code,
    "Visits to {units} stopped, and they could well be better. But new units came, so they may "
    "have closed.",
    "pass",
    "Say when each unit was open, in a --roster with columns opened and closed; "
    "or give --trust turnover.",
)
DECISIVE_PENDING = Wording(
    PENDING.code,
    "There is no outcome for {visits}, and those outcomes could show a neglected unit to be "
    "better.",
    "pass",
    "Fill them in. If an outcome's absence says nothing of it, give --trust pending_outcomes.",
)
_LIKE_CASES = "If the units got like cases, give --trust no_overlap."
DECISIVE_ALL_CERTAIN = ALL_CERTAIN._replace(doubts="pass", remedy=_LIKE_CASES)
DECISIVE_SOME_CERTAIN = SOME_CERTAIN._replace(doubts="pass", remedy=_LIKE_CASES)
DECISIVE_WEIGHT = HEAVY_WEIGHT._replace(
    doubts="pass", remedy="Mend that row, or leave it out with --where; or --trust heavy_weight."
)
DECISIVE_LATE = LATE._replace(
    doubts="pass",
    remedy="Log more periods, or keep only those with propensities by --where. "
    "If the units got like cases, give --propensity none; or --trust late_propensities.",
)
MANY_SPANNING = SPANNING._replace(
    doubts="pass", remedy="Add the date to --visit-id, or give --trust visit_spans_periods."
)
UNPLACED = Wording(
    "unplaced_visits",
    "The visits in {rows} have no unit, date or kind. They are enough to hide a neglected unit.",
    "pass",
    "Fill them in. If they are like the other rows, give --trust unplaced_visits.",
)
NOT_COMPARED = Wording(
    "not_compared",
    "{units} was not visited in the same periods as the others, so the season may explain its "
    "rate.",
    "pass",
    "Visit it in the same period as the others, or gather periods with --every. "
    "If rates do not move with the period, give --trust not_compared.",
)
NOT_TRIED = Wording(
    "not_tried",
    "No such case ever went to {units}, though other kinds do.",
    "pass",
    "List the units that may take each kind in a --roster, or give --trust not_tried.",
)
NO_FINDS = Wording(
    "no_finds",
    "The visits are uneven and none found anything, so no unit can be compared with another.",
    "pass",
    "Check --found. If there was nothing to find, give --trust no_finds.",
)
FEW_VISITS = Wording(
    "few_visits",
    "One unit got nearly all the later visits, and {units} could well be better. But so few "
    "visits may have fallen that way by luck.",
    "pass",
    "Log more visits. If they were drawn at random, give --trust few_visits.",
)

_DOUBTS = (
    *(PROMISING_STRAY, DOUBTFUL_TURNOVER, DECISIVE_PENDING, DECISIVE_ALL_CERTAIN, DECISIVE_WEIGHT),
    *(MANY_SPANNING, UNPLACED, NOT_COMPARED, NO_FINDS, FEW_VISITS, DECISIVE_LATE, NOT_TRIED),
)
DOUBT_CODES = tuple(doubt.code for doubt in _DOUBTS)

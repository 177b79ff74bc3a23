"""What `track` has to say of how its scores were made."""

from drift_explorer.cautions import Wording

NOT_AN_ANCESTOR = Wording(
    "not_an_ancestor",
    "{revision} is not in the history of HEAD here, so what it gained since they parted counts "
    "against today's plan. For a pull request, compare its merge with HEAD^1.",
)
IGNORED_LEFT_OUT = Wording(
    "ignored_left_out", "Git ignores {names}, so neither plan has it. Name it in --data."
)
CHANGE_UNREAD = Wording(
    "change_unread", "The command read none of the files that differ between the plans."
)
CODE_UNREAD = Wording(
    "change_unread",
    "{file} has changed, but no such code of the old plan's copy was read, so both plans may have "
    "run one build or install from elsewhere.",
    "pass",
    "Build or install each copy with --setup, in a place of its own. If that code plays no part "
    "in the score, give --trust change_unread.",
)
OLD_RULER_UNUSED = Wording(
    "old_ruler_unused",
    "The command did not use the old ruler that was put in its way, so what the new one did is "
    "not measured. Let it open the ruler by a relative path.",
)
EARLIER_BASELINE = Wording(
    "earlier_baseline",
    "Today's plan is judged against {plan} of round {round}, since no plan has passed after it. "
    "To go on from today's all the same, give --accept.",
)
ACCEPTED = Wording(
    "accepted", "Today's plan is accepted, whatever the check says. The next is judged against it."
)
PLAN_KEPT = Wording(
    "plan_kept", "Today's plan is the incumbent now. It passed twice, the second time afresh."
)
PLAN_NOT_KEPT = Wording("plan_not_kept", "The last plan stays the incumbent.")
PASSED_ONLY_ONCE = Wording(
    "plan_not_kept",
    "The last plan stays the incumbent. Today's passed once, but not when both were scored afresh.",
)
LOSSES_ADD_UP = Wording(
    "losses_add_up",
    "The losses add up: since the best plan, {plan} in round {round}, they come to {loss}. That "
    "is beyond the tolerance.",
)
EARLIER_PAIRS = Wording(
    "earlier_pairs",
    "The verdict also rests on {pairs} from earlier calls on these two plans, and its interval "
    "allows for trying again.",
)
PAIRS_DISAGREE = Wording(
    "pairs_disagree",
    "This call's own pairs say the opposite of the {pairs} from earlier calls on these two plans.",
    "answer",
    "If something that both plans use has changed, name it in --data, which starts afresh. "
    "Otherwise run it again, to add more pairs.",
)
INTERRUPTED = Wording("stopped_early", "It was interrupted after {pairs}.")
OUT_OF_TIME = Wording(
    "stopped_early", "The time of --give-up-after, {time}, ran out after {pairs}."
)
MOST_PAIRS_RUN = Wording("stopped_early", "It stopped after {pairs}, at the limit for one call.")
REPEATS_ADD_LITTLE = Wording(
    "stopped_early",
    "It stopped after {pairs}: what keeps it open is the items, and not the repeats.",
)

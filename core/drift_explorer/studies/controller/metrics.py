"""What the controller study measures."""

from drift_explorer.terms import Term

# What a sweep can show.
HEADLINE = (
    Term(
        "online_recovery",
        "online recovery",
        "Recovery over the whole horizon, when the controller's own choices make its next inputs.",
        "percent",
    ),
    Term(
        "offline_recovery",
        "offline recovery",
        "Recovery on held-out states that another policy led to.",
        "percent",
    ),
    Term(
        "corrected_recovery",
        "corrected recovery",
        "Online recovery after the correction, on fresh seeds.",
        "percent",
    ),
)
TERMS = (
    Term(
        "recovery",
        "recovery",
        "How much of the oracle's saving over the fixed action a policy keeps. 100% is the oracle, "
        "0% the fixed action, and below 0% it does harm.",
        "percent",
    ),
    *HEADLINE,
    Term(
        "drop",
        "drop",
        "Offline recovery minus online recovery. Its three causes add up to it.",
        "percent",
    ),
    Term(
        "drop_starting_states",
        "unfamiliar start",
        "The part of the drop from starting where the rollouts start, still for one step.",
        "percent",
    ),
    Term(
        "drop_horizon",
        "more steps",
        "The part from going on for the whole horizon, while no error reaches the next step.",
        "percent",
    ),
    Term(
        "drop_feedback",
        "own errors",
        "The part from each policy's choices making its own next states.",
        "percent",
    ),
    Term(
        "harmful_share",
        "runs that do harm",
        "Of several runs, the share whose own interval of online recovery lies below 0%.",
        "percent",
    ),
    Term(
        "below_fixed_share",
        "runs below 0%",
        "The share whose online recovery is below 0%, clearly or not.",
        "percent",
    ),
    Term(
        "cost",
        "cost",
        "What the world charges. On the boat: how far the mixture is from the exact belief (KL), "
        "plus the work's price.",
    ),
    Term("agreement", "agrees", "How often the controller picks the oracle's action.", "percent"),
    Term("regret", "regret", "The cost of the chosen action minus that of the best one."),
    Term(
        "loop_cut_regret",
        "loop cut",
        "The regret if branch, not the controller, carries the belief. The rest is feedback.",
    ),
    Term(
        "mode_drop",
        "mode drops",
        "A basin holds at least 5% of the exact belief, and the mixture under a fifth of that.",
        "percent",
    ),
    Term("basin_error", "basin error", "The belief that is in a wrong basin. A basin is 2π wide."),
    Term("worst_5", "worst 5%", "The mean cost of the costliest twentieth of the rollouts."),
)

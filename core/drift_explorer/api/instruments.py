"""A function for each instrument.

`make signatures` writes this file from the settings. Change them, and not this.
"""

from collections.abc import Sequence

from drift_explorer.api.calls import LogSource, measure_log
from drift_explorer.result import Result


def split(
    log: LogSource,
    /,
    *,
    where: str | Sequence[str] | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
    decimal: str = "auto",
    dates: str = "auto",
    keep_case: bool = False,
    item: str | Sequence[str] | None = None,
    group: str | Sequence[str] | None = None,
    noise: float | None = None,
    sample_size: str | int | None = None,
    lower_is_better: bool = False,
    higher_is_better: bool = False,
    unpaired: bool = False,
    min_effect: float = 0.0,
    tolerance: float | str | None = None,
    run: str | Sequence[str] | None = None,
    folds: int | None = None,
    round: str | Sequence[str] | None = None,
    score: str | None = None,
    metric: str | None = None,
    rescore: str | None = None,
    period: str | Sequence[str] | None = None,
    plan: str | Sequence[str] | None = None,
    matrix: bool = False,
    frozen: str | None = None,
    evaluator: str | Sequence[str] | None = None,
    bridge: str | None = None,
    commit: str | None = None,
    score_error: str | None = None,
    rescore_error: str | None = None,
    fresh: bool = False,
    deployed: str | None = None,
    order: str | Sequence[str] | None = None,
    last: int | None = None,
    keep_up: bool = False,
    trust: str | Sequence[str] | None = None,
    interval: str = "fixed",
) -> Result:
    """How much of my score change did my system earn?

    A column is found under its setting's own name, unless you name another.

    Args:
        log: A path, a folder, a pattern or a data frame, or a list of them.
        where: Keep only the rows that meet it. Also != > >= < <=, and ~ for contains.
        no_header: The file has no row of names. Columns are 1, 2, 3.
        sheet: The sheet of an xlsx file.
        rows: The list that holds the rows, in a JSON object.
        encoding: The encoding of the text, such as cp1250.
        decimal: The decimal mark, where 1,234 leaves it open. One of auto, point or comma. Default:
            auto.
        dates: The order in dates, where 01/02/2024 leaves it open; none keeps numbers as numbers.
            One of auto, day-first, month-first, year-first or none. Default: auto.
        keep_case: Labels that differ only in letter case stay apart.
        item: The test item, where a reading has a row for each.
        group: Items of one group depend on each other, as a passage's questions do.
        noise: The standard deviation of one reading; 0 if readings are exact.
        sample_size: The score is a pass rate over this many items.
        lower_is_better: Turns the verdict round, not the signs.
        higher_is_better: Says so, where a name or a tool leaves doubt.
        unpaired: Each plan had items of its own, drawn at random.
        min_effect: The check needs more learning than this. Default: 0.
        tolerance: The check asks only for no loss beyond this; 5% is of the old plan's score.
        run: The seed, process or training run that a row is from.
        folds: The items are the splits of so many folds.
        round: With one row per round: the round, as a number or a date.
        score: The score of the round's deployed plan, or of the row's plan. A condition gives 1 or
            0.
        metric: The one metric to follow, of a ledger that has several, or of a table.
        rescore: Last round's plan, scored in this round. `none` leaves it out.
        period: With one row per score: when it was taken.
        plan: Which plan was scored.
        matrix: Plans down, periods across.
        frozen: The first plan, scored in this round.
        evaluator: The version of the evaluator.
        bridge: Last round's plan, scored in this round by the previous evaluator.
        commit: Scores alone: the git commit that was scored, to say which two to compare.
        score_error: The standard error of the score.
        rescore_error: The standard error of the re-score.
        fresh: Every score was taken after its plan was chosen, and took no part in that.
        deployed: The deployed plans in order, as a,b,c; or a column or condition that marks their
            rows.
        order: The order of time: as in the file, or as listed.
        last: The check looks at this many last rounds, not all.
        keep_up: The check requires that the score's level has not fallen.
        trust: I have checked this doubt, and the log is sound: odd_scores or unlike_metrics or
            unlike_scales or scores_missing or tool_disagrees or newest_missing.
        interval: sequential is wider, and stays valid if you check after every round. One of fixed
            or sequential. Default: fixed.

    Returns:
        The Result, with the verdict, the estimates and the checks.

    Raises:
        InputError: A setting or the log cannot be used. It names the cause and the remedy.
    """
    return measure_log("split", locals())


def audit(
    log: LogSource,
    /,
    *,
    where: str | Sequence[str] | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
    decimal: str = "auto",
    dates: str = "auto",
    keep_case: bool = False,
    unit: str | Sequence[str] | None = None,
    found: str | Sequence[str] | None = None,
    visits: str | None = None,
    period: str | Sequence[str] | None = None,
    every: str = "day",
    order: str | Sequence[str] | None = None,
    counts: bool = False,
    visit_id: str | Sequence[str] | None = None,
    propensity: str | None = None,
    by: str | Sequence[str] | None = None,
    reference: LogSource | None = None,
    roster: LogSource | None = None,
    goal: str = "find",
    next_visits: int | None = None,
    floor: float | None = None,
    trust: str | Sequence[str] | None = None,
    seed: int = 0,
) -> Result:
    """Has my allocation locked in?

    A column is found under its setting's own name, unless you name another.

    Args:
        log: A path, a folder, a pattern or a data frame, or a list of them.
        where: Keep only the rows that meet it. Also != > >= < <=, and ~ for contains.
        no_header: The file has no row of names. Columns are 1, 2, 3.
        sheet: The sheet of an xlsx file.
        rows: The list that holds the rows, in a JSON object.
        encoding: The encoding of the text, such as cp1250.
        decimal: The decimal mark, where 1,234 leaves it open. One of auto, point or comma. Default:
            auto.
        dates: The order in dates, where 01/02/2024 leaves it open; none keeps numbers as numbers.
            One of auto, day-first, month-first, year-first or none. Default: auto.
        keep_case: Labels that differ only in letter case stay apart.
        unit: What gets visited: a district, a shop, an item.
        found: A 0/1, count or reward column; or a condition, such as results=Fail; may be repeated.
        visits: Visits, where a row is a total.
        period: When the visit was made.
        every: Dates are gathered into these. One of day, week or month. Default: day.
        order: The order of time: as in the file, or as listed.
        counts: One visit can find several; `visits` may be any exposure, such as money.
        visit_id: Rows with the same value are one visit: a find if any row is.
        propensity: The chance with which the unit was chosen.
        by: Each kind of case in this column is taken by itself.
        reference: An independent or random sample with the same columns.
        roster: All units, visited or not, with columns size, opened and closed if known.
        goal: What the plan is for: to find the most, or to learn every unit's rate. One of find or
            learn. Default: find.
        next_visits: Visits to plan: an average period's, or else 100.
        floor: The share of the plan that is spread evenly: 0.1, or what keeps all units measured.
        trust: I have checked this doubt, and the log is sound: stray_label or turnover or
            pending_outcomes or no_overlap or heavy_weight or visit_spans_periods or unplaced_visits
            or not_compared or no_finds or few_visits or late_propensities or not_tried.
        seed: The seed of the plan's draw. Default: 0.

    Returns:
        The Result, with the verdict, the estimates and the checks.

    Raises:
        InputError: A setting or the log cannot be used. It names the cause and the remedy.
    """
    return measure_log("audit", locals())


def recovery(
    log: LogSource,
    /,
    *,
    where: str | Sequence[str] | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
    decimal: str = "auto",
    dates: str = "auto",
    keep_case: bool = False,
    baseline: str | None = None,
    policy: str | Sequence[str] | None = None,
    oracle: str | None = None,
    group: str | Sequence[str] | None = None,
    by: str | Sequence[str] | None = None,
    higher_is_better: bool = False,
    lower_is_better: bool = False,
    actions: str | Sequence[str] | None = None,
    chosen: str | Sequence[str] | None = None,
    item: str | Sequence[str] | None = None,
    action: str | Sequence[str] | None = None,
    score: str | None = None,
    promote_at: float | None = None,
    trust: str | Sequence[str] | None = None,
    interval: str = "analytic",
    seed: int = 0,
) -> Result:
    """How much of the oracle's gain does my policy recover?

    A column is found under its setting's own name, unless you name another.

    Args:
        log: A path, a folder, a pattern or a data frame, or a list of them.
        where: Keep only the rows that meet it. Also != > >= < <=, and ~ for contains.
        no_header: The file has no row of names. Columns are 1, 2, 3.
        sheet: The sheet of an xlsx file.
        rows: The list that holds the rows, in a JSON object.
        encoding: The encoding of the text, such as cp1250.
        decimal: The decimal mark, where 1,234 leaves it open. One of auto, point or comma. Default:
            auto.
        dates: The order in dates, where 01/02/2024 leaves it open; none keeps numbers as numbers.
            One of auto, day-first, month-first, year-first or none. Default: auto.
        keep_case: Labels that differ only in letter case stay apart.
        baseline: The cost of what you would do without the policy; or one of the actions.
        policy: The cost under a policy. May be repeated.
        oracle: The cost of the best choice in hindsight; else the best of the other columns.
        group: Rows of one group may depend on each other.
        by: Give a figure for each value, such as offline and online.
        higher_is_better: The columns are rewards, not costs.
        lower_is_better: They are costs, whatever their names say.
        actions: In place of policy and oracle: a cost column for each action.
        chosen: The column that names the chosen action, or marks its row. May be repeated.
        item: With a row for each case and action: the case.
        action: The action of such a row.
        score: The cost or reward of such a row.
        promote_at: The recovery that `check` requires; else any clear gain will do.
        trust: I have checked this doubt, and the log is sound: odd_scores or rows_left_out or
            oracle_unknown or oracle_beaten or mix_only.
        interval: How 95% intervals are made: by formula, or from 2,000 resamples. One of analytic
            or bootstrap. Default: analytic.
        seed: The seed of the bootstrap. Default: 0.

    Returns:
        The Result, with the verdict, the estimates and the checks.

    Raises:
        InputError: A setting or the log cannot be used. It names the cause and the remedy.
    """
    return measure_log("recovery", locals())


def versus(
    log: LogSource,
    /,
    *,
    where: str | Sequence[str] | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
    decimal: str = "auto",
    dates: str = "auto",
    keep_case: bool = False,
    item: str | Sequence[str] | None = None,
    group: str | Sequence[str] | None = None,
    noise: float | None = None,
    sample_size: str | int | None = None,
    lower_is_better: bool = False,
    higher_is_better: bool = False,
    unpaired: bool = False,
    min_effect: float = 0.0,
    tolerance: float | str | None = None,
    run: str | Sequence[str] | None = None,
    folds: int | None = None,
    metric: str | Sequence[str] | None = None,
    by: str | Sequence[str] | None = None,
    suite: str | Sequence[str] | None = None,
    plan: str | Sequence[str] | None = None,
    score: str | Sequence[str] | None = None,
    baseline: str | None = None,
    evaluator: str | Sequence[str] | None = None,
    trust: str | Sequence[str] | None = None,
    items_of: str | None = None,
) -> Result:
    """It scored best. Is it the best?

    A column is found under its setting's own name, unless you name another.

    Args:
        log: A path, a folder, a pattern or a data frame, or a list of them. Or a dict of
            each plan's scores, paired by position.
        where: Keep only the rows that meet it. Also != > >= < <=, and ~ for contains.
        no_header: The file has no row of names. Columns are 1, 2, 3.
        sheet: The sheet of an xlsx file.
        rows: The list that holds the rows, in a JSON object.
        encoding: The encoding of the text, such as cp1250.
        decimal: The decimal mark, where 1,234 leaves it open. One of auto, point or comma. Default:
            auto.
        dates: The order in dates, where 01/02/2024 leaves it open; none keeps numbers as numbers.
            One of auto, day-first, month-first, year-first or none. Default: auto.
        keep_case: Labels that differ only in letter case stay apart.
        item: The test item, where a reading has a row for each.
        group: Items of one group depend on each other, as a passage's questions do.
        noise: The standard deviation of one reading; 0 if readings are exact.
        sample_size: The score is a pass rate over this many items.
        lower_is_better: Turns the verdict round, not the signs.
        higher_is_better: Says so, where a name or a tool leaves doubt.
        unpaired: Each plan had items of its own, drawn at random.
        min_effect: The check needs more learning than this. Default: 0.
        tolerance: The check asks only for no loss beyond this; 5% is of the old plan's score.
        run: The seed, process or training run that a row is from.
        folds: The items are the splits of so many folds.
        metric: A column, a printed key, f1(TRUTH,GUESS), auc(TRUTH,SCORE) or p95(X). Repeat it to
            judge several: the first must be better, or each within its tolerance.
        by: Slices of the test set, of which none may be worse.
        suite: Unlike things, such as benchmarks, compared as ratios.
        plan: Which plan was scored.
        score: The score. Several columns, or a pattern, are items with `plan`, and plans without.
        baseline: The plan to beat; else the log's first.
        evaluator: The judge or the version of the test set.
        trust: I have checked this doubt, and the log is sound: odd_scores or unlike_metrics or
            unlike_scales or scores_missing or tool_disagrees or evaluators_differ or process_noise.
        items_of: List the items that moved in a row of the card, or in all, with the log's other
            columns.

    Returns:
        The Result, with the verdict, the estimates and the checks.

    Raises:
        InputError: A setting or the log cannot be used. It names the cause and the remedy.
    """
    return measure_log("versus", locals())

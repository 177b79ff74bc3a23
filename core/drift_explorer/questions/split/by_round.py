"""A log with a row for each round, or several: one for each item or repeat."""

import numpy as np

from drift_explorer.arrays import Flags, Floats, Integers
from drift_explorer.cautions import split as cautions
from drift_explorer.questions.gathering import (
    Gathering,
    ItemColumns,
    doubt_failed_rows,
    errors_in,
    logged_metric,
)
from drift_explorer.questions.split.guards import (
    check_size,
    doubt_the_newest,
    gaps_before,
    refuse_twins,
)
from drift_explorer.questions.split.rounds import LoggedRound, RoundLog
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.columns.periods import AS_IN_FILE, periods
from drift_explorer.sources.columns.rows import Rows
from drift_explorer.sources.log import Log
from drift_explorer.sources.suggestion import in_layout
from drift_explorer.sources.words import MISSING, normalized, quoted

READINGS = ("score", "rescore", "frozen", "bridge")


def read_row_per_round(log: Log, settings: SplitSettings) -> RoundLog:
    """The rounds of a log whose rows each have a score, and perhaps a re-score."""
    header = log.header
    in_file_order = normalized(settings.order or "") == AS_IN_FILE
    when = header.several("round", settings.round, required=not in_file_order)
    score = header.one("score", settings.score)
    measured: dict[str, int | None] = {"score": score}
    for name in (*READINGS[1:], "score_error", "rescore_error"):
        measured[name] = header.optional(name, getattr(settings, name))
    has_rescores = measured["rescore"] is not None
    commit = None if has_rescores else header.optional("commit", settings.commit)
    plan = header.several("plan", settings.plan)
    evaluator = header.several("evaluator", settings.evaluator)
    flag = header.optional("deployed", settings.deployed) if settings.deployed else None
    columns = ItemColumns.of(header, settings)
    asked = [*when, *measured.values(), *plan, *evaluator, flag, commit, *columns.all]
    rows = log.rows(asked, [columns.status])

    nothing = np.full(len(rows.kept), np.nan)
    values = {}
    for name in READINGS:
        column = measured[name]
        values[name] = nothing if column is None else rows.numbers(column)
    score_errors = errors_in(rows, measured["score_error"])
    rescore_errors = errors_in(rows, measured["rescore_error"])
    # A candidate that did not go live earned nothing: the round's score is the incumbent's.
    stayed = _not_deployed(rows, flag, values["rescore"])
    if stayed.any():
        values["score"] = np.where(stayed, values["rescore"], values["score"])
        if score_errors is not None and rescore_errors is not None:
            score_errors = np.where(stayed, rescore_errors, score_errors)
    unscored = np.isnan(values["score"])
    is_unscored = False
    if not when:
        is_unscored = bool(unscored[rows.kept][-1:].any())
        rows.require(unscored, [score])
    times = periods(rows, when, stated=settings.order)
    rows.require(times.codes < 0, when)
    in_scored_round = np.isin(times.codes, times.codes[rows.kept & ~unscored])
    is_unscored |= not in_scored_round[np.where(rows.kept, times.codes, -1).argmax()]
    rows.require(~in_scored_round, [score])
    check_size(rows.kept_names(times))
    # An item with no score is still gathered, so that its absence is noticed.
    blank = unscored & np.isnan(values["rescore"])
    rows_in_round = np.bincount(times.codes[rows.kept & ~blank])
    if not has_rescores and settings.rescore is None:
        _look_for_rescores(rows, settings, has_repeats=not columns.item and rows_in_round.max() > 1)
    if not columns.item and (rows_in_round > 1).sum() <= (rows_in_round == 1).sum():
        rows.require(blank, [score])
        # Repeats come in most rounds. An odd second row is a slip.
        remedy = "Keep one of them, pick with --where, or use --period if a row is one reading."
        refuse_twins(rows, times.codes[rows.kept], "round", remedy)
    elif (rows_in_round > 1).any():
        columns.require(rows, settings)
    plans, plan_names = _known_names(rows, plan)
    rulers = _known_names(rows, evaluator).codes

    present, places = np.unique(times.codes[rows.kept], return_inverse=True)
    gathering = Gathering.of(rows, rows.kept, places, columns, settings)
    first_rows = gathering.order[np.searchsorted(gathering.places, np.arange(len(present)))]
    _refuse_mixed(rows, gathering, first_rows, [(plan, plans), (evaluator, rulers)])
    if flag is not None:
        _refuse_mixed(rows, gathering, first_rows, [([flag], stayed.astype(int))])
    rows.require(blank, [score])
    doubt_failed_rows(rows, columns.status, values["score"], settings.stated_sign or 1)
    doubt_the_newest(
        rows, is_unscored, lambda: int(periods(rows, when, stated=settings.order).codes.argmax())
    )
    # The old plans are as noisy as the re-score, which the first round lacks.
    old_errors = rescore_errors
    if score_errors is not None and rescore_errors is not None:
        old_errors = np.where(np.isnan(values["rescore"]), score_errors, rescore_errors)
    scores = gathering.readings(values["score"], score_errors)
    rescores = gathering.readings(values["rescore"], rescore_errors)
    frozen = gathering.readings(values["frozen"], old_errors)
    bridges = gathering.readings(values["bridge"], old_errors)

    labels = [times.names[code] for code in present.tolist()]
    after_gap = gaps_before(labels)
    rulers = _evaluator_by_round(times.codes, rulers)[present]
    stayed = stayed[first_rows]
    plans = np.where(stayed, -1, plans[first_rows])
    commits = _commits(rows, commit, first_rows)
    rounds: list[LoggedRound] = []
    for index, today in enumerate(scores):
        assert today
        # After a round with no score, the re-score is of a plan that the log never read.
        follows = index > 0 and present[index] == present[index - 1] + 1
        rescore = rescores[index] if follows else None
        kept = follows and plans[index] >= 0 and plans[index] == plans[index - 1]
        same_name = bool(kept and not rescore)
        if same_name or (rescore and (stayed[index] or (kept and rescore.value == today.value))):
            rescore = today
        if evaluator:
            new_ruler = index > 0 and rulers[index - 1] >= 0 and rulers[index] != rulers[index - 1]
        else:
            new_ruler = bool(bridges[index])
        rounds.append(
            LoggedRound(
                labels[index],
                today,
                rescore,
                frozen[index],
                bool(new_ruler),
                bridges[index],
                after_gap=after_gap[index],
                plan=plan_names[plans[index]] if plans[index] >= 0 else "",
                same_name=same_name,
                commit=commits[index],
            )
        )
    metric = logged_metric(rows, [score], columns)
    return RoundLog(rounds, rows.account(), rows.warnings, metric, has_rescores)


def _look_for_rescores(rows: Rows, settings: SplitSettings, has_repeats: bool) -> None:
    """Warn or refuse, if a log with no column of re-scores seems to have them elsewhere."""
    header = rows.header
    free = [header.names[column] for column in header.free(header.names)]
    guesses = in_layout(SplitSettings, settings.layouts[1], free, {}, {}).settings
    if has_repeats and ("plan" in guesses or header.has("plan")):
        header.one("rescore", None)  # its error suggests a row a reading
    if "rescore" in guesses:
        rows.warnings.append(cautions.RESCORE_UNNAMED.to_caution(column=quoted(guesses["rescore"])))


def _commits(rows: Rows, column: int | None, first_rows: Integers) -> list[str]:
    """Each round's commit as it is written, or nothing."""
    if column is None:
        return [""] * len(first_rows)
    codes, names = rows.cells.texts(column)
    written = [names[code].strip() if code >= 0 else "" for code in codes[first_rows].tolist()]
    return ["" if normalized(name) in MISSING else name for name in written]


def _not_deployed(rows: Rows, column: int | None, rescores: Floats) -> Flags:
    """The rows of candidates that did not go live. The first plan needs no mark."""
    if column is None:
        return np.zeros(len(rescores), bool)
    marks = rows.numbers(column)
    is_clear = (marks == 0) | (marks == 1) | (np.isnan(marks) & np.isnan(rescores))
    rows.refuse(~is_clear, column, "is not true or false. Mend it.")
    stayed: Flags = marks == 0
    return stayed


def _known_names(rows: Rows, columns: list[int]) -> Labels:
    """Each row's name, with −1 where it is missing: two plans called NA are not one plan."""
    if not columns:
        return Labels(np.full(len(rows.kept), -1), [])
    labels = rows.labels(columns, warn=False)
    nameless = MISSING - {"none"}
    unknown = labels.where([normalized(name) in nameless for name in labels.names])
    return Labels(np.where(unknown | ~rows.kept, -1, labels.codes), labels.names)


def _evaluator_by_round(rounds: Integers, rulers: Integers) -> Integers:
    """Each round's evaluator, from each row's. An empty cell means "as before"."""
    named = (rounds >= 0) & (rulers >= 0)
    by_round = np.full(rounds.max() + 1, -1)
    by_round[rounds[named]] = rulers[named]
    last_named = np.maximum.accumulate(np.where(by_round >= 0, np.arange(len(by_round)), 0))
    return by_round[last_named]


def _refuse_mixed(
    rows: Rows,
    gathering: Gathering,
    first_rows: Integers,
    names: list[tuple[list[int], Integers]],
) -> None:
    """Refuse a round whose rows differ in a name: repeats are of one plan, by one evaluator."""
    for columns, codes in names:
        own, first = codes[gathering.order], codes[first_rows][gathering.places]
        if odd := gathering.order[(own != first) & (own >= 0) & (first >= 0)].tolist():
            fault = (
                "is not the only one in its round. Pick one with --where, or use --period if a "
                "row is one reading."
            )
            rows.refuse(odd, columns[0], fault)

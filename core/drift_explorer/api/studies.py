"""The functions that run a study, and each study's keywords.

`make signatures` writes this file from the settings. Change them, and not this.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from typing import Any, Literal, TypedDict, Unpack, overload

from drift_explorer.api.calls import LogSource, run_study, stream_study
from drift_explorer.result import Result


class DriftKeywords(TypedDict, total=False):
    direction: str | Iterable[str]
    delta: float | Iterable[float] | str
    rounds: int | Iterable[int] | str
    budget: int | Iterable[int] | str
    dimensions: int | Iterable[int] | str
    bumps: int | Iterable[int] | str
    width: float | Iterable[float] | str
    noise: float | Iterable[float] | str
    readings: str | Iterable[str]
    min_effect: float | Iterable[float] | str
    refresh_parent: bool | Iterable[bool] | str
    margin: float | Iterable[float] | str
    ruler_shift: float | Iterable[float] | str
    ruler_round: int | Iterable[int] | str
    bridge: bool | Iterable[bool] | str
    published: bool
    searcher: object
    with_: dict[str, Any] | str | None
    metric: str
    runs: int
    seed: int | Iterable[int] | str
    interval: str
    samples: bool


class InspectionKeywords(TypedDict, total=False):
    rule: object
    rates: object
    epsilon: float | Iterable[float] | str
    gap: float | Iterable[float] | str | None
    days: int | Iterable[int] | str
    visits: int | Iterable[int] | str
    reports: int | Iterable[int] | str
    deterrence: float | Iterable[float] | str
    detection: Iterable[float] | Iterable[Iterable[float]] | str | None
    expectation: float | Iterable[float] | str
    swap_day: int | Iterable[int] | str
    half_life: float | Iterable[float] | str
    with_: dict[str, Any] | str | None
    metric: str
    runs: int
    seed: int | Iterable[int] | str
    interval: str
    samples: bool
    from_log: LogSource | None
    next_visits: int | Iterable[int] | str | None
    floor: float | Iterable[float] | str | None
    where: str | Sequence[str] | None
    no_header: bool
    sheet: str | None
    rows: str | None
    encoding: str | None
    decimal: str
    dates: str
    keep_case: bool
    unit: str | Sequence[str] | None
    found: str | Sequence[str] | None
    period: str | Sequence[str] | None
    every: str
    order: str | Sequence[str] | None
    counts: bool
    visit_id: str | Sequence[str] | None
    propensity: str | None
    by: str | Sequence[str] | None
    reference: LogSource | None
    roster: LogSource | None


class ControllerKeywords(TypedDict, total=False):
    world: object
    policy: object
    horizon: int | Iterable[int] | str
    episodes: int | Iterable[int] | str
    corpus: float | Iterable[float] | str
    behaviour: str | Iterable[str]
    work_price: float | Iterable[float] | str
    schedule: str
    target: str | Iterable[str]
    start_behaviour: str | Iterable[str]
    process_noise: float | Iterable[float] | str
    observation_noise: float | Iterable[float] | str
    persistence: float | Iterable[float] | str
    reach: int | Iterable[int] | str
    promote_at: float | Iterable[float] | str
    folds: int | Iterable[int] | str
    gate: bool | Iterable[bool] | str
    with_: dict[str, Any] | str | None
    metric: str
    runs: int
    seed: int | Iterable[int] | str
    interval: str
    samples: bool


@overload
def run(
    study: Literal["drift"],
    /,
    *,
    preset: str | None = None,
    workers: int | Executor = 1,
    **settings: Unpack[DriftKeywords],
) -> Result: ...


@overload
def run(
    study: Literal["inspection"],
    /,
    *,
    preset: str | None = None,
    workers: int | Executor = 1,
    **settings: Unpack[InspectionKeywords],
) -> Result: ...


@overload
def run(
    study: Literal["controller"],
    /,
    *,
    preset: str | None = None,
    workers: int | Executor = 1,
    **settings: Unpack[ControllerKeywords],
) -> Result: ...


@overload
def run(
    study: str, /, *, preset: str | None = None, workers: int | Executor = 1, **settings: Any
) -> Result: ...


def run(
    study: str, /, *, preset: str | None = None, workers: int | Executor = 1, **settings: Any
) -> Result:
    """Run a study to its end, and give the Result.

    Args:
        study: Its name: "drift", "inspection", "controller".
        preset: A named set of settings, which other keywords override.
        workers: A number of processes, where 1 is this one, or any Executor. It never changes a
            result. A script that starts processes needs `if __name__ == "__main__":`.
        **settings: Those of the study, below. Most also take a list, or a range such as
            "0:0.6:0.05", and the Result then has a cell for each combination.

    Raises:
        InputError: A setting cannot be used. It names the cause and the remedy.
        WorkerError: The work could not be finished, through no fault of the input.

    Settings of "drift":
        direction: Where the bumps move: away from the first plan, at random, or toward it. One of
            adverse, random or favorable. Default: adverse,random,favorable.
        delta: How far each bump moves in a round. The terrain runs from −1 to 1. Default:
            0,0.04,0.16,0.48.
        rounds: Rounds of search and deployment. Default: 6.
        budget: Evaluations in a round, the re-score among them. Default: 48.
        dimensions: Numbers that make up a plan. Default: 6.
        bumps: Bumps in the terrain. Default: 12.
        width: The width of a bump. Default: 0.18.
        noise: The standard deviation of the error in every evaluation. Default: 0.
        readings: Report the evaluations that picked the plan, or pay for two new ones afterwards.
            One of selected or fresh. Default: selected.
        min_effect: An illusion counts only if it is larger than this. Default: 0.
        refresh_parent: The re-score also becomes the score that children must beat.
        margin: A challenger must win by more than this. Default: 0.
        ruler_shift: A new evaluator scores this much higher. The search never sees it. Default: 0.
        ruler_round: The first round with the new evaluator. Default: 4.
        bridge: Pay for one reading by the old evaluator in the round of the change.
        published: Use the article's own 100 runs, with bootstrap intervals and samples.
        searcher: Who searches. Your own, as FILE.py:NAME, is compared with ours. One of ours, or
            your own as FILE.py:NAME. Default: ours.
        with_: Keyword arguments for your own searcher, such as temperature=10,50. Each can be
            swept.
        metric: What the curve or map of a sweep shows. One of false-fall, false-rise, naive-total,
            environment-total, learning-total, ruler-total, frozen-peak, frozen-end, carry-over,
            true-environment-total, true-learning-total, learning-bias, gain-over-ours,
            ahead-of-ours or behind-ours. Default: false-fall.
        runs: Independent runs in each cell. Default: 2000.
        seed: The master seed. The same seed gives the same numbers. Default: 0.
        interval: How 95% intervals are made: by formula, or from 2,000 resamples. One of analytic
            or bootstrap. Default: analytic.
        samples: Keep every run's metrics in the export.

    Settings of "inspection":
        rule: How the record decides where the day's visits go. One of greedy, proportional,
            per-visit, greedy-per-visit, explore, uniform, thompson, ucb, reweighted, model, or your
            own as FILE.py:NAME. Default: greedy,proportional,per-visit,greedy-per-visit,explore.
        rates: The chance that a visit meets a violation in each district, A first; or a function of
            the day, as FILE.py:NAME. Default: 0.1,0.1;0.1,0.12.
        epsilon: The share of visits that explore and model spread evenly. Default: 0.1.
        gap: Two districts, where B's rate is 1 + gap times A's.
        days: Days of inspections. Default: 365.
        visits: Visits a day. Default: 10.
        reports: People in each district who each day may report a violation, at its true rate.
            Default: 0.
        deterrence: How much of a district's rate goes away if it gets every visit. Default: 0.
        detection: The chance that a violation is noticed, in each district.
        expectation: How much more inspectors notice where the record is higher. Default: 0.
        swap_day: The day on which the rates reverse order; 0 for never. Default: 0.
        half_life: Days after which the record has half faded; 0 for never. Default: 0.
        with_: Keyword arguments for your own rule, such as temperature=10,50. Each can be swept.
        metric: What the curve or map of a sweep shows. One of mostly-worse, locked, within-10,
            mostly-a, share-mean, share-q10, share-q90, found-total, missed, rate-error, recovered
            or days-misled. Default: mostly-worse.
        runs: Independent runs in each cell. Default: 2000.
        seed: The master seed. The same seed gives the same numbers. Default: 0.
        interval: How 95% intervals are made: by formula, or from 2,000 resamples. One of analytic
            or bootstrap. Default: analytic.
        samples: Keep every run's metrics in the export.
        from_log: Rehearse the next 26 periods of this log of visits. The flags after this one need
            it.
        next_visits: Visits in each period: the log's average, or else 100.
        floor: The share of the plan that is spread evenly: 0.1, or what keeps all units measured.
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
        period: When the visit was made.
        every: Dates are gathered into these. One of day, week or month. Default: day.
        order: The order of time: as in the file, or as listed.
        counts: One visit can find several; `visits` may be any exposure, such as money.
        visit_id: Rows with the same value are one visit: a find if any row is.
        propensity: The chance with which the unit was chosen.
        by: Each kind of case in this column is taken by itself.
        reference: An independent or random sample with the same columns.
        roster: All units, visited or not, with columns size, opened and closed if known.

    Settings of "controller":
        world: Where it runs: the article's boat, or the road, our own illustration built to show
            harm. One of boat, road, or your own as FILE.py:NAME. Default: boat.
        policy: The policy to test, in any world but the boat. By default the world trains one. One
            of trained, or your own as FILE.py:NAME. Default: trained.
        horizon: Steps in a row online. In any world but the boat, the default is 20. Default: 4.
        episodes: Episodes to train on, and as many to test on, in any world but the boat. Default:
            2000.
        corpus: The size of the training corpus; 1 is the published 1,408 states. Default: 1.
        behaviour: Who carries the belief to the states of the corpus. One of branch, tempered-1,
            tempered-0.75, tempered-0.5, gaussian, skip, oracle, random or rule. Default: branch.
        work_price: λ, the cost of one unit of work. Default: 1.5e-05.
        schedule: Show probes that come on schedule, or at random. Both are always run. One of known
            or hazard. Default: known.
        target: The training target of the controller that goes online. One of conditional or raw.
            Default: conditional.
        start_behaviour: Who carries the belief to the start of a rollout. One of branch,
            tempered-1, tempered-0.75, tempered-0.5, gaussian, skip, oracle, random or rule.
            Default: gaussian.
        process_noise: q, the variance of the hidden value's step. Default: 0.1.
        observation_noise: r, the variance of an observation's error. Default: 0.1.
        persistence: a, how much of the hidden value carries over to the next step. Default: 1.
        reach: The exact belief's grid covers −reach to reach. Default: 24.
        promote_at: The promotion line: the test interval must lie above it. Default: 0.8.
        folds: Also rotate this many folds, with three training seeds. Default: 0.
        gate: Also test the gate: the corrected controller if known, else the rule.
        with_: Keyword arguments for your own world, such as temperature=10,50. Each can be swept.
        metric: What the curve or map of a sweep shows. One of online-recovery, offline-recovery or
            corrected-recovery. Default: online-recovery.
        runs: Repeats of the whole experiment. Several are pooled. Default: 1.
        seed: The master seed. The same seed gives the same numbers. Default: 0.
        interval: How 95% intervals are made: by formula, or from 2,000 resamples. One of analytic
            or bootstrap. Default: bootstrap.
        samples: Keep every run's metrics in the export.
    """
    return run_study(study, preset, workers, settings)


@overload
def stream(
    study: Literal["drift"],
    /,
    *,
    preset: str | None = None,
    workers: int | Executor = 1,
    **settings: Unpack[DriftKeywords],
) -> Iterator[Result]: ...


@overload
def stream(
    study: Literal["inspection"],
    /,
    *,
    preset: str | None = None,
    workers: int | Executor = 1,
    **settings: Unpack[InspectionKeywords],
) -> Iterator[Result]: ...


@overload
def stream(
    study: Literal["controller"],
    /,
    *,
    preset: str | None = None,
    workers: int | Executor = 1,
    **settings: Unpack[ControllerKeywords],
) -> Iterator[Result]: ...


@overload
def stream(
    study: str, /, *, preset: str | None = None, workers: int | Executor = 1, **settings: Any
) -> Iterator[Result]: ...


def stream(
    study: str, /, *, preset: str | None = None, workers: int | Executor = 1, **settings: Any
) -> Iterator[Result]:
    """Yield ever more precise Results of a study. The last is complete; stop early to cancel.

    Args:
        study: Its name: "drift", "inspection", "controller".
        preset: A named set of settings, which other keywords override.
        workers: A number of processes, where 1 is this one, or any Executor. It never changes a
            result. A script that starts processes needs `if __name__ == "__main__":`.
        **settings: Those of the study, below. Most also take a list, or a range such as
            "0:0.6:0.05", and the Result then has a cell for each combination.

    Raises:
        InputError: A setting cannot be used. It names the cause and the remedy.
        WorkerError: The work could not be finished, through no fault of the input.

    Settings of "drift":
        direction: Where the bumps move: away from the first plan, at random, or toward it. One of
            adverse, random or favorable. Default: adverse,random,favorable.
        delta: How far each bump moves in a round. The terrain runs from −1 to 1. Default:
            0,0.04,0.16,0.48.
        rounds: Rounds of search and deployment. Default: 6.
        budget: Evaluations in a round, the re-score among them. Default: 48.
        dimensions: Numbers that make up a plan. Default: 6.
        bumps: Bumps in the terrain. Default: 12.
        width: The width of a bump. Default: 0.18.
        noise: The standard deviation of the error in every evaluation. Default: 0.
        readings: Report the evaluations that picked the plan, or pay for two new ones afterwards.
            One of selected or fresh. Default: selected.
        min_effect: An illusion counts only if it is larger than this. Default: 0.
        refresh_parent: The re-score also becomes the score that children must beat.
        margin: A challenger must win by more than this. Default: 0.
        ruler_shift: A new evaluator scores this much higher. The search never sees it. Default: 0.
        ruler_round: The first round with the new evaluator. Default: 4.
        bridge: Pay for one reading by the old evaluator in the round of the change.
        published: Use the article's own 100 runs, with bootstrap intervals and samples.
        searcher: Who searches. Your own, as FILE.py:NAME, is compared with ours. One of ours, or
            your own as FILE.py:NAME. Default: ours.
        with_: Keyword arguments for your own searcher, such as temperature=10,50. Each can be
            swept.
        metric: What the curve or map of a sweep shows. One of false-fall, false-rise, naive-total,
            environment-total, learning-total, ruler-total, frozen-peak, frozen-end, carry-over,
            true-environment-total, true-learning-total, learning-bias, gain-over-ours,
            ahead-of-ours or behind-ours. Default: false-fall.
        runs: Independent runs in each cell. Default: 2000.
        seed: The master seed. The same seed gives the same numbers. Default: 0.
        interval: How 95% intervals are made: by formula, or from 2,000 resamples. One of analytic
            or bootstrap. Default: analytic.
        samples: Keep every run's metrics in the export.

    Settings of "inspection":
        rule: How the record decides where the day's visits go. One of greedy, proportional,
            per-visit, greedy-per-visit, explore, uniform, thompson, ucb, reweighted, model, or your
            own as FILE.py:NAME. Default: greedy,proportional,per-visit,greedy-per-visit,explore.
        rates: The chance that a visit meets a violation in each district, A first; or a function of
            the day, as FILE.py:NAME. Default: 0.1,0.1;0.1,0.12.
        epsilon: The share of visits that explore and model spread evenly. Default: 0.1.
        gap: Two districts, where B's rate is 1 + gap times A's.
        days: Days of inspections. Default: 365.
        visits: Visits a day. Default: 10.
        reports: People in each district who each day may report a violation, at its true rate.
            Default: 0.
        deterrence: How much of a district's rate goes away if it gets every visit. Default: 0.
        detection: The chance that a violation is noticed, in each district.
        expectation: How much more inspectors notice where the record is higher. Default: 0.
        swap_day: The day on which the rates reverse order; 0 for never. Default: 0.
        half_life: Days after which the record has half faded; 0 for never. Default: 0.
        with_: Keyword arguments for your own rule, such as temperature=10,50. Each can be swept.
        metric: What the curve or map of a sweep shows. One of mostly-worse, locked, within-10,
            mostly-a, share-mean, share-q10, share-q90, found-total, missed, rate-error, recovered
            or days-misled. Default: mostly-worse.
        runs: Independent runs in each cell. Default: 2000.
        seed: The master seed. The same seed gives the same numbers. Default: 0.
        interval: How 95% intervals are made: by formula, or from 2,000 resamples. One of analytic
            or bootstrap. Default: analytic.
        samples: Keep every run's metrics in the export.
        from_log: Rehearse the next 26 periods of this log of visits. The flags after this one need
            it.
        next_visits: Visits in each period: the log's average, or else 100.
        floor: The share of the plan that is spread evenly: 0.1, or what keeps all units measured.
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
        period: When the visit was made.
        every: Dates are gathered into these. One of day, week or month. Default: day.
        order: The order of time: as in the file, or as listed.
        counts: One visit can find several; `visits` may be any exposure, such as money.
        visit_id: Rows with the same value are one visit: a find if any row is.
        propensity: The chance with which the unit was chosen.
        by: Each kind of case in this column is taken by itself.
        reference: An independent or random sample with the same columns.
        roster: All units, visited or not, with columns size, opened and closed if known.

    Settings of "controller":
        world: Where it runs: the article's boat, or the road, our own illustration built to show
            harm. One of boat, road, or your own as FILE.py:NAME. Default: boat.
        policy: The policy to test, in any world but the boat. By default the world trains one. One
            of trained, or your own as FILE.py:NAME. Default: trained.
        horizon: Steps in a row online. In any world but the boat, the default is 20. Default: 4.
        episodes: Episodes to train on, and as many to test on, in any world but the boat. Default:
            2000.
        corpus: The size of the training corpus; 1 is the published 1,408 states. Default: 1.
        behaviour: Who carries the belief to the states of the corpus. One of branch, tempered-1,
            tempered-0.75, tempered-0.5, gaussian, skip, oracle, random or rule. Default: branch.
        work_price: λ, the cost of one unit of work. Default: 1.5e-05.
        schedule: Show probes that come on schedule, or at random. Both are always run. One of known
            or hazard. Default: known.
        target: The training target of the controller that goes online. One of conditional or raw.
            Default: conditional.
        start_behaviour: Who carries the belief to the start of a rollout. One of branch,
            tempered-1, tempered-0.75, tempered-0.5, gaussian, skip, oracle, random or rule.
            Default: gaussian.
        process_noise: q, the variance of the hidden value's step. Default: 0.1.
        observation_noise: r, the variance of an observation's error. Default: 0.1.
        persistence: a, how much of the hidden value carries over to the next step. Default: 1.
        reach: The exact belief's grid covers −reach to reach. Default: 24.
        promote_at: The promotion line: the test interval must lie above it. Default: 0.8.
        folds: Also rotate this many folds, with three training seeds. Default: 0.
        gate: Also test the gate: the corrected controller if known, else the rule.
        with_: Keyword arguments for your own world, such as temperature=10,50. Each can be swept.
        metric: What the curve or map of a sweep shows. One of online-recovery, offline-recovery or
            corrected-recovery. Default: online-recovery.
        runs: Repeats of the whole experiment. Several are pooled. Default: 1.
        seed: The master seed. The same seed gives the same numbers. Default: 0.
        interval: How 95% intervals are made: by formula, or from 2,000 resamples. One of analytic
            or bootstrap. Default: bootstrap.
        samples: Keep every run's metrics in the export.
    """
    return stream_study(study, preset, workers, settings)

"""The verdict, the check and the warnings of `versus`, in words."""

from collections.abc import Iterator

from drift_explorer.cautions import comparing as cautions
from drift_explorer.display.spelling import few, number, phrase, plural, scale_of
from drift_explorer.evidence.comparison import Comparison
from drift_explorer.evidence.decision import Outcome
from drift_explorer.questions import ladder, stated
from drift_explorer.questions.versus import baseline
from drift_explorer.questions.versus.contest import Contest
from drift_explorer.questions.versus.plans import Plans
from drift_explorer.questions.versus.ranking import Ranks
from drift_explorer.result import Caution, Check, Verdict

RUN_AGAIN = 3  # challengers, where nothing shows the noise
CODES: dict[Outcome, str] = {"too_little": "not_better", "no_better": "not_better"}


def _gain_in_words(contest: Contest, comparison: Comparison) -> str:
    """The winner's gain, with whatever the answer rests on."""
    plain, fair = contest.plain_gain, contest.best_gain
    scale = scale_of([plain.value])
    told = phrase(fair, "signed", scale, contest.metric.sign * comparison.decision.line)
    start = f"{contest.called(contest.winner)} is"
    against = f"against {contest.called(contest.baseline)}"
    if comparison.left_out:
        against += " on shared items"
    percent = ladder.in_percent(comparison, fair)
    if phrase(fair, "signed", scale) == phrase(plain, "signed", scale):
        return f"{start} {told} {against}{percent}"
    return (
        f"{start} {number(plain.value, 'signed', scale)} {against} as scored, and {told} without "
        f"the luck of being the best of {len(contest.leads):,} challengers{percent}"
    )


def _ranking_in_words(contest: Contest, ranks: Ranks) -> str:
    names, count = contest.order, len(contest.order)
    best = f"the best of {count:,}" if count > 2 else "the better of the two"
    if ranks.worst[0] == 1:
        return f"{contest.called(names[0])} is clearly {best}."
    if contest.plain_gain.low is None:
        return f"{contest.called(names[0])} scores {best}, but nothing shows the noise."
    contenders = [
        contest.called(name) for name, rank in zip(names, ranks.best, strict=True) if rank == 1
    ]
    if len(contenders) == 1:
        return f"{contenders[0]} may be {best}."
    if len(contenders) == 2:
        among = f"In a ranking of all {count:,}, " if count > 2 else ""
        return f"{among}{contenders[0]} and {contenders[1]} cannot be told apart."
    return f"{contenders[0]} ranks first, but cannot be told from {few(contenders[1:], 3)}."


def verdict(
    contest: Contest,
    comparison: Comparison,
    ranks: Ranks,
    ranks_first: bool,
    noise_advice: str | None,
) -> Verdict:
    """`noise_advice` is the next step where nothing shows the noise."""
    decision, told = comparison.decision, _gain_in_words(contest, comparison)
    if decision.doubt:
        return ladder.in_doubt(decision.doubt, told)
    opening = ladder.opening(decision)
    if ranks_first:
        text = f"{_ranking_in_words(contest, ranks)} {told}: {opening[0].lower()}{opening[1:]}."
    else:
        text = f"{opening}: {told}."
        rivals = [
            contest.called(name)
            for name, is_beaten in zip(contest.order, ranks.beaten, strict=True)
            if not is_beaten and name not in (contest.winner, contest.baseline)
        ]
        if rivals and contest.plain_gain.low is not None:
            text += f" {few(rivals, 3)} cannot be told from it."
    code = CODES.get(decision.outcome, decision.outcome)
    return Verdict(code, text, _next(contest, comparison, noise_advice))


def _next(contest: Contest, comparison: Comparison, noise_advice: str | None) -> str | None:
    if contest.plain_gain.low is None:
        best = [name for name in contest.order if name != contest.baseline][:RUN_AGAIN]
        names = few(map(contest.called, [*best, contest.baseline]))
        return noise_advice or (
            f"Nothing shows how noisy a score is. Run {names} again a few times; "
            "or give --item, --sample-size or --noise (0 if scores are exact)."
        )
    return ladder.to_settle(comparison) if comparison.decision.held is None else None


def check(contest: Contest, comparison: Comparison) -> Check:
    name = "no_worse" if comparison.decision.may_touch else "better"
    detail = f"{_gain_in_words(contest, comparison)}; {ladder.requirement(comparison)}"
    return ladder.check(
        name, comparison.decision, f"{detail} The baseline is {contest.called(contest.baseline)}."
    )


def of_the_pair(contest: Contest, log: Plans) -> Iterator[Caution]:
    """What may make the winner and the baseline unlike."""
    plans = f"{contest.called(contest.winner)} and {contest.called(contest.baseline)}"
    yield from baseline.doubts_of_evaluators(log, contest.winner, contest.baseline, plans)
    yield from stated.doubts_of_lead(contest.leads[contest.winner], plans, contest.metric)
    if lacking := {name: lead.left_out for name, lead in contest.leads.items() if lead.left_out}:
        plans = f"{few(map(contest.called, lacking))} and the baseline"
        items = plural(max(lacking.values()), "item")
        yield cautions.SOME_NOT_SHARED.to_caution(plans=plans, items=items)


def of_luck(comparison: Comparison) -> Iterator[Caution]:
    decision = comparison.decision
    if decision.clears(comparison.plain) and not decision.clears(comparison.confirmed):
        yield cautions.PASSES_BY_LUCK.to_caution()

"""The verdict and the checks of `split`, in words."""

from drift_explorer.display.spelling import number, phrase, plural, scale_of
from drift_explorer.questions.split.judgement import Judgement
from drift_explorer.result import Check, Estimate, Verdict
from drift_explorer.stats.evidence import above, below

RESCORE = (
    "Evaluate the previous plan in each round that lacks it. Where it cannot be replayed, keep "
    "a live holdout: an A/B test over the same days is free of this confusion."
)
BRIDGE = "In the round of the change, let the old evaluator read the old plan too."
FRESH = "Read the new plan and the old one afresh after choosing between them, and give --fresh."
HOLDOUT = "Take the official readings on items that the search never sees: Ledger(holdout=…)."
ERRORS = "Give every score and every re-score its standard error, or give --noise."
NOISE = (
    "Say how noisy a reading is, with --noise (0 if it is exact), --sample-size or --item; or log "
    "two changes or more, so that their spread shows it."
)


def verdict(judged: Judgement, noise_advice: str | None = None) -> Verdict:
    """`noise_advice` is the next step where it cannot tell, and would ask for the noise."""
    totals = judged.terms.totals
    scale = _scale(judged)
    change = f"the score moved {number(totals['naive'].value, 'signed', scale)}"
    if not judged.terms.from_start:
        change = f"over {_rounds(judged)} {change}"
    if totals["learning"].missing:
        text = f"This log cannot tell: {change}, and no round has a re-score."
        return Verdict("cannot_tell", text, RESCORE)

    def said(name: str) -> str:
        return number(totals[name].value, "signed", scale)

    parts = f"the world did {said('environment')}"
    if not totals["ruler"].missing and totals["ruler"].value:
        parts += f", the evaluator {said('ruler')}"
    parts += f" and the system learned {_told(judged, scale)}"
    if judged.lacks_rescore or judged.left_out:
        parts += f"; {said('unattributed')} is unattributed"
    code, opening = _finding(judged)
    text = f"{opening}: {change}, of which {parts}.{_lasting(judged, scale)}"
    return Verdict(code, text, _next(judged, noise_advice if code == "cannot_tell" else None))


def _finding(judged: Judgement) -> tuple[str, str]:
    """The verdict's code, and its first words."""
    held, lower = judged.held, judged.settings.lower_is_better
    tolerant = judged.allowed_loss is not None
    if held is None and judged.selection and judged.selection.warning.code == "winners_curse":
        return "winners_curse", "This may be the winner's curse"
    if tolerant and held is None:
        return "cannot_tell", "This log cannot tell whether the loss is within the tolerance"
    if tolerant and not held:
        return "worse", "Worse than the tolerance allows"
    if held and not judged.learned and (tolerant or judged.learned is None):
        return "no_worse", "No worse than allowed"
    if judged.false_rise:
        opening = "A false gain" if lower else "A false rise"
        return "false_rise", opening
    if held is None:
        enough = "learned enough" if judged.learned else "learned"
        return "cannot_tell", f"This log cannot tell whether the system {enough}"
    if judged.false_fall:
        code = "false_fall"
        opening = "A false loss" if lower else "A false fall"
    elif judged.learned:
        code, opening = "earned", "The system earned it"
    elif judged.learned is None:
        return "no_learning", "Less learning than required"
    elif judged.got_worse:
        return "no_learning", "The system got worse"
    else:
        return "no_learning", "No learning"
    if not held:
        opening += ", but with less learning than required"
    return code, opening


def _scale(judged: Judgement) -> float:
    totals = judged.terms.totals
    names = ("naive", "environment", "learning", "ruler", "unattributed")
    return scale_of(totals[name].value for name in names if not totals[name].missing)


def _rounds(judged: Judgement) -> str:
    count = len(judged.terms.leads)
    return "the last round" if count == 1 else f"the last {plural(count, 'round')}"


def _told(judged: Judgement, scale: float) -> str:
    """Learning, with whatever the answer rests on."""
    sign = judged.learning.sign
    told = phrase(judged.shown_learning, "signed", scale, sign * judged.line)
    if judged.selection and judged.held and judged.confirmed.low is not None:
        bound = phrase(Estimate(sign * judged.confirmed.low), "signed", scale, sign * judged.line)
        told += f" as read, and at least {bound} without any luck of choosing"
    elif judged.selection:
        told += " as read"
    if judged.left_out:
        told += " on shared items"
    return told


def _lasting(judged: Judgement, scale: float) -> str:
    """With one change, the lasting gain is the learning itself."""
    if len(judged.terms.leads) < 2 or not judged.terms.from_start:
        return ""
    mix, selected = judged.terms.lasting_gain, judged.selection
    as_read = judged.as_read(mix)
    gained = above(as_read) and (not selected or selected.answered)
    if not (gained or below(as_read)):
        return ""
    found = judged.shown(mix)
    return f" The lasting gain, over the first plan, is {phrase(found, 'signed', scale)}."


def _next(judged: Judgement, noise_advice: str | None) -> str:
    terms = judged.terms
    if judged.lacks_rescore:
        return RESCORE
    if judged.held is None:
        return _to_settle(judged, noise_advice)
    if judged.got_worse and not judged.held:
        return "Go back to the earlier plan, and look at where the new one loses."
    if terms.totals["ruler"].missing:
        return BRIDGE
    if judged.selection:
        return _fresh(judged)
    if terms.lasting_gain.missing:
        return "Read the first plan again today: summed learning is not lasting progress."
    if judged.learning.mix.noise_unknown:
        return "Log a score for each item, or a standard error, to judge single rounds too."
    return "Keep reading the previous plan in every round."


def _fresh(judged: Judgement) -> str:
    return HOLDOUT if any(each.repeats_search for each in judged.terms.later) else FRESH


def _to_settle(judged: Judgement, noise_advice: str | None) -> str:
    if judged.learning.mix.partly_known:
        return noise_advice or ERRORS
    if judged.learning.as_read.low is None:
        return noise_advice or NOISE
    if judged.selection:
        return _fresh(judged)
    if judged.passes(judged.confirmed) is not None:
        return f"Read both plans on the {plural(judged.left_out, 'item')} that one of them lacks."
    if judged.needed is None and judged.line:
        return "It lies on the line itself. Four times the data would halve the interval."
    if judged.needed is None:
        return (
            "Four times the data would halve the interval. To learn how much would settle it, "
            "give the --min-effect or the --tolerance that matters to you."
        )
    noun, size = judged.needed
    if noun == "rounds":
        usual = f"About {size:,} rounds like these would settle it; fewer with items or --noise."
        return noise_advice or usual
    if noun == "repeats":
        return f"Average about {size:,} readings of each plan, which settles it four times in five."
    return f"Read both plans on about {size:,} items, which settles it four times in five."


def checks(judged: Judgement) -> list[Check]:
    settings = judged.settings
    if judged.allowed_loss is None:
        return [Check("learned", True, judged.held, _detail(judged, judged.line))]
    found = [Check("no_worse", True, judged.held, _detail(judged, judged.line))]
    if settings.min_effect:
        held = above(judged.bounds, settings.min_effect)
        found.append(Check("learned", False, held, _detail(judged, settings.min_effect)))
    return found


def _detail(judged: Judgement, line: float) -> str:
    rounds, mix = _rounds(judged), judged.learning.mix
    if judged.lacks_rescore:
        return f"A re-score is missing in {rounds}."
    if mix.partly_known:
        return f"A standard error is missing in {rounds}."
    side = "below" if judged.settings.lower_is_better else "above"
    limit = f"{judged.learning.sign * line:zg}".replace("-", "−")
    told = _told(judged, scale_of([mix.value]))
    if judged.learning.as_read.low is None:
        return f"Learning over {rounds} is {told}, but nothing shows how noisy that is."
    detail = f"Learning over {rounds} is {told}; it must be clearly {side} {limit}."
    if judged.held is None and judged.passes(judged.confirmed) is not None:
        detail += " The items that were left out could turn that."
    elif any(each.named for each in mix.samples) and not judged.selection:
        detail += " That speaks of these plans, not of the recipe that made them."
    return detail

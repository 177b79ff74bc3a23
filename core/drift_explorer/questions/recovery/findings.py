"""What a log's recovery means, in words."""

from dataclasses import dataclass

from drift_explorer.display.spelling import few, number, percent, phrase, scale_of
from drift_explorer.evidence.decision import needed_for
from drift_explorer.questions import ladder
from drift_explorer.questions.recovery import nouns
from drift_explorer.questions.recovery.costs import Costs
from drift_explorer.questions.recovery.figures import Standing
from drift_explorer.questions.recovery.rule import Ruling, rank_key
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.result import Check, Estimate, Verdict
from drift_explorer.sources.words import quoted
from drift_explorer.stats.evidence import above, below

NOTABLE_RARITY = 0.01  # where an event this common could hide, the verdict says so


@dataclass(frozen=True)
class RecoveryFindings:
    """A log's verdict and its check.

    The verdict's code says whether the policies help. Its advice serves the required check.
    """

    log: Costs
    settings: RecoverySettings
    standings: list[Standing]
    helping: Ruling
    promotion: Ruling | None

    @property
    def required(self) -> Ruling:
        return self.promotion or self.helping

    def check(self) -> Check:
        decision, short = (
            self.required.decision,
            few(standing.name for standing in self.required.short),
        )
        if self.promotion:
            name, need = (
                "promotion",
                f"Promotion needs a recovery clearly above {self._line_in_percent}",
            )
        else:
            name, need = "helps", "Every policy must clearly gain on the baseline"
        answers = {
            True: "which the numbers show",
            False: f"which is clearly not so for {short}",
            None: f"which the numbers do not show for {short}",
        }
        detail = f"{need}, {answers[decision.clears(decision.bounds)]}. {self._premise_sentence()}"
        return ladder.check(name, decision, detail)

    def verdict(self) -> Verdict:
        if doubt := self.required.decision.doubt:
            in_doubt = ladder.in_doubt(doubt, self._figures_phrase(self.required.worst))
            code = in_doubt.code
            if doubt.code == "mix_only":
                code = "mix_only"
            elif doubt.code == "direction_unknown" and not any(map(_has_ratio, self.standings)):
                code = "undetermined"
            return Verdict(code, in_doubt.text + self._runaways_sentence(), in_doubt.next)
        code, conclusion = self._conclusion_on_helping()
        text = f"{self._figures_phrase(self.helping.worst)}: {conclusion}."
        text += self._promotion_sentence() + self._runaways_sentence()
        if self.required.decision.held and code == "useful":
            text += self._rare_event_sentence()
        return Verdict(code, text, self._advice())

    @property
    def _line_in_percent(self) -> str:
        return f"{100 * self.required.decision.line:g}%".replace("-", "−")

    def _premise_sentence(self) -> str:
        name = quoted(self.log.baseline_name)
        baseline = f"always {name}" if self.log.picks else f"the column {name}"
        direction = "higher" if self.settings.higher_is_better else "lower"
        return f"The baseline is {baseline}, and {direction} is better."

    def _figures_phrase(self, worst: Standing) -> str:
        """The figures of the best cell, and of the worst."""
        others = [standing for standing in self.standings if standing is not worst]
        first = max(others, key=rank_key, default=worst)
        text = f"{first.name} {self._figure_phrase(first)}"
        if first is worst:
            return text
        if self._speaks_of_recovery(first) and self._speaks_of_recovery(worst):
            return f"{text}, and {worst.name} {_recovery_phrase(worst)}"
        return f"{text}, and {worst.name} {self._figure_phrase(worst)}"

    def _speaks_of_recovery(self, standing: Standing) -> bool:
        """Whether to speak of its recovery. A share of a made-up oracle would mislead."""
        is_asked = self.promotion is not None or not self.log.oracle_derived
        return is_asked and _has_ratio(standing)

    def _figure_phrase(self, standing: Standing) -> str:
        if self._speaks_of_recovery(standing):
            return f"recovers {_recovery_phrase(standing)} of the oracle's gain"
        return f"has a gain of {_gain_phrase(standing.gain)} over the baseline"

    def _conclusion_on_helping(self) -> tuple[str, str]:
        """The verdict's code, and the words for it."""
        worst, decision, _ = self.helping
        which = "it" if len(self.standings) == 1 else "the latter"
        # With groups of uneven size, the two intervals can disagree. The gain's decides.
        reason = ""
        if self._speaks_of_recovery(worst) and above(worst.recovery) is not above(worst.gain):
            reason = f", as the gain in the mean row is {_gain_phrase(worst.gain)}"
        if decision.held:
            return "useful", ("it helps" if len(self.standings) == 1 else "all help") + reason
        if decision.held is False:
            harm = "does harm" if below(decision.bounds) else "gains nothing"
            return "harmful", f"{which} {harm}{reason}"
        if decision.doubt and decision.doubt.code == "mix_only":
            return "mix_only", "the mix of its actions may be all there is"
        if worst.is_idle:
            return "undetermined", f"{which} had nothing to gain, so this log cannot judge it"
        words = f"this log cannot tell whether {which} helps"
        if above(worst.gain) is False and "gain_joint" in worst.cell.metrics:
            joint = _gain_phrase(worst.cell.estimate("gain_joint"))
            words += f". As the worst of {len(self.standings):,}, its gain is {joint}"
        else:
            words += reason
        return "undetermined" if worst.recovery.low is None else "cannot_tell", words

    def _promotion_sentence(self) -> str:
        if not self.promotion:
            return ""
        worst, decision, _ = self.promotion
        alone = len(self.standings) == 1
        if decision.held:
            return f" {'It is' if alone else 'All are'} clearly above {self._line_in_percent}."
        name = "it" if alone else worst.name
        if decision.held is False:
            return f" For promotion, {name} clearly falls short of {self._line_in_percent}."
        if self.helping.decision.held is None and worst is self.helping.worst:
            return ""
        return f" This log cannot tell whether {name} is above {self._line_in_percent}."

    def _first_with_runaways(self) -> Standing | None:
        suspects = (self.required.worst, self.helping.worst, *self.standings)
        return next((standing for standing in suspects if standing.runaways), None)

    def _runaways_sentence(self) -> str:
        standing = self._first_with_runaways()
        if not standing or not standing.runaways:
            return ""
        count, least, most, _ = standing.runaways
        times = " to ".join(dict.fromkeys(f"{multiple:,.0f}" for multiple in (least, most)))
        groups = f"{count:,} of {nouns.count_phrase(standing.groups, self.log.noun)}"
        verb = "costs" if count == 1 else "cost"
        whose = "" if len(self.standings) == 1 else f" under {standing.name}"
        return f" {groups} {verb} {times} times the baseline{whose}."

    def _rare_event_sentence(self) -> str:
        worst = self.helping.worst
        rate, cost = (
            worst.cell.estimate(name).value or 0 for name in ("hidden_rate", "break_even")
        )
        if rate < NOTABLE_RARITY:
            return ""
        return (
            f" But {nouns.count_phrase(worst.groups, self.log.noun)} can hide an event that hits "
            f"{percent(rate)} of them; at a cost of {number(cost, scale=cost)} it would erase the "
            "gain."
        )

    def _advice(self) -> str:
        worst, decision, _ = self.required
        if decision.held:
            if self.log.slices:
                return "Keep measuring it on the states that its own choices lead to."
            return (
                "Measure it online too, on the states that its own choices lead to, and compare "
                "with --by."
            )
        look = ""
        if worst.runaways:
            look = f"Find out why the policy costs so much in {worst.runaways.worst}."
        if decision.held is False:
            return look or "Log the states that the policy itself reaches, and train on those too."
        return f"{look} {self._advice_to_settle()}".lstrip()

    def _advice_to_settle(self) -> str:
        """What would settle a check that cannot tell."""
        worst, decision, _ = self.required
        groups = nouns.plural_of(self.log.noun)
        if worst.groups < 2:
            return f"Log more {groups}: an interval takes two or more."
        if worst.is_idle or (decision.line and not _has_ratio(worst)):
            return (
                f"Check the oracle of {worst.name}, which shows no gain. If there is none to be "
                "had, leave those rows out with --where."
            )
        if above(worst.recovery if decision.line else worst.gain, decision.line) is False:
            return f"Measure {worst.name} alone, on new {groups}."
        if decision.line and worst.recovery.low is None:
            needed = needed_for(worst.cell.estimate("oracle_gain"), 0, groups, worst.groups)
        elif decision.line and not above(worst.recovery, decision.line):
            needed = needed_for(worst.recovery, decision.line, groups, worst.groups)
        else:
            needed = needed_for(worst.gain, 0, groups, worst.groups, worst.gain_error)
        advice = ladder.more_data(needed, groups)
        return advice if len(self.standings) == 1 else f"Log more of {worst.name}. {advice}"


def _has_ratio(standing: Standing) -> bool:
    return standing.recovery.value is not None


def _recovery_phrase(standing: Standing) -> str:
    words = phrase(standing.recovery, "percent")
    return f"{words} (unbounded)" if standing.recovery.low is None else words


def _gain_phrase(gain: Estimate) -> str:
    return phrase(gain, "signed", scale_of([gain.value, gain.low, gain.high]))

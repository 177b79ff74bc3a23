"""A new round in a ledger."""

import dataclasses
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from drift_explorer.cautions import track as cautions
from drift_explorer.errors import InputError
from drift_explorer.ledger import entries
from drift_explorer.ledger.entries import LedgerEntry, OtherMetric, Role, Score, identity
from drift_explorer.ledger.state import LedgerState
from drift_explorer.questions.measures import Measure
from drift_explorer.questions.split import from_ledger
from drift_explorer.questions.split import measure as split
from drift_explorer.questions.split.rounds import RoundLog
from drift_explorer.result import Caution, Result
from drift_explorer.track import against, card, gate, pairs
from drift_explorer.track.advice import noise_advice
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.misuse import OldRulerUnusedError
from drift_explorer.track.pairs import Side
from drift_explorer.track.project import Project
from drift_explorer.track.scoring import Scorer, Trial, request_for
from drift_explorer.track.settings import TrackSettings
from drift_explorer.track.settling import Evidence, Stop
from drift_explorer.track.store import PENDING

BASELINE = "baseline"  # the one side whose score the ledger has no role for


class _ScoredRound(NamedTuple):
    lines: dict[Role, LedgerEntry]  # the score comes last, since it closes a round
    result: Result


class NewRound:
    """Make it while `state` is open for writing. `checked` says that --check was given."""

    def __init__(
        self,
        project: Project,
        scorer: Scorer,
        ledger: Path,
        state: LedgerState,
        store: OwnFolder,
        checked: bool,
    ) -> None:
        self._project = project
        self._settings = project.settings
        self._scorer = scorer
        self._state = state
        self._store = store
        self._earlier = ledger.read_bytes().splitlines() if ledger.exists() else []
        self._number = state.unused_round
        self._last = state.last_deployed()
        plan = entries.as_plan(project.todays_plan())  # refused now, before it is scored
        self._today = Side("today's plan", plan, scorer.shared.ruler)
        self._commit = project.todays_commit()
        self._warnings: list[Caution] = []
        self._stop = Stop(Evidence([]), "counted")  # of the last trial
        is_held_back = self._last is not None and self._last.passed is False
        self._is_gated = checked or is_held_back
        self.baseline = self._earlier_baseline()
        self._sides = self._sides_to_score()

    def _earlier_baseline(self) -> LedgerEntry | None:
        """The plan to judge against, where that is not the last one."""
        if self._last is None or not self._is_gated:
            return None
        baseline = gate.baseline_for(self._today.plan, self._state.deployed())
        return None if _is_same(baseline.plan, self._last.plan) else baseline

    def _sides_to_score(self) -> dict[str, Side]:
        """A plan that has not changed is its own re-score."""
        today, last, baseline = self._today, self._last, self.baseline
        sides = {"score": today}
        if last and not _is_same(last.plan, today.plan):
            sides["rescore"] = Side("the last plan", last.plan, today.ruler)
        if baseline and not _is_same(baseline.plan, today.plan):
            sides[BASELINE] = Side("the last plan that passed", baseline.plan, today.ruler)
        if last and last.evaluator != today.ruler and self._scorer.shared.can_use(last.evaluator):
            sides["bridge"] = Side("the last plan with the last ruler", last.plan, last.evaluator)
        return sides

    def play(self) -> Result:
        """Score the sides, add them to the ledger, and judge them."""
        trial = self._trial("")
        if self._settings.keep_if_better and "rescore" in self._sides:
            lines, result = self._keep_if_better(trial)
        else:
            lines, result = self._lines_with_outcome(trial, self._is_gated), trial.result
        self._state.append_all(lines)
        self._store.clear(PENDING)
        if not self._settings.suite:  # whose members have no meaningful sum
            result = self._with_losses_since_best(result, lines)
        if self._settings.accept:
            result = gate.as_accepted(result)
        elif self.baseline:
            name = self.baseline.name or entries.plan_name(self.baseline.plan)
            self._warnings.append(
                cautions.EARLIER_BASELINE.to_caution(plan=name, round=self.baseline.round)
            )
        result = replace(result, warnings=[*self._warnings, *result.warnings])
        return self._scorer.with_account(result, self._stop, self._is_gate)

    def _with_losses_since_best(self, result: Result, lines: Sequence[LedgerEntry]) -> Result:
        """The first metric's is in the summary. Each metric warns if its own is too large."""
        result = gate.with_loss_since_best(result, self._log_with(lines), self._of_first_metric)
        for measure in self._settings.measures[1:]:
            settings = self._settings.of_measure(measure, is_first=False)
            with suppress(InputError):  # earlier rounds did not have this metric
                log = self._log_with(lines, measure.name)
                warnings = gate.with_loss_since_best(result, log, settings).warnings
                result = replace(result, warnings=warnings)
        return result

    def _lines_with_outcome(self, trial: _ScoredRound, is_gated: bool) -> list[LedgerEntry]:
        """The trial's lines, where the score says whether later plans are judged against it."""
        score = trial.lines["score"]
        if self._settings.accept:
            score = replace(score, passed=True)
        elif is_gated and self._last:
            score = replace(score, passed=trial.result.passed)
        return list((trial.lines | {"score": score}).values())

    def _keep_if_better(self, first: _ScoredRound) -> tuple[list[LedgerEntry], Result]:
        """The lines to record, and the result. The scores that chose a plan are only its search.

        Among many equal candidates one passes by luck, but hardly twice.
        """
        trials = [first]
        if first.result.passed:
            trials.append(self._trial("afresh "))
        final = trials[-1]
        tried = [replace(trial.lines["score"], role="search", fresh=False) for trial in trials]
        if final.result.passed:
            self._warnings.append(cautions.PLAN_KEPT.to_caution())
            return [tried[0], *self._lines_with_outcome(final, is_gated=True)], final.result
        wording = cautions.PASSED_ONLY_ONCE if len(trials) > 1 else cautions.PLAN_NOT_KEPT
        self._warnings.append(wording.to_caution())
        assert self._last
        stays = replace(final.lines["rescore"], role="score", fresh=True)
        stays = replace(stays, passed=self._last.passed, name=self._last.name)
        bridge = [line for line in final.lines.values() if line.role == "bridge"]
        return [*tried, *bridge, stays], final.result

    @property
    def _of_first_metric(self) -> TrackSettings:
        """The settings for the ledger's own score."""
        return self._settings.card_measures[0].applied_to(self._settings)

    @property
    def _rival(self) -> str:
        """The key of the side that today's is judged against. It has none if that is itself."""
        return BASELINE if self.baseline else "rescore"

    @property
    def _is_gate(self) -> bool:
        return self._is_gated or self._settings.keep_if_better

    def _trial(self, turn: str) -> _ScoredRound:
        sides, rival = list(self._sides.values()), self._sides.get(self._rival)
        trial = Trial(sides, self._today, rival, self._is_gate, f"round {self._number} ", turn)
        try:
            runs, self._stop = self._scorer.score(trial, self._store, PENDING, self._judge)
        except OldRulerUnusedError:
            self._warnings.append(cautions.OLD_RULER_UNUSED.to_caution())
            del self._sides["bridge"]
            return self._trial(turn)
        scores = dict(zip(self._sides, runs, strict=True))
        return _ScoredRound(self._lines(scores), self._judge(self._stop.evidence, scores))

    def _judge(self, evidence: Evidence, fresh: dict[str, list[Score]] | None = None) -> Result:
        """The verdict on these pairs, which may be from earlier calls too."""
        if evidence.pairs and self._settings.asks_for_card:
            names = self._sides[self._rival].label.removeprefix("the "), "new plan"
            return against.result_of(
                evidence, names, self._settings, warnings=self._scorer.warnings
            )
        scores = dict(fresh or {})
        if evidence.pairs:
            scores |= {"score": evidence.new_runs, self._rival: evidence.old_runs}
        lines = self._lines(scores)
        if self.baseline is None:
            return self._result_of(self._log_with(lines.values()), evidence)
        return self._result_against(self.baseline, lines["score"], scores, evidence)

    def _lines(self, scores: dict[str, list[Score]]) -> dict[Role, LedgerEntry]:
        roles: tuple[Role, ...] = "bridge", "rescore", "score"
        return {role: self._line(role, role, scores) for role in roles if role in scores}

    def _line(self, role: Role, key: str, scores: dict[str, list[Score]]) -> LedgerEntry:
        side = self._sides[key]
        settings = self._settings
        first, *others = settings.card_measures
        own = self._kept_of(first, scores[key])
        line = LedgerEntry(
            entries.FORMAT,
            self._number,
            role,
            side.plan,
            own.score,
            side.ruler,
            runs=own.runs,
            metric=first.name if settings.metric else settings.metric_name,
            lower_is_better=own.lower_is_better,
            other_metrics={other.name: self._kept_of(other, scores[key]) for other in others},
            suite=settings.suite not in (None, "none"),
        )
        return replace(line, fresh=True, name=self._commit) if role == "score" else line

    def _kept_of(self, measure: Measure, runs: list[Any]) -> OtherMetric:
        """What the ledger keeps of one metric."""
        if self._settings.asks_for_card:
            runs = [card.ledger_score(measure, run) for run in runs]
        sign = measure.sign or self._settings.stated_sign
        lower_is_better = sign < 0 if sign else None
        return OtherMetric(pairs.mean_of(runs), runs if len(runs) > 1 else [], lower_is_better)

    def _result_against(
        self,
        baseline: LedgerEntry,
        score: LedgerEntry,
        scores: dict[str, list[Score]],
        evidence: Evidence,
    ) -> Result:
        """The verdict as if the rounds after the baseline's had not been."""
        earlier = entries.parse_lines(self._settings.ledger, self._earlier)
        lines = [line for line in earlier if not isinstance(line, int)]
        lines = [line for line in lines if line.round <= baseline.round]
        if BASELINE in scores:
            lines.append(self._line("rescore", BASELINE, scores))
        log = from_ledger.rounds_in(
            self._settings.ledger, [line.line() for line in (*lines, score)]
        )
        if score.score == baseline.score:  # a name that is put back, and scores as it did
            log.rounds[-1] = log.rounds[-1]._replace(same_name=False)
        result = self._result_of(log, evidence)
        warnings = [warning for warning in result.warnings if warning.code != "rounds_missing"]
        return replace(result, warnings=warnings)

    def _log_with(self, lines: Iterable[LedgerEntry], metric: str | None = None) -> RoundLog:
        """The ledger as it is once it has these lines."""
        whole: Sequence[bytes] = [*self._earlier, *(line.line() for line in lines)]
        return from_ledger.rounds_in(self._settings.ledger, whole, metric)

    def _result_of(self, log: RoundLog, evidence: Evidence) -> Result:
        settings = self._of_first_metric
        window: dict[str, Any] = {"last": settings.last}
        if settings.interval == "sequential":  # it follows the total from the first round
            window = {"interval": settings.interval}
        if settings.suite:  # no plan is compared with another here, so no member can hide
            settings = dataclasses.replace(
                settings, trust=(*(settings.trust or ()), "unlike_scales")
            )
        request = request_for("split", settings, settings.ledger, **window)
        warnings = [*self._scorer.warnings, *evidence.warnings, *log.warnings]
        log = log._replace(warnings=warnings, pairs_watched=evidence.watched)
        return split.result_of(request, log, noise_advice(settings))


def _is_same(plan: Any, other: Any) -> bool:
    return identity(plan) == identity(other)

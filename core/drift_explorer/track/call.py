"""One call of `track`: a new round in a ledger, or a comparison that keeps none."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from drift_explorer.errors import InputError
from drift_explorer.ledger.entries import LOCK_ENDING, STORE_ENDING
from drift_explorer.ledger.state import NO_LOCKS, LedgerState
from drift_explorer.questions.stated import LoggedMetric, metric_of
from drift_explorer.result import Result
from drift_explorer.settings.request import Request
from drift_explorer.track.against import compare
from drift_explorer.track.folders import OwnFolder, scratch_folder
from drift_explorer.track.git import Tell
from drift_explorer.track.measurements import KEYS
from drift_explorer.track.paths import absolute, real
from drift_explorer.track.progress import Show
from drift_explorer.track.project import Project
from drift_explorer.track.rounds import NewRound
from drift_explorer.track.scores import ImpliedSettings
from drift_explorer.track.scoring import Scorer, public_command
from drift_explorer.track.settings import AUTO, TrackSettings
from drift_explorer.track.store import Store, claim_store

OF_A_LEDGER = ("ledger", "last", "interval", "keep_if_better", "accept")
OF_A_FILE = (
    *("item", "group", "where", "no_header", "sheet", "rows"),
    *("encoding", "decimal", "dates", "keep_case"),
)


def track(
    request: Request[TrackSettings],
    command: Sequence[str],
    tell: Tell,
    show: Show,
    checked: bool,
    output: Path | None,
) -> Result:
    """The result of one call.

    `checked` says that it is a gate. `output` is the file that its report replaces.
    """
    (settings,) = request.cells
    _refuse_contradictions(settings, command)
    _refuse_idle_flags(request, command)
    first = settings.card_measures[0].applied_to(settings)
    metric_of(first, LoggedMetric())  # it may refuse, which must not wait for the evaluations
    ledger = real(absolute(settings.ledger))
    store = Path(f"{ledger}{STORE_ENDING}")
    own = [absolute(settings.ledger), Path(f"{ledger}{LOCK_ENDING}"), store]
    if output:
        if any(real(output).is_relative_to(real(path)) for path in own):
            raise InputError(f"{output} is the ledger, or belongs to it. Choose another name.")
        own.append(output.absolute())
    try:
        with scratch_folder() as scratch:
            if not settings.against:
                return _new_round(request, command, own, scratch, tell, show, checked)
            project = Project(settings, own, Store(None), scratch, tell)
            result = compare(project, Scorer(project, command, show), settings.against, checked)
            return replace(result, command=public_command(request, command))
    except ImpliedSettings as implied:
        again = request.with_settings(**implied.settings)
        tell(f"The command writes a timing tool's file. Starting again as: {again.command()}")
        return track(again, command, tell, show, checked, output)
    except OSError as error:
        if error.errno in NO_LOCKS:  # the ledger has a message of its own
            raise InputError(
                "The file system of the temporary folder has no locks. Set TMPDIR to a folder on "
                "a local disk."
            ) from None
        what = error.filename or "the disk"
        raise InputError(f"Cannot use {what}: {error.strerror}. Check it.") from None


def _new_round(
    request: Request[TrackSettings],
    command: Sequence[str],
    own: Sequence[Path],
    scratch: OwnFolder,
    tell: Tell,
    show: Show,
    checked: bool,
) -> Result:
    (settings,) = request.cells
    ledger = real(absolute(settings.ledger))
    if ledger.is_dir():
        raise InputError(f"{settings.ledger} is a folder. Name a file for the ledger.")
    state = LedgerState(ledger, budget=None)
    with state.writing():
        store = claim_store(Path(f"{ledger}{STORE_ENDING}"))
        project = Project(settings, own, Store(store), scratch, tell)
        today = NewRound(project, Scorer(project, command, show), ledger, state, store, checked)
        result = today.play()
    if today.baseline or settings.asks_for_card or "line" in result.summary:
        # `split` on the ledger would not repeat it.
        return replace(result, command=public_command(request, command))
    return result


def _refuse_contradictions(settings: TrackSettings, command: Sequence[str]) -> None:
    if not command:
        raise InputError("Name the command that scores a plan, after --.")
    if named := re.match(r"(\w+)=", command[0]):
        raise InputError(f"No shell runs the command. To set {named[1]}, write `env` before it.")
    if settings.interval == "sequential" and settings.last > 1:
        raise InputError("A sequential interval follows all rounds. Leave out --last.")
    if settings.accept and settings.keep_if_better:
        raise InputError("--accept keeps today's plan in any case. Leave out --keep-if-better.")
    if settings.sample_size and not settings.fixed_sample_size:
        raise InputError("Here --sample-size takes a number.")
    for flag, column in (("--by", settings.by), ("--suite", settings.suite)):
        if column not in (None, "none", KEYS) and not any("{out}" in word for word in command):
            raise InputError(
                f"A printed object has no column {column!r}. Give {flag} {KEYS} for its keys, or "
                "let the command write a table to {out}."
            )
    uses_plan = any("{plan}" in word for word in command)
    if settings.plan and not uses_plan:
        raise InputError("The command has no {plan}, so it would score the same for any. Add it.")
    if uses_plan and not settings.plan:
        raise InputError("The command has {plan}, and nothing stands for it. Give --plan.")


def _refuse_idle_flags(request: Request[TrackSettings], command: Sequence[str]) -> None:
    """Refuse each flag that could have no effect on this call."""
    (settings,) = request.cells
    idle: dict[str, str] = {}
    if settings.against:
        idle |= dict.fromkeys(OF_A_LEDGER, "--against keeps no ledger, and so no plan.")
    if not any("{out}" in word for word in command):
        idle |= dict.fromkeys(OF_A_FILE, "The command writes no file at {out}.")
    if settings.repeats != AUTO:
        idle["give_up_after"] = "Only --repeats auto watches the time."
    if settings.asks_for_card:
        idle |= dict.fromkeys(("last", "interval"), "A report card judges one round.")
    if settings.metric:
        idle["score"] = "--metric names the score already."
    if settings.time:
        of_scores = (*OF_A_FILE, "score", "metric", "by", "suite")
        idle |= dict.fromkeys(of_scores, "With --time, the score is the time.")
    for name, reason in idle.items():
        spec = request.declared[name]
        if request.values[name] != spec.defaults:
            raise InputError(f"{reason} Leave out {spec.flag}.")

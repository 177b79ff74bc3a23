"""Setting a plan up in a place of its own, and scoring it there."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from drift_explorer.display.spelling import few
from drift_explorer.errors import CommandError, InputError
from drift_explorer.ledger.entries import Score, identity
from drift_explorer.result import Caution
from drift_explorer.track import isolation, misuse, scores
from drift_explorer.track.copies import Copy, copy_named_files, write_copy
from drift_explorer.track.isolation import Surroundings
from drift_explorer.track.pairs import Side
from drift_explorer.track.paths import in_environment, name_in, possible_paths, real
from drift_explorer.track.project import Project
from drift_explorer.track.shared import SharedFiles
from drift_explorer.track.watch import Watch

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")
LARGEST_SCRIPT = 10_000_000  # bytes


@dataclass
class _Stage:
    """Where and how the command scores one side."""

    side: Side
    copy: Copy
    plan: str  # what {plan} stands for
    words: list[str]
    surroundings: Surroundings
    watch: Watch | None = None  # until an evaluation has shown that it uses its own copy
    read_by_setup: set[str] = field(default_factory=set)
    is_warm: bool = False


class PlanRunner:
    def __init__(self, project: Project, command: Sequence[str]) -> None:
        self._project = project
        self._settings = project.settings
        self._command = command
        self._stages: dict[tuple[str, str], _Stage] = {}
        self.shared = SharedFiles(project)
        self.warnings: list[Caution] = []
        self.evaluations = 0
        self._named = possible_paths([*command, self._settings.setup or ""])
        if project.is_tree:
            isolation.refuse_paths_into_the_tree(project, [*command, self._settings.setup or ""])

    def named_files(self) -> list[str]:
        """The files that the command and its set-up name, also as a program or a module."""
        paths = [*self._named, *(f"{module.replace('.', '/')}.py" for module in self._named)]
        paths.append(shutil.which(self._command[0]) or "")
        return [path for path in paths if os.path.isfile(path)]

    def prepare(self, today: Side, sides: Sequence[Side]) -> None:
        """Copy and set up each side, so that a fault shows before an evaluation is paid for."""
        new = {_key(side): side for side in (today, *sides) if _key(side) not in self._stages}
        self._stages |= {key: self._new_stage(side) for key, side in new.items()}
        for key in new:
            stage = self._stages[key]
            stage.watch = self._watch_for(stage, self._stages[_key(today)])
            if self._settings.setup:
                self._set_up(stage, self._settings.setup)

    def _new_stage(self, side: Side) -> _Stage:
        project = self._project
        copy = write_copy(project, self.shared, project.stored_plan(side.plan), side.ruler)
        if copy.here != project.here and not project.is_tree:
            copy_named_files(project, copy, self._scripts_here())
        plan = str(copy.plan) if copy.plan else self._as_argument(side.plan)
        words = [word.replace("{plan}", plan) for word in self._command]
        return _Stage(side, copy, plan, words, Surroundings(project, copy))

    def _scripts_here(self) -> list[str]:
        here = self._project.here
        files = [Path(path) for path in self.named_files() if not path.startswith("/")]
        small = [file for file in files if file.stat().st_size < LARGEST_SCRIPT]
        names = [name_in(here, here / file) for file in small if not file.is_symlink()]
        return [name for name in names if name and not in_environment(here, name)]

    def _as_argument(self, plan: Any) -> str:
        """The plan as a word of the command. It may be from a ledger, so it is never run."""
        name = plan if isinstance(plan, str) else json.dumps(plan)
        scripts = [
            word
            for before, word in zip(self._command, self._command[1:], strict=False)
            if re.fullmatch(r"-[a-z]*[ce]", before) and "{plan}" in word
        ]
        in_shell = Path(self._command[0]).name in SHELLS
        if "{plan}" in self._command[0] or (scripts and in_shell and shlex.quote(name) != name):
            raise InputError(
                f"The plan {name!r} is a name, and would be run as a command. Pass it as an "
                """argument of its own, as in: sh -c 'evaluate "$1"' sh {plan}"""
            )
        return name

    def _watch_for(self, stage: _Stage, today: _Stage) -> Watch | None:
        """A watch on the side's files, or None if it has none that could be passed by."""
        project = self._project
        watched = [project.origin] if project.origin and stage.copy.plan else []
        if stage.side.ruler != today.side.ruler and not project.is_tree:
            watched += map(real, project.rulers)
        watch = Watch(stage.copy, today.copy, watched, project.shared)
        return watch if watched and watch.differing else None

    def _set_up(self, stage: _Stage, setup: str) -> None:
        try:
            with stage.watch.watching() if stage.watch else nullcontext():
                stage.surroundings.set_up(setup, stage.plan)
            if stage.watch and stage.side.ruler == self.shared.ruler:
                is_tree = self._project.is_tree
                misuse.refuse_todays_files(stage.watch, "the set-up", stage.side.label, is_tree)
                stage.read_by_setup = stage.watch.read or set()
        except CommandError as error:
            message = f"Setting up {stage.side.label}: {error}{self._hint(stage)}"
            raise CommandError(message, error.output) from None

    def warm_up(self, sides: Sequence[Side]) -> None:
        """Make the runs whose scores are discarded, once for each side."""
        stages = [self._stages[_key(side)] for side in sides]
        for _ in range(self._settings.warmup_runs):
            for stage in stages:
                if not stage.is_warm:
                    self._project.tell(f"Warming up {stage.side.label}")
                    self.score(stage.side)
        for stage in stages:
            stage.is_warm = True

    def score(self, side: Side) -> Score:
        """The score of one evaluation. An old plan's counts only if it used its own copy."""
        stage = self._stages[_key(side)]
        watch = stage.watch
        if watch is None:
            return self._evaluate(stage)
        for _ in range(2):  # an editor or a backup may have opened the file, but hardly twice
            with watch.watching():
                score = self._evaluate(stage)
            if not watch.todays:
                break
        self._refuse_misuse(stage, watch)
        stage.watch = None
        return score

    def _refuse_misuse(self, stage: _Stage, watch: Watch) -> None:
        if stage.side.ruler != self.shared.ruler:
            misuse.refuse_todays_ruler(watch)
            return
        label, is_tree = stage.side.label, self._project.is_tree
        misuse.refuse_todays_files(watch, "the command", label, is_tree)
        if is_tree:
            path = stage.surroundings.variables.get("PATH")
            misuse.refuse_unused_copy(watch, label, stage.words, path)
            if watch.read is not None:
                self.warnings += misuse.unread_changes(watch, watch.read | stage.read_by_setup)
        elif "{plan}" in (self._settings.setup or ""):
            misuse.refuse_shared_build(watch, label)

    def _evaluate(self, stage: _Stage) -> Score:
        settings, folder = self._settings, stage.copy.folder
        out = folder.make_folder("out")
        words = [word.replace("{out}", str(out / "out")) for word in stage.words]
        writes_score = words != stage.words
        words[0] = isolation.program_for(self._project, stage.copy, words[0])
        try:
            finished = stage.surroundings.run(words, settings.timeout)
            self.evaluations += 1
            if settings.time:
                return finished.seconds
            if writes_score:
                score, warnings = scores.score_from_files(out, finished, settings)
                codes = {warning.code for warning in self.warnings}  # one of each kind is enough
                self.warnings += [warning for warning in warnings if warning.code not in codes]
                return score
            return scores.score_from_output(finished, settings)
        except CommandError as error:
            message = f"Scoring {stage.side.label}: {error}{self._hint(stage)}"
            raise CommandError(message, error.output) from None
        finally:
            folder.clear("out")

    def _hint(self, stage: _Stage) -> str:
        if not self._project.is_tree:
            return ""
        hint = " A copy lacks what git ignores: build programs with --setup; name data in --data."
        if stage.watch:
            hint += " If the old plan lacks today's harness, name that in --ruler."
        if lacking := stage.surroundings.lacking:
            hint += f" These variables lead to such a path: {few(lacking)}."
        return hint


def _key(side: Side) -> tuple[str, str]:
    return identity(side.plan), side.ruler

"""Setting a plan up in a place of its own, and reading it there."""

import json
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from drift_explorer.errors import CommandError, InputError
from drift_explorer.logs.entries import Score
from drift_explorer.result import Caution
from drift_explorer.track import git, process, scores
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.isolation import Isolation
from drift_explorer.track.settings import TrackSettings
from drift_explorer.track.store import DIGITS, Store, files_in

TREE = "working tree"
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")
_COPY = re.compile(rf"(?P<name>[^/]+)@(?P<digest>[0-9a-f]{{{DIGITS}}})", re.DOTALL)


@dataclass(frozen=True)
class PlanSetup:
    """Where and how the command reads one plan."""

    words: Sequence[str]
    folder: Path
    environment: dict[str, str]


class PlanRunner:
    """A plan is a name, or "name@hash" for a copy in the store. A ruler is a hash, or empty."""

    def __init__(
        self, settings: TrackSettings, command: Sequence[str], store: Store, scratch: Path
    ) -> None:
        self._settings = settings
        self._command = command
        self._store = store
        self._scratch = scratch
        self._here = Path.cwd().resolve()
        self._ledger = Path(settings.ledger).expanduser().resolve()
        self._rulers = [Path(path).expanduser().resolve() for path in settings.ruler or ()]
        self._setups: dict[tuple[str, str], PlanSetup] = {}
        if missing := [path for path in self._rulers if not path.exists()]:
            raise InputError(f"There is no ruler {missing[0]}. Check the path.")
        uses_plan = any("{plan}" in word for word in command)
        if settings.plan and not uses_plan:
            raise InputError(
                "The command has no {plan}, so it would read the same for any. Add it."
            )
        if uses_plan and not settings.plan:
            raise InputError("The command has {plan}, and nothing stands for it. Give --plan.")
        self._root = self._here if settings.plan else git.root_of(self._here)

    def _plan_files(self, root: Path, names: Sequence[str]) -> list[str]:
        """These files, without the rulers and without what `track` itself keeps."""
        rulers = [f"{path}/" for path in self._rulers]
        starts = (*rulers, str(self._ledger))
        return [name for name in names if not f"{root}/{name}/".startswith(starts)]

    @cached_property
    def _tree_files(self) -> list[str]:
        return self._plan_files(self._root, git.working_files(self._root))

    @cached_property
    def _isolation(self) -> Isolation:
        return Isolation(self._root, self._tree_files, self._command)

    def warnings(self) -> list[Caution]:
        if self._settings.plan or self._settings.setup or not self._isolation.editable:
            return []
        message = (
            "An editable install points at the working tree. PYTHONPATH was turned to each copy. "
            "But if the command ignores that, or needs a build, both plans ran today's code. Then "
            "install each copy with --setup."
        )
        return [Caution("editable_install", message)]

    def todays_plan(self) -> str:
        if self._settings.plan is None:
            return f"{TREE}@{self._store.keep(self._root, self._tree_files)}"
        return self._named(self._settings.plan)

    def _named(self, given: str) -> str:
        if not os.path.lexists(os.path.expanduser(given)):  # noqa: PTH111  (never raises)
            return given
        path = Path(given).expanduser().resolve()
        return self._kept(path.parent, path.name)

    def _kept(self, root: Path, name: str) -> str:
        return f"{name}@{self._store.keep(root, self._plan_files(root, files_in(root, name)))}"

    def other_plan(self, given: str) -> str:
        """What --against names: a plan like today's, or else today's as it is in a revision."""
        plan = self._settings.plan
        if plan and (os.path.lexists(given) or not os.path.lexists(plan)):
            return self._named(given)
        root = git.root_of(self._here)
        copy = self._new_folder()
        git.check_out(root, given, copy)
        if plan is None:
            names = self._plan_files(root, files_in(copy, "."))
            return f"{TREE}@{self._store.keep(copy, names)}"
        path = copy / os.path.relpath(Path(plan).resolve(), root)
        if not Path(plan).resolve().is_relative_to(root) or not path.exists():
            raise InputError(f"{given} has no {plan}. Name another file or revision.")
        return self._kept(path.parent, path.name)

    @cached_property
    def ruler(self) -> str:
        """The hash of today's ruler. Each of its parts is kept under its place in the list."""
        if not self._rulers:
            return ""
        gathered = self._new_folder()
        for index, path in enumerate(self._rulers):
            for name in files_in(path.parent, path.name):
                copy = gathered / str(index) / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path.parent / name, copy)
        return self._store.keep(gathered, files_in(gathered, "."))

    def can_use(self, ruler: str) -> bool:
        """Whether an earlier ruler was kept, and can stand where today's does."""
        found = [path.is_relative_to(self._root) for path in self._rulers]
        return self._store.has(ruler) and bool(found) and all(found)

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def _restored(self, digest: str) -> Path:
        """A new folder with a copy from the store."""
        folder = self._new_folder()
        self._store.restore(digest, folder)
        return folder

    def prepare(self, plan: Any, ruler: str) -> PlanSetup:
        text = plan if isinstance(plan, str) else json.dumps(plan)
        if (text, ruler) not in self._setups:
            place = self._set_up(text, ruler)
            self._setups[text, ruler] = place
            if setup := self._settings.setup:
                process.run(["sh", "-c", setup], place.folder, place.environment, None)
        return self._setups[text, ruler]

    def _set_up(self, plan: str, ruler: str) -> PlanSetup:
        copy = _COPY.fullmatch(plan)
        if copy and not self._store.has(copy["digest"]) and plan != self._settings.plan:
            raise InputError(
                f"The copy of {plan} is gone from {self._settings.ledger}.plans. Bring it back, or "
                "start a new --ledger."
            )
        is_tree = copy is not None and copy["name"] == TREE
        today_is_tree = self._settings.plan is None
        if is_tree != today_is_tree:
            raise InputError(
                f"The last plan, {plan}, is of another kind than today's. Give --plan as before, "
                "or start a new --ledger."
            )
        if copy and is_tree:
            return self._in_a_tree(copy["digest"], ruler)
        if copy and self._store.has(copy["digest"]):
            folder = self._restored(copy["digest"])
            plan = str(folder / copy["name"])
        else:
            self._refuse_to_run(plan)
        here = self._here
        if ruler != self.ruler:
            here = self._new_folder()
            self._mirror(self._here, here)
            self._put_rulers(ruler, here)
        words = [word.replace("{plan}", plan) for word in self._command]
        return PlanSetup(words, here, dict(os.environ))

    def _refuse_to_run(self, name: str) -> None:
        """A name may come from the ledger, and nothing in a ledger is run as a command."""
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

    def _in_a_tree(self, digest: str, ruler: str) -> PlanSetup:
        copy = self._restored(digest)
        self._put_rulers(ruler, copy)
        self._isolation.relink(copy)
        here = copy / self._here.relative_to(self._root)
        here.mkdir(parents=True, exist_ok=True)
        program, *arguments = self._command
        name = os.path.relpath(self._here / program, self._root)
        is_ours = name in self._tree_files or not self._plan_files(self._root, [name])
        if (
            "/" in program
            and not is_ours
            and (self._here / program).exists()
            and not self._settings.setup
        ):
            program = str(self._here / program)  # git ignores it, as it does .venv/bin/python
        return PlanSetup([program, *arguments], here, self._isolation.environment(copy))

    def _mirror(self, folder: Path, target: Path) -> None:
        """Links to all that is there, but for the rulers."""
        for path in folder.iterdir():
            if path in self._rulers:
                continue
            if any(ruler.is_relative_to(path) for ruler in self._rulers):
                (target / path.name).mkdir()
                self._mirror(path, target / path.name)
            else:
                (target / path.name).symlink_to(path)

    def _put_rulers(self, ruler: str, root: Path) -> None:
        if not ruler:
            return
        kept = self._restored(ruler)
        for index, path in enumerate(self._rulers):
            own = kept / str(index) / path.name
            if path.is_relative_to(self._root) and own.exists():
                own.replace(OwnFolder(root).cleared(str(path.relative_to(self._root))))

    def read(self, plan: Any, ruler: str) -> Score:
        settings = self._settings
        place = self.prepare(plan, ruler)
        out = self._new_folder()
        words = [word.replace("{out}", str(out / "out")) for word in place.words]
        try:
            finished = process.run(words, place.folder, place.environment, settings.timeout)
            if settings.time:
                return finished.seconds
            if words != list(place.words):
                return scores.written(out, finished, settings)
            return scores.printed(finished, settings)
        except CommandError as error:
            hint = ""
            if settings.plan is None:
                hint = (
                    " A copy lacks what git ignores: name data in --ruler, or make it in --setup."
                )
            raise CommandError(f"Reading {plan}: {error}{hint}", error.output) from None
        finally:
            shutil.rmtree(out, ignore_errors=True)

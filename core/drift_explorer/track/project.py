"""What the user's files are to `track`: today's plan, and the paths that are no part of it."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from drift_explorer.errors import InputError
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.git import RefusedError, Repository, Tell
from drift_explorer.track.paths import (
    absolute,
    existing_path,
    files_at,
    is_under,
    name_in,
    names_inside,
    real,
)
from drift_explorer.track.revisions import Revision
from drift_explorer.track.settings import TrackSettings
from drift_explorer.track.store import DIGITS, Listing, Store

TREE = "working tree"
_COPY = re.compile(rf"(?P<name>[^/]+)@(?P<digest>[0-9a-f]{{{DIGITS}}})", re.DOTALL)


class StoredPlan(NamedTuple):
    top: str  # the name of its file or folder
    files: Listing  # named from inside a tree; the names of any other plan start with `top`


class Project:
    """A plan is a name, or "name@hash" for a copy in the store.

    `own` are the paths that this call writes.
    """

    def __init__(
        self,
        settings: TrackSettings,
        own: Sequence[Path],
        store: Store,
        scratch: OwnFolder,
        tell: Tell,
    ) -> None:
        self.settings = settings
        self.own = [*own, scratch.path]
        self.store = store
        self.scratch = scratch
        self.tell = tell
        self.here = real(Path.cwd())
        self.is_tree = settings.plan is None
        self.rulers = _checked_paths("ruler", settings.ruler)
        self.data = _checked_paths("data", settings.data)
        self.shared = [*self.rulers, *self.data]  # every plan gets today's version of these
        for path in self.shared:
            is_the_plan = real(path) == self.origin
            if is_the_plan or (self.is_tree and self.repository.root.is_relative_to(real(path))):
                raise InputError(f"{path} is the whole plan. Name only the files that judge it.")

    @cached_property
    def origin(self) -> Path | None:
        """Where today's plan lies. One that is only a name lies nowhere."""
        return (
            self.repository.root
            if self.settings.plan is None
            else existing_path(self.settings.plan)
        )

    @cached_property
    def repository(self) -> Repository:
        try:
            return Repository.around(self.here, self.tell)
        except RefusedError as error:
            if self.is_tree:
                cause = "With no --plan, the plan is the git working tree, and there is none"
                raise InputError(f"{cause} ({error}). Name a --plan.") from None
            cause = f"{self.settings.against} is no file, and no revision"
            raise InputError(f"{cause} ({error}). Check the path.") from None

    @cached_property
    def _outside_the_plan(self) -> list[str]:
        return names_inside(self.repository.root, [*self.shared, *self.own])

    def is_in_plan(self, name: str) -> bool:
        """Whether a file of the repository may belong to a plan."""
        return not is_under(name, self._outside_the_plan)

    def leads_into_plan(self, link: Path) -> bool:
        """Whether a link leads to a part of today's plan, of which each side has its own."""
        name = name_in(self.origin, real(link)) if self.origin else None
        if name is None or not self.is_tree:
            return name is not None and not any(map(real(link).is_relative_to, self.shared))
        return any(is_under(file, [name]) for file in self._tree_files)

    @cached_property
    def _tree_files(self) -> dict[str, str]:
        files = self.repository.working_files
        return {name: path for name, path in files.items() if self.is_in_plan(name)}

    def todays_plan(self) -> str:
        if self.settings.plan is not None:
            return self.plan_named(self.settings.plan)
        return self.keep(TREE, self.store.list_files(self._tree_files, self.repository.root))

    def todays_commit(self) -> str:
        """The id and subject of the commit that the working tree is, if it has no changes."""
        head = self.repository.object_named("HEAD") if self.is_tree else None
        if head is None:
            return ""
        try:
            revision = Revision(self.repository, head, self.is_in_plan, self.scratch)
            is_clean = revision.names() == self._tree_files.keys() and revision.is_unchanged()
        except InputError:  # as when a submodule was removed, which is a change
            return ""
        return self.repository.title(head) if is_clean else ""

    def plan_named(self, given: str) -> str:
        path = existing_path(given)
        return given if path is None else self.keep(path.name, self.files_of_plan(path))

    def files_of_plan(self, path: Path) -> Listing:
        return self.store.list_files(files_at(path, [*self.shared, *self.own]), path)

    def keep(self, name: str, files: Listing) -> str:
        return f"{name}@{self.store.keep(files)}"

    def stored_plan(self, plan: Any) -> StoredPlan | None:
        """The files of a plan. One that is only a name has none."""
        copy = _COPY.fullmatch(plan) if isinstance(plan, str) else None
        files = self.store.listing(copy["digest"]) if copy else None
        if copy and files is None and plan != self.settings.plan:
            raise InputError(
                f"The copy of {plan} is gone from {self.settings.ledger}.plans. Bring it back, or "
                "start a new --ledger."
            )
        if self.is_tree != (copy is not None and copy["name"] == TREE):
            raise InputError(
                f"The last plan, {plan}, is of another kind than today's. Give --plan as before, "
                "or start a new --ledger."
            )
        if copy is None or files is None:
            return None
        top = self.repository.root.name if self.is_tree else copy["name"]
        return StoredPlan(top or "root", files)


def _checked_paths(flag: str, given: Sequence[str] | None) -> list[Path]:
    paths = [absolute(typed) for typed in given or ()]
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no {flag} {path}. Check the path.")
    return paths

"""The ruler and the data, of which every plan gets the same version."""

import os
from functools import cached_property
from pathlib import Path

from drift_explorer.track.paths import files_at, names_inside, real
from drift_explorer.track.project import Project
from drift_explorer.track.store import ListedFile, Listing, without_top


class SharedFiles:
    """A ruler is a hash, or empty. A part is the files of one path, named from that path."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._store = project.store

    @cached_property
    def ruler(self) -> str:
        """The hash of today's ruler. Each of its parts is kept under its place in the list."""
        project = self._project
        if not project.rulers:
            return ""
        left_out = [*project.data, *project.own]
        if project.origin:
            left_out.append(project.origin)
        files = {
            f"{index}/{name}": source
            for index, path in enumerate(project.rulers)
            for name, source in files_at(path, left_out, project.leads_into_plan).items()
        }
        return self._store.keep(self._store.list_files(files, project.rulers[0]))

    def can_use(self, ruler: str) -> bool:
        """Whether an earlier ruler was kept, and each of its parts can stand where today's does."""
        project = self._project
        root = project.repository.root if project.is_tree else project.here
        names = dict(name.split("/")[:2] for name in self._store.listing(ruler) or {})
        if not names or len(names) != len(project.rulers):
            return False
        return all(
            names_inside(root, [path]) and (names.get(str(index)) == path.name or path.is_symlink())
            for index, path in enumerate(project.rulers)
        )

    def ruler_parts(self, ruler: str) -> dict[Path, Listing]:
        kept = self._store.listing(ruler) or {}
        parts = {}
        for index, path in enumerate(self._project.rulers):
            own = {name: file for name, file in kept.items() if name.startswith(f"{index}/")}
            parts[path] = without_top(without_top(own))
        return parts

    @cached_property
    def data_parts(self) -> dict[Path, Listing]:
        """The data that lies in the plan, and so needs a place in each copy."""
        project, origin = self._project, self._project.origin
        parts = {}
        for path in project.data:
            if origin is None or not names_inside(origin, [path]):
                continue
            if real(path).is_relative_to(origin):
                files = files_at(path, [*project.rulers, *project.own], project.leads_into_plan)
                parts[path] = without_top(self._store.list_files(files, path))
            else:
                parts[path] = {"": ListedFile("link", str(real(path)))}
        return parts

    @cached_property
    def data_stamps(self) -> list[tuple[str, int, int]]:
        """The path, size and time of each file of the data."""
        found = (files_at(path, self._project.own) for path in self._project.data)
        statuses = {path: os.lstat(path) for files in found for path in files.values()}
        return sorted(
            (path, status.st_size, status.st_mtime_ns) for path, status in statuses.items()
        )

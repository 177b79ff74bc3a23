"""Writing one side of a comparison: a plan with a ruler and the data, in a folder of its own."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.paths import in_environment, is_under, name_in, names_inside
from drift_explorer.track.project import Project, StoredPlan
from drift_explorer.track.shared import SharedFiles
from drift_explorer.track.store import ListedFile, Listing, under_top, without_top


class CopiedFile(NamedTuple):
    path: str
    file: ListedFile


@dataclass
class Copy:
    folder: OwnFolder
    here: Path  # where the command runs
    plan: Path | None = None  # None for a plan that is only a name
    files: dict[str, CopiedFile] = field(default_factory=dict)  # by the user's path for each
    shared: list[str] = field(default_factory=list)  # the places of the ruler and the data


def write_copy(project: Project, shared: SharedFiles, plan: StoredPlan | None, ruler: str) -> Copy:
    copy = Copy(project.scratch.new_folder(), project.here)
    parts = shared.ruler_parts(ruler)
    if plan:
        top = f"plan/{plan.top}"
        copy.plan = copy.folder.path / top
        origin = project.origin or project.here / plan.top
        files = (
            with_links_into_copy(plan.files, origin, copy.plan)
            if project.is_tree
            else without_top(plan.files)
        )
        if "" not in files:
            copy.folder.make_folder(top)
        _write(project, copy, files, top, origin)
        _write_parts(project, copy, parts | shared.data_parts, top, origin)
        if project.is_tree:
            inner = project.here.relative_to(origin)
            copy.here = copy.folder.make_folder(str(top / inner))
    if ruler != shared.ruler and not project.is_tree:
        _mirror_here(project, copy, parts)
    return copy


def _mirror_here(project: Project, copy: Copy, rulers: dict[Path, Listing]) -> None:
    """The current folder as links, but with an earlier ruler in place of today's."""
    top = f"here/{project.here.name or 'root'}"
    copy.folder.link(top, project.here)
    copy.here = copy.folder.make_folder(top)
    _write_parts(project, copy, rulers, top, project.here)


def copy_named_files(project: Project, copy: Copy, names: Collection[str]) -> None:
    """Make real files of these links in a mirror: a script finds its ruler beside its real self."""
    top = copy.here.relative_to(copy.folder.path)
    for name in names:
        path = copy.here / name
        if not is_under(str(path), copy.shared):
            files = project.store.list_files(
                {f"{top}/{name}": os.path.realpath(path)}, project.here
            )
            project.store.restore(files, copy.folder)


def _write_parts(
    project: Project, copy: Copy, parts: dict[Path, Listing], top: str, origin: Path
) -> None:
    places = {name: files for path, files in parts.items() for name in names_inside(origin, [path])}
    for name in sorted(places):  # a folder before what lies in it
        # The plan may have been kept before this was named a ruler.
        copy.shared.append(copy.folder.clear(f"{top}/{name}"))
        replaced = [str(origin / name)]
        copy.files = {at: copied for at, copied in copy.files.items() if not is_under(at, replaced)}
        if not places[name]:
            copy.folder.make_folder(f"{top}/{name}")
        files = with_links_into_copy(under_top(places[name], name), origin, copy.folder.path / top)
        _write(project, copy, files, top, origin)


def _write(project: Project, copy: Copy, files: Listing, place: str, origin: Path) -> None:
    in_copy = under_top(files, place)
    project.store.restore(in_copy, copy.folder)
    for users_path, (name, file) in zip(
        under_top(files, str(origin)), in_copy.items(), strict=True
    ):
        kind, content = file
        if kind == "link":  # so that equal links are equal in every copy
            content = content.removeprefix(str(copy.folder.path))
        copy.files[users_path] = CopiedFile(f"{copy.folder.path}/{name}", ListedFile(kind, content))


def with_links_into_copy(tree: Listing, root: Path, copy: Path) -> Listing:
    """A tree's files for a copy, where a link into the tree leads to the copy's own file."""
    found = dict(tree)
    for name, (kind, text) in tree.items():
        if kind != "link":
            continue
        folder = (root / name).parent
        inner = name_in(root, folder / text)
        if inner is None or in_environment(root, inner):
            found[name] = ListedFile(kind, os.path.normpath(folder / text))
        elif text != os.path.relpath(root / inner, folder):
            found[name] = ListedFile(kind, str(copy / inner))
    return found

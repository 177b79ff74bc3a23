"""The two plans that --against compares."""

from pathlib import Path
from typing import NamedTuple

from drift_explorer.cautions import track as cautions
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.result import Caution
from drift_explorer.track.copies import with_links_into_copy
from drift_explorer.track.paths import absolute, existing_path, files_at, is_under, name_in, real
from drift_explorer.track.project import TREE, Project
from drift_explorer.track.revisions import Revision
from drift_explorer.track.store import Listing


class Rivals(NamedTuple):
    old: str
    today: str
    commit: str  # the id and subject of the old one, if it is from a revision
    warnings: list[Caution]


def rivals_of(project: Project, given: str) -> Rivals:
    """The two plans. `given` is a plan like today's, or else a revision that has today's path."""
    plan = project.settings.plan
    if project.origin is None and given.startswith("HEAD") and not _is_revision(project, str(plan)):
        raise InputError(f"There is no file {plan}, to find in {given}. Check the path.")
    is_path = not project.is_tree and existing_path(given)
    if project.origin is None or is_path:
        if project.origin and _is_revision(project, given):
            raise InputError(
                f"{given!r} is both a file and a revision. Which is it? Write ./{given} for the "
                f"file, or {given}~0 for the revision."
            )
        return Rivals(project.plan_named(given), project.todays_plan(), "", [])
    repository = project.repository
    id_ = repository.object_named(given)
    if id_ is None:
        what = "revision" if project.is_tree else "file or revision"
        raise InputError(
            f"There is no {what} {given!r} here. Check the name. In a shallow clone, fetch it "
            "first, and name it as origin/NAME; for HEAD^1, fetch a depth of 2."
        )
    warnings = []
    if not repository.leads_to_head(id_):
        warnings.append(cautions.NOT_AN_ANCESTOR.to_caution(revision=given))
    if project.is_tree:
        old = project.keep(TREE, _whole_tree(project, id_))
        return Rivals(old, project.todays_plan(), repository.title(id_), warnings)
    old = _plan_in_revision(project, id_)
    files = project.files_of_plan(project.origin)
    if ignored := _ignored_files(project, project.origin, files):
        warnings.append(cautions.IGNORED_LEFT_OUT.to_caution(names=few(sorted(ignored))))
    files = {name: file for name, file in files.items() if name not in ignored}
    return Rivals(old, project.keep(project.origin.name, files), repository.title(id_), warnings)


def _is_revision(project: Project, given: str) -> bool:
    try:
        repository = project.repository
    except InputError:
        return False
    return repository.object_named(given) is not None


def _whole_tree(project: Project, id_: str) -> Listing:
    revision = Revision(project.repository, id_, project.is_in_plan, project.scratch)
    return revision.listing(project.store)


def _plan_in_revision(project: Project, id_: str) -> str:
    """Today's path in a revision, where its links lead as they did then."""
    root, settings = project.repository.root, project.settings
    missing = InputError(f"{settings.against} has no {settings.plan}. Name another revision.")
    path = name_in(root, absolute(str(settings.plan)))
    if path is None:
        raise missing

    def is_wanted(name: str) -> bool:
        is_near = path == "." or is_under(name, [path]) or is_under(path, [name])
        return is_near and project.is_in_plan(name)

    files = Revision(project.repository, id_, is_wanted, project.scratch).listing(project.store)
    if any(file.kind == "link" for file in files.values()):
        files = _whole_tree(project, id_)
    folder = project.scratch.new_folder()
    project.store.restore(with_links_into_copy(files, root, folder.path), folder)
    copy = real(folder.path / path)
    if not copy.exists():
        raise missing
    return project.keep(copy.name, project.store.list_files(files_at(copy), root / path))


def _ignored_files(project: Project, origin: Path, files: Listing) -> set[str]:
    """Those files of today's plan that git ignores, and that no revision can have."""
    known = project.repository.working_files
    ignored = set()
    for name in files.keys() - {origin.name}:
        path = name_in(project.repository.root, origin.parent / name)
        # What a link leads to is known by that link.
        if path and not any(str(part) in known for part in (path, *Path(path).parents)):
            ignored.add(name)
    return ignored

"""Refusing an old plan's evaluation that was seen to pass its own copy by."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from drift_explorer.cautions import track as cautions
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.result import Caution
from drift_explorer.track.copies import Copy
from drift_explorer.track.isolation import project_names
from drift_explorer.track.paths import is_under, name_in, possible_paths
from drift_explorer.track.watch import Watch, is_code

COMPILED = (".c", ".cc", ".cpp", ".go", ".rs")
SCRIPTS = (".py", ".js", ".ts")
BESIDE_THE_PRODUCT = re.compile(r"\.|test|doc|example|script|tool|bench|ci$")  # such folders


class OldRulerUnusedError(Exception):
    """An evaluation with the last ruler did not use it."""


def refuse_todays_ruler(watch: Watch) -> None:
    was_read = watch.read is None or any(is_under(path, watch.copy.shared) for path in watch.read)
    if watch.todays or not was_read:
        raise OldRulerUnusedError(watch.copy.here)


def refuse_todays_files(watch: Watch, what: str, label: str, is_tree: bool) -> None:
    if watch.todays:
        way = "a relative path" if is_tree else "the path in {plan}"
        raise InputError(
            f"While {what} ran for {label}, today's {few(watch.todays, 2)} was opened, and not "
            f"that plan's own. Let {what} reach it by {way}, or name it in --data if both plans "
            "are to share it. If another program opened it, run it again."
        )


def refuse_unused_copy(watch: Watch, label: str, words: Sequence[str], path: str | None) -> None:
    """Refuse a command that used nothing of the copy. It found its program on this `path`."""
    if watch.read is None:
        return
    read = [file for file in watch.read if not is_under(file, watch.copy.shared)]
    program = Path(words[0]).name
    if not any(map(is_code, read)) and _is_installed_build(watch.copy, words[0], path):
        cause = f"{program} is installed from this project, and ran no code of the copy"
    elif not read and not _names_a_file(watch.copy, words):
        cause = f"{program} read nothing in the copy of {label}"
    else:
        return
    raise InputError(
        f"{cause}, so both plans would measure the same thing. Build the program in each copy "
        "with --setup, and run it by a relative path."
    )


def refuse_shared_build(watch: Watch, label: str) -> None:
    """Refuse a build in the one folder that plans which are files share: the last one wins."""
    if watch.read == set():
        raise InputError(
            f"The command read nothing in the copy of {label}, so both plans would measure the "
            "same thing. Let the set-up build at {plan}, as in 'cc {plan} -o {plan}.out', "
            "and run that."
        )


def unread_changes(watch: Watch, read: set[str]) -> list[Caution]:
    """A warning if no changed file is among those `read`; a doubt if no code near one is."""
    changed = watch.changed_files()

    def kind_of(path: str) -> tuple[str, str]:
        """Its topmost folder in the tree, and its ending."""
        top, is_deeper, _ = path.removeprefix(f"{watch.copy.plan}/").partition("/")
        return top if is_deeper else "", os.path.splitext(path)[1]

    kinds_read = set(map(kind_of, read))
    for path in changed:
        folder, ending = kind_of(path)
        is_source = ending in (*COMPILED, *SCRIPTS) and not BESIDE_THE_PRODUCT.match(folder)
        is_config = not folder and ending in SCRIPTS
        if is_source and not is_config and (folder, ending) not in kinds_read:
            return [cautions.CODE_UNREAD.to_caution(file=path.removeprefix(f"{watch.copy.plan}/"))]
    if len(changed) == len(watch.differing) and not read.intersection(changed):
        return [cautions.CHANGE_UNREAD.to_caution()]
    return []


def _names_a_file(copy: Copy, words: Sequence[str]) -> bool:
    """Whether the command names a file of the copy, which `stat`, say, uses without reading."""
    paths = [os.path.normpath(f"{copy.here}/{piece}") for piece in possible_paths(words)]
    return any(os.path.isfile(path) and not is_under(path, copy.shared) for path in paths)


def _is_installed_build(copy: Copy, program: str, path: str | None) -> bool:
    """Whether the program lies outside the copy, and is called as one that the copy builds."""
    found = shutil.which(program, path=path)
    if not found or not found.startswith("/") or name_in(copy.folder.path, found):
        return False
    paths = [copied.path for copied in copy.files.values()]
    sources = [Path(file) for file in paths if file.endswith(COMPILED)]
    names = {name for source in sources for name in (source.stem, source.parent.name)}
    return Path(found).name in names | project_names(paths)

"""What `track` asks of the installed git. Nothing here writes to the user's repository."""

import os
import stat
import subprocess
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pathlib import Path

from drift_explorer.errors import InputError
from drift_explorer.track.paths import real

Tell = Callable[[str], None]  # shows the user a line while the work goes on
SHOWN_LINES = 5  # of an error
# A hook inherits these, and they mean something only in the folder where it began.
LOCATING = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_IMPLICIT_WORK_TREE"),
)


class RefusedError(InputError):
    """Git's own words."""


def without_location(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in LOCATING}


def run(
    folder: Path, words: list[str], variables: Mapping[str, str], tell: Tell, fed: bytes = b""
) -> str:
    """What git prints. Its warnings are told."""
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *words],
            cwd=folder,
            env={**without_location(os.environ), **variables},
            input=fed,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError:
        raise InputError("git is not installed. Install it, or name a --plan.") from None
    said = done.stderr.decode(errors="replace").strip().splitlines()
    if done.returncode:
        raise RefusedError(" ".join(" ".join(said[:SHOWN_LINES]).split()))
    for line in said:
        tell(f"git: {line}")
    return os.fsdecode(done.stdout)


def parts_of(printed: str) -> list[str]:
    """The entries of a list that git printed with -z."""
    return [part for part in printed.split("\0") if part]


class Repository:
    def __init__(self, root: Path, tell: Tell, location: Mapping[str, str] | None = None) -> None:
        self.root = root
        self.tell = tell
        self._location = location or {}

    @classmethod
    def around(cls, folder: Path, tell: Tell) -> "Repository":
        """The repository whose working tree holds this folder."""
        location = {name: os.environ.get(name, "") for name in ("GIT_DIR", "GIT_WORK_TREE")}
        if not all(path.startswith("/") for path in location.values()):
            location = {}
        root = run(folder, ["rev-parse", "--show-toplevel"], location, tell)
        return cls(real(root.removesuffix("\n")), tell, location)

    def ask(self, *words: str) -> str:
        return run(self.root, list(words), self._location, self.tell).removesuffix("\n")

    def inner_repository(self, name: str) -> "Repository | None":
        """The submodule or other repository at this name, if it is checked out."""
        path = self.root / name
        if real(path) == path and os.path.lexists(path / ".git"):
            return Repository(path, self.tell)
        return None

    @cached_property
    def listed_names(self) -> set[str]:
        """What git tracks, whether it is there or not, and what it does not ignore."""
        listed = self.ask("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return {name.removesuffix("/") for name in parts_of(listed)}

    @cached_property
    def working_files(self) -> dict[str, str]:
        """The name and path of each file that is there and not ignored, also in submodules."""

        @cache
        def is_real(folder: str) -> bool:
            return real(self.root / folder) == self.root / folder

        found = {}
        for name in sorted(self.listed_names):
            path = f"{self.root}/{name}"
            if not is_real(name.rpartition("/")[0]) or not os.path.lexists(path):
                continue
            mode = os.lstat(path).st_mode
            if stat.S_ISREG(mode) or stat.S_ISLNK(mode):
                found[name] = path
            elif inner := self.inner_repository(name):
                found |= {
                    f"{name}/{inner_name}": at for inner_name, at in inner.working_files.items()
                }
        return found

    def object_named(self, revision: str) -> str | None:
        """The id of a revision, or None if there is no such thing."""
        warnings: list[str] = []
        words = ["-c", "core.warnAmbiguousRefs=true", "rev-parse", "--verify", "--end-of-options"]
        try:
            found = run(self.root, [*words, revision], self._location, warnings.append).strip()
        except RefusedError:
            return None
        if warnings:
            raise InputError(
                f"{revision!r} has more than one meaning in git. Which is it? Write it in "
                f"full, as in refs/heads/{revision} or refs/tags/{revision}."
            )
        return found

    def title(self, revision: str) -> str:
        """A commit's short id and subject. A bare tree has only its id."""
        words = "--no-show-signature", "--encoding=UTF-8", "-1", "--format=%h %s", revision, "--"
        title = self.ask("log", *words) or revision[:7]
        return os.fsencode(title).decode(errors="replace")  # a ledger holds only UTF-8

    def leads_to_head(self, revision: str) -> bool:
        try:
            self.ask("merge-base", "--is-ancestor", revision, "HEAD")
        except RefusedError:
            return False
        return True

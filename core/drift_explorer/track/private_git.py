"""A git directory of our own, which borrows the user's objects and settings.

Git, its filters and git-lfs write where they like: indexes, hooks, settings and downloads. Here all
that lands in our folder.
"""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from drift_explorer.errors import InputError
from drift_explorer.track import git
from drift_explorer.track.folders import OwnFolder

NOT_BORROWED = ("include.", "includeif.", "extensions.", "core.worktree", "core.repositoryformat")
OVERRIDES = {
    "core.bare": "false",
    "core.safecrlf": "false",
    "core.splitIndex": "false",
    "index.sparse": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "lfs.storage": "lfs",
    "lfs.fetchinclude": "",
    "lfs.fetchexclude": "",
    "lfs.skipdownloaderrors": "false",
}
NO_CONVERSION = b"* -text -filter -ident -working-tree-encoding\n"


class TreeEntry(NamedTuple):
    kind: str  # "file", "program", "link" or "submodule"
    id: str


KINDS = {"100755": "program", "120000": "link", "160000": "submodule"}


class PrivateGit:
    def __init__(self, repository: git.Repository, folder: OwnFolder) -> None:
        self._repository = repository
        self._folder = folder
        self.hash_name = repository.ask("rev-parse", "--show-object-format")
        self._settings: dict[str, str] = {}
        lines = ["[core]\nrepositoryformatversion = 1"]
        if self.hash_name != "sha1":
            lines.append(f"[extensions]\nobjectformat = {self.hash_name}")
        listed = git.parts_of(repository.ask("config", "--list", "--show-scope", "-z"))
        for scope, setting in zip(listed[::2], listed[1::2], strict=True):
            key, has_value, value = setting.partition("\n")
            self._settings[key] = value if has_value else "true"
            if scope in ("local", "worktree") and not key.startswith(NOT_BORROWED):
                lines.append(_as_config(key, self._settings[key]))
        folder.write("git/config", os.fsencode("\n".join(lines) + "\n"))
        folder.write("git/HEAD", b"ref: refs/heads/none\n")
        folder.make_folder("git/refs")
        folder.write(
            "git/objects/info/alternates", os.fsencode(self._users_git_path("objects")) + b"\n"
        )

    def _users_git_path(self, name: str) -> Path:
        return self._repository.root / self._repository.ask("rev-parse", "--git-path", name)

    def _borrow(self, name: str) -> None:
        path = self._users_git_path(name)
        self._folder.write(f"git/{name}", path.read_bytes() if path.is_file() else b"")

    def is_on(self, key: str, default: str) -> bool:
        return self._settings.get(key, default).lower() in ("true", "yes", "on", "1")

    def _run(self, *words: str, fed: bytes = b"", work_tree: Path | None = None) -> str:
        own = self._folder.path
        overrides = OVERRIDES | {"core.hooksPath": f"{own}/git/hooks"}
        if "filter.lfs.process" in self._settings:  # it may be set to skip the files
            overrides["filter.lfs.process"] = "git-lfs filter-process"
        flags = [word for key, value in overrides.items() for word in ("-c", f"{key}={value}")]
        root = work_tree or self._repository.root
        variables = {
            "GIT_DIR": f"{own}/git",
            "GIT_WORK_TREE": str(root),
            "GIT_LFS_SKIP_SMUDGE": "0",
        }
        try:
            return git.run(root, [*flags, *words], variables, self._repository.tell, fed)
        except git.RefusedError as error:
            raise InputError(
                f"Git cannot give a revision of {self._repository.root} ({error}). Fetch it there."
            ) from None

    def entries(self, revision: str) -> dict[str, TreeEntry]:
        found = {}
        for line in git.parts_of(self._run("ls-tree", "-rz", revision)):
            facts, _, name = line.partition("\t")
            mode, _, id_ = facts.split()
            found[name] = TreeEntry(KINDS.get(mode, "file"), id_)
        return found

    def left_out_as_sparse(self, revision: str) -> set[str]:
        """The files of a revision that the user's sparse checkout would not have."""
        if not self.is_on("core.sparsecheckout", "false"):
            return set()
        empty = self._folder.make_folder("empty")
        self._borrow("info/sparse-checkout")
        self._run("read-tree", revision)
        self._run("sparse-checkout", "reapply", work_tree=empty)
        listed = git.parts_of(self._run("ls-files", "-tz", work_tree=empty))
        return {line[2:] for line in listed if line.startswith("S ")}

    def committed_ids(self, names: Collection[str]) -> dict[str, str]:
        """The id that each working file would get in a commit, after git's conversions."""
        if not names:
            return {}
        self._use_filters()
        quoted = ("".join(f"\\{byte:03o}" for byte in os.fsencode(name)) for name in names)
        fed = "".join(f'"{name}"\n' for name in quoted).encode()
        ids = self._run("hash-object", "--stdin-paths", fed=fed).split()
        return dict(zip(names, ids, strict=True))

    def check_out(
        self, revision: str, names: Collection[str], convert: bool, as_then: bool = False
    ) -> dict[str, str]:
        """Write these files of a revision, and give their paths.

        They are converted by today's attributes, or `as_then` by those of the revision.
        """
        if not names:
            return {}
        if convert:
            self._use_filters()
        else:
            self._folder.write("git/info/attributes", NO_CONVERSION)
        target = self._folder.new_folder().path
        work_tree = self._folder.make_folder("empty") if as_then else None
        self._run("read-tree", revision)
        fed = b"".join(os.fsencode(name) + b"\0" for name in names)
        self._run(
            "checkout-index", "-z", "--stdin", f"--prefix={target}/", fed=fed, work_tree=work_tree
        )
        return {name: f"{target}/{name}" for name in names}

    def _use_filters(self) -> None:
        self._borrow("info/attributes")
        if "filter.git-crypt.clean" in self._settings:  # it looks for its keys in the git directory
            self._folder.link("git/git-crypt", self._users_git_path("git-crypt"))


def _as_config(key: str, value: str) -> str:
    """One setting, as git's own file has it."""

    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

    section, _, rest = key.partition(".")
    subsection, has_subsection, name = rest.rpartition(".")
    header = f"{section} {quoted(subsection)}" if has_subsection else section
    return f"[{header}]\n{name} = {quoted(value)}"

"""Redirecting every way that leads to today's code, so that it leads to a side's own copy."""

import marshal
import os
import re
import shutil
import time
import tomllib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from drift_explorer.errors import CommandError, InputError
from drift_explorer.track import git, process, startup
from drift_explorer.track.copies import Copy
from drift_explorer.track.paths import (
    in_environment,
    is_under,
    name_in,
    names_inside,
    possible_paths,
)
from drift_explorer.track.project import Project

NEVER_REDIRECTED = ("HOME", "PWD", "OLDPWD", "TMPDIR", "_")
MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "Cargo.toml", "package.json")


def refuse_paths_into_the_tree(project: Project, words: Sequence[str]) -> None:
    """Refuse a whole path into the tree. It may mean the user's files, so it is not redirected."""
    root = project.repository.root
    allowed = names_inside(root, project.shared)
    for path in possible_paths(words):
        name = name_in(root, path) if path.startswith("/") else None
        if name is not None and not is_under(name, allowed) and not in_environment(root, name):
            raise InputError(
                f"{path} is in the working tree, so both plans would use today's. Write it "
                "relative to here. If it is the test set or harness, name it in --ruler; if it is "
                "other data, in --data."
            )


def program_for(project: Project, copy: Copy, program: str) -> str:
    """The program to run. Where the copy lacks it, only an installed tool may be the user's."""
    if "/" not in program or not project.is_tree or (copy.here / program).exists():
        return program
    root, users = project.repository.root, project.here / program
    name = name_in(root, users)
    return str(users) if name is None or in_environment(root, name) else program


class Surroundings:
    """The variables under which one side's set-up and command run."""

    def __init__(self, project: Project, copy: Copy) -> None:
        self._project = project
        self._copy = copy
        self.variables = dict(os.environ)
        self.lacking: list[str] = []  # the variables that now lead to something that is missing
        is_folder = copy.plan is not None and copy.plan.is_dir()
        origin = project.origin if is_folder else None
        if origin and copy.plan:
            self._redirect_variables(origin, copy.plan)
        if project.is_tree:  # or the command's own git could find the user's repository
            self.variables = git.without_location(self.variables)
            self.variables["GIT_CEILING_DIRECTORIES"] = str(copy.folder.path)
            if "CARGO_TARGET_DIR" in self.variables:  # or the second side would find a fresh build
                self.variables["CARGO_TARGET_DIR"] = f"{copy.plan}/target"
        if origin or project.settings.setup or copy.here != project.here:
            self._add_startup(origin)

    def _redirect_variables(self, origin: Path, copy: Path) -> None:
        for variable, value in self.variables.items():
            if variable in NEVER_REDIRECTED or "/" not in value:
                continue
            paths = value.split(os.pathsep)
            for index, path in enumerate(paths):
                name = name_in(origin, path) if path.startswith("/") else None
                if name is None or in_environment(origin, name):
                    continue
                paths[index] = str(copy / name)
                if (origin / name).exists() and not (copy / name).exists():
                    self.lacking.append(f"{variable} ({name})")
            self.variables[variable] = os.pathsep.join(paths)

    def _add_startup(self, origin: Path | None) -> None:
        folder = self._copy.folder
        paths = [copied.path for copied in self._copy.files.values()]
        facts = {
            "began": time.time(),
            "origin": str(origin or ""),
            "copy": str(self._copy.plan),
            "projects": [startup.plain_name(name) for name in project_names(paths)],
        }
        modules = [path for path in paths if path.endswith(".py")]
        # Every version of Python reads this version of marshal's format.
        folder.write(f"startup/{startup.FACTS}", marshal.dumps(facts, 2))
        folder.write(f"startup/{startup.MODULES}", marshal.dumps(modules, 2))
        folder.write("startup/sitecustomize.py", Path(startup.__file__).read_bytes())
        self._put_first("PYTHONPATH", f"{folder.path}/startup")

    def _put_first(self, variable: str, path: str) -> None:
        others = self.variables.get(variable)
        self.variables[variable] = f"{path}{os.pathsep}{others}" if others else path

    def set_up(self, setup: str, plan: str) -> None:
        """Run the set-up in a layer, which the command then gets if anything was installed."""
        plain = dict(self.variables)
        layer = self._new_layer()
        if layer:
            self._put_first("PATH", f"{layer}/bin")
            self.variables["VIRTUAL_ENV"] = layer
            if "--system" in setup or "UV_SYSTEM_PYTHON" in plain:  # uv would pass the layer by
                self.variables["UV_PYTHON"] = f"{layer}/bin/python"
        # As a parameter, a plan's name is never read as a part of the script.
        self.run(["sh", "-c", setup.replace("{plan}", '"$1"'), "sh", plan], None)
        if not (layer and startup.has_installs(layer)):
            self.variables = plain

    def _new_layer(self) -> str | None:
        """The path of a new layer over the set-up's Python, or None if no Python works."""
        path = self.variables.get("PATH")
        python = shutil.which("python3", path=path) or shutil.which("python", path=path)
        words = [python or "python", f"{self._copy.folder.path}/startup/sitecustomize.py"]
        try:
            return os.fsdecode(self.run(words, None).output).splitlines()[-1]
        except CommandError:
            return None

    def run(self, words: Sequence[str], timeout: float | None) -> process.Finished:
        refusal = self._copy.folder.path / startup.REFUSAL
        try:
            return process.run(words, self._copy.here, self.variables, timeout)
        finally:
            if refusal.exists():
                raise InputError(refusal.read_text("utf-8")) from None


def project_names(paths: Iterable[str]) -> set[str]:
    """The names that the manifests among these files give to what they build."""
    manifests = (Path(path) for path in paths if path.rpartition("/")[2] in MANIFESTS)
    return {name for path in manifests if (name := _project_name(path))}


def _project_name(manifest: Path) -> str | None:
    with suppress(OSError, ValueError, AttributeError):
        text = manifest.read_text("utf-8")
        if manifest.suffix == ".toml":
            tables = tomllib.loads(text)
            poetry = tables.get("tool", {}).get("poetry", {})
            own = tables.get("project") or tables.get("package") or poetry
            return str(own.get("name") or "")
        found = re.search(r"""\bname["']?\s*[=:]\s*["']?([\w.-]+)""", text.rpartition("setup(")[2])
        return found[1] if found else None
    return None

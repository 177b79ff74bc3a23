"""Runs first in each Python that the user's command starts, as its `sitecustomize`.

It has two jobs. A module that would come from today's code comes from this side's copy. And what
is installed goes into a layer: a virtual environment of this side's own, over the user's.

It runs in the user's Python, from 3.7 on, and inside their timings. So it imports little, and late.
"""

from __future__ import annotations

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import NoReturn

HERE = os.path.dirname(__file__)
SIDE = os.path.dirname(HERE)
FACTS, MODULES, REFUSAL, LAYERS = "facts", "modules", "refusal", "layers"
USERS_PACKAGES = "users-packages.pth"
BUILD_IT = "Build or install each copy with --setup, as in --setup 'pip install -e .'."


def is_below(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")


def refuse(message: str) -> NoReturn:
    """Leave a message for `track` and exit. It is read even if the command goes on."""
    with open(os.path.join(SIDE, REFUSAL), "w", encoding="utf-8", errors="replace") as file:
        file.write(message)
    os._exit(1)


def packages_in(layer: str) -> str:
    """The site-packages of a layer, which was made for one version of Python."""
    library = os.path.join(layer, "lib")
    return os.path.join(library, os.listdir(library)[0], "site-packages")


def has_installs(layer: str) -> bool:
    return os.path.isdir(layer) and os.listdir(packages_in(layer)) != [USERS_PACKAGES]


def layer_of_this_python() -> str:
    major, minor = sys.version_info[:2]
    return os.path.join(SIDE, LAYERS, f"{major}.{minor}{sys.prefix.replace('/', '-')}")


def make_layer() -> str:
    layer = layer_of_this_python()
    if not os.path.isdir(layer):
        import site
        import venv

        venv.create(layer, symlinks=True)
        sites = [*site.getsitepackages(), site.getusersitepackages()]
        with open(os.path.join(packages_in(layer), USERS_PACKAGES), "w") as file:
            file.writelines(f"{path}\n" for path in sys.path if path in sites)
        _add_pip(layer)
    return layer


def _add_pip(layer: str) -> None:
    """Give the layer its own pip, since a set-up that sets PYTHONPATH passes this file by."""
    from shlex import quote

    for name in ("pip", "pip3", f"pip3.{sys.version_info[1]}"):
        path = os.path.join(layer, "bin", name)
        with open(path, "w") as file:
            file.write(f'#!/bin/sh\nexec {quote(layer)}/bin/python -m pip "$@"\n')
        os.chmod(path, 0o755)


def is_installing(began: float) -> bool:
    """Whether this is pip, about to change an environment that was there before `track` began."""
    words = getattr(sys, "orig_argv", None) or getattr(sys, "argv", [])
    names = [os.path.basename(word) for word in words]
    is_pip = any(
        name.startswith("pip") or name in ("setup.py", "__pip-runner__.py") for name in names
    )
    if not (is_pip or names[:1] == ["-m"]) or not {"install", "uninstall", "develop"} & set(words):
        return False
    mark = os.path.join(sys.prefix, "pyvenv.cfg")
    return not os.path.exists(mark) or os.stat(mark).st_mtime < began


def enter_layer(began: float) -> None:
    """Start again in this Python's layer, if that has packages or is about to get some."""
    if is_below(sys.prefix, os.path.join(SIDE, LAYERS)):
        import site

        with open(os.path.join(packages_in(sys.prefix), USERS_PACKAGES)) as file:
            for path in file.read().splitlines():
                site.addsitedir(path)  # for the user's own editable installs
    elif not is_below(sys.prefix, SIDE):
        if not (has_installs(layer_of_this_python()) or is_installing(began)):
            return
        if not hasattr(sys, "orig_argv"):
            refuse("Before Python 3.10, write `python -m pip` for `pip`, and likewise for others.")
        python = os.path.join(make_layer(), "bin", "python")
        os.execv(python, [python, *sys.orig_argv[1:]])


class OwnCodeFinder:
    """Lets the other finders look, and turns what they find in today's code to the copy."""

    def __init__(self, origin: str, copy: str, projects: list[str]) -> None:
        self._origin = origin
        self._copy = copy
        self._projects = projects
        self._real_folders: dict[str, str] = {}
        self._installed: dict[str, set[str]] = {}

    def redirect_search_path(self) -> None:
        """Put the copy's folders before today's, which stay for the metadata that they have."""
        paths = []
        for path in sys.path:
            name = self._name_in_origin(os.path.realpath(path))
            if name is not None:
                paths.append(self._copy + name)
            paths.append(path)
        sys.path[:] = paths

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                return (
                    self._spec_in_copy(spec, spec.origin)
                    if spec.has_location and spec.origin
                    else spec
                )
        self._refuse_if_built_today(name, path or ())
        return None

    def _spec_in_copy(self, spec: ModuleSpec, file: str) -> ModuleSpec:
        real = self._real_path(file)
        if is_below(real, SIDE):
            return spec
        if is_below(real, os.path.dirname(SIDE)):
            refuse(f"{spec.name} was installed where both plans share it. Install it with pip.")
        name = self._name_in_origin(real)
        own = self._source_of_installed(spec.name, file) if name is None else self._copy + name
        if own is None:
            return spec
        if not os.path.isfile(own):
            if own.endswith(".so"):
                refuse(f"{spec.name} is compiled, and only today's was built. {BUILD_IT}")
            raise ModuleNotFoundError(f"No module named {spec.name!r} in the copy", name=spec.name)
        from importlib.util import spec_from_file_location

        return spec_from_file_location(spec.name, own) or spec

    def _real_path(self, file: str) -> str:
        if os.path.islink(file):
            return os.path.realpath(file)
        folder, name = os.path.split(file)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return os.path.join(self._real_folders[folder], name)

    def _name_in_origin(self, real: str) -> str | None:
        """The end of a path in today's code. An environment that lies there is none of that."""
        if not is_below(real, self._origin) or is_below(real, os.path.dirname(SIDE)):
            return None
        name = real[len(self._origin) :]
        prefixes = (os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix))
        homes = [prefix for prefix in prefixes if not is_below(self._origin, prefix)]
        if "/site-packages" in name or any(is_below(real, home) for home in homes):
            return None
        return name

    def _source_of_installed(self, module: str, file: str) -> str | None:
        """The copy's source of a file that was installed from this project, if it is one."""
        site, found, name = file.rpartition("-packages/")
        if not found or name not in self._installed_from_project(site + found):
            return None
        with open(os.path.join(HERE, MODULES), "rb") as listed:
            sources: list[str] = [
                path for path in marshal.load(listed) if path.endswith(f"/{name}")
            ]
        if len(sources) > 1:  # tests often have folders of the same names
            sources = [
                path for path in sources if "/test" not in path[len(self._copy) : -len(name)]
            ]
        if len(sources) != 1:
            refuse(f"{module} is installed, and the copy's own source of it is unclear. {BUILD_IT}")
        return sources[0]

    def _installed_from_project(self, site: str) -> set[str]:
        if site not in self._installed:
            self._installed[site] = set()
            for entry in os.listdir(site) if os.path.isdir(site) else ():
                if entry.endswith(".dist-info") and self._is_project(site + entry):
                    with open(f"{site}{entry}/RECORD", encoding="utf-8") as record:
                        names = {line.rsplit(",", 2)[0] for line in record}
                    # An editable install has only the helpers that lead to its source.
                    if not any("editable" in name.partition("/")[0] for name in names):
                        self._installed[site] |= names
        return self._installed[site]

    def _is_project(self, about: str) -> bool:
        if not os.path.exists(f"{about}/RECORD"):
            return False
        if plain_name(os.path.basename(about).partition("-")[0]) in self._projects:
            return True
        if not os.path.exists(f"{about}/direct_url.json"):
            return False
        with open(f"{about}/direct_url.json", encoding="utf-8") as file:
            text = file.read()
        url = text.partition('"file://')[2].partition('"')[0]
        if '"dir_info"' not in text or not url:
            return False
        if "%" in url:
            from urllib.parse import unquote

            url = unquote(url)
        return is_below(os.path.realpath(url), self._origin)

    def _refuse_if_built_today(self, name: str, path: Sequence[str]) -> None:
        """Refuse a compiled module that only today's code has: code may go on without it."""
        for folder in path:
            if not is_below(folder, self._copy):
                continue
            todays = self._origin + folder[len(self._copy) :]
            built = os.listdir(todays) if os.path.isdir(todays) else []
            for files in self._installed.values():
                built += [os.path.basename(file) for file in files]
            if any(_is_compiled(file, name) for file in built):
                refuse(f"{name} is compiled, and only today's was built. {BUILD_IT}")


def _is_compiled(file: str, module: str) -> bool:
    return file.partition(".")[0] == module.rpartition(".")[2] and file.endswith(".so")


def plain_name(project: str) -> str:
    return project.lower().replace("-", "_").replace(".", "_")


def run_users_own() -> None:
    """Run the user's own `sitecustomize`, which this file hides."""
    ours = sys.modules.pop("sitecustomize")
    sys.path[:] = [path for path in sys.path if path != HERE]
    try:
        __import__("sitecustomize")
    except ModuleNotFoundError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


def start() -> None:
    with open(os.path.join(HERE, FACTS), "rb") as file:
        facts = marshal.load(file)
    enter_layer(facts["began"])
    if facts["origin"]:
        finder = OwnCodeFinder(facts["origin"], facts["copy"], facts["projects"])
        finder.redirect_search_path()
        sys.meta_path.insert(0, finder)
    run_users_own()


if __name__ == "sitecustomize":
    start()
elif __name__ == "__main__":
    print(make_layer())

"""Loads and runs a user's code. Its every fault becomes a message with its name and the cause."""

import contextlib
import importlib
import inspect
import os
import pickle
import pkgutil
import sys
import threading
import traceback
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from drift_explorer.errors import InputError
from drift_explorer.settings.code import Code, keyword_arguments

MODULE_NAME = "own_code"  # the `__name__` of a user's file
_PACKAGE = Path(__file__).parents[1]
# Imports and standard output belong to the whole process, and a Dask worker has threads.
_ONE_AT_A_TIME = threading.RLock()


class OwnCode:
    """A fresh copy of a user's code. Make one in each task, so that no state passes between them.

    `value` is the function, class or object. Use it only inside `running`.
    """

    def __init__(self, code: Code, setting: str, keywords: str | None = None) -> None:
        """`setting` names the code, as "rule" does. `keywords` is a value of --with."""
        self._code, self._setting = code, setting
        self._neighbours: _Neighbours | None = None
        self._file: str | None = None
        self.value: Any = self._from_file(*code.place) if code.place else self._unpack()
        if keywords:
            self.value = self._with_keywords(keyword_arguments(keywords))

    def instance(self) -> Any:
        """The object itself, or what it gives if it is a class or a function."""
        if not (isinstance(self.value, type | partial) or inspect.isroutine(self.value)):
            return self.value
        with self.running("could not be made"):
            return self.value()

    @contextlib.contextmanager
    def running(self, failure: str) -> Iterator[None]:
        """Turn an error of the code into a message. `failure` is such as "failed on day 3"."""
        # Standard output is for the data.
        with _ONE_AT_A_TIME, contextlib.redirect_stdout(sys.stderr), np.errstate(all="ignore"):
            if self._neighbours:
                self._neighbours.enter()
            try:
                yield
            except (Exception, SystemExit) as error:
                cause = f"{type(error).__name__}: {error}{self._line_of(error)}"
                raise self.fault(f"{failure}: {cause}") from None
            finally:
                if self._neighbours:
                    self._neighbours.leave()

    def fault(self, cause: str) -> InputError:
        """The error to raise, outside `running`. `cause` goes on from "The rule NAME"."""
        return InputError(f"The {self._setting} {self._code} {cause}", self._setting)

    def _from_file(self, file: str, name: str) -> Any:
        path = Path(os.path.realpath(os.path.expanduser(file)))  # noqa: PTH111  (it never raises)
        if not os.path.isfile(path):  # noqa: PTH113  (nor does this)
            raise self.fault(f"cannot be found: there is no file {file}. Check the path.")
        module = ModuleType(MODULE_NAME)
        module.__file__ = self._file = str(path)
        self._neighbours = _Neighbours(path.parent, module)
        with self.running("could not be loaded"):
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        if name not in vars(module):
            raise self.fault(f"cannot be found: the file defines no {name}. Check the name.")
        return vars(module)[name]

    def _unpack(self) -> Any:
        if self._code.packed is None:
            raise self.fault(
                "was given in Python, and only its name was kept. Give it again there, or put it "
                "in a file and name it as FILE.py:NAME."
            )
        with self.running("could not be loaded"):
            return pickle.loads(self._code.packed)

    def _with_keywords(self, arguments: dict[str, Any]) -> Any:
        try:
            inspect.signature(self.value).bind_partial(**arguments)
        except (TypeError, ValueError) as error:
            raise self.fault(
                f"cannot take --with: {error}. Name keyword arguments of a function or a class."
            ) from None
        return partial(self.value, **arguments)

    def _line_of(self, error: BaseException) -> str:
        """The last line that it reached in the user's file, which is the first that is not ours."""
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if not Path(frame.filename).is_relative_to(_PACKAGE)
            and frame.filename != contextlib.__file__
        ]
        file = self._file or next((frame.filename for frame in frames), None)
        lines = [frame.lineno for frame in frames if frame.filename == file]
        return f" (line {lines[-1]})" if lines else ""


class _Neighbours:
    """The modules beside a user's file, which it can import as a script can.

    They are in `sys.modules` only while its code runs. So two files never share a helper of one
    name, and a worker that lives on keeps no stale one.
    """

    def __init__(self, folder: Path, module: ModuleType) -> None:
        importlib.invalidate_caches()
        self._folder = str(folder)
        names = {found.name for found in pkgutil.iter_modules([self._folder])}
        names |= {path.parent.name for path in folder.glob("*/*.py")}  # with no __init__.py
        self._names = {name for name in names if not _is_library(name)} | {MODULE_NAME}
        self._own = {MODULE_NAME: module}
        self._hidden: dict[str, ModuleType] = {}
        self._wrote_bytecode = False

    def enter(self) -> None:
        self._hidden = self._take_out_modules()
        sys.modules.update(self._own)
        sys.path.insert(0, self._folder)
        # Python takes bytecode for fresh if the source has the same size and second.
        self._wrote_bytecode, sys.dont_write_bytecode = not sys.dont_write_bytecode, True

    def leave(self) -> None:
        sys.dont_write_bytecode = not self._wrote_bytecode
        if self._folder in sys.path:
            sys.path.remove(self._folder)
        self._own = self._take_out_modules()
        sys.modules.update(self._hidden)

    def _take_out_modules(self) -> dict[str, ModuleType]:
        """Removes the modules that have a neighbour's name, with their parts, and gives them."""
        names = list(self._names & sys.modules.keys())
        packages = tuple(f"{name}." for name in names if hasattr(sys.modules[name], "__path__"))
        if packages:
            names += [name for name in list(sys.modules) if name.startswith(packages)]
        return {name: sys.modules.pop(name) for name in names}


def _is_library(name: str) -> bool:
    """Whether the name is of a module that must not be loaded twice."""
    if name in sys.stdlib_module_names or name in (_PACKAGE.name, "__main__"):
        return True
    file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)

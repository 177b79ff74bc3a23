"""Questions about the user's paths. Nothing here writes."""

import os
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

UNWANTED = (".git", "__pycache__")  # in a folder that is copied


def absolute(given: str) -> Path:
    """The path that a user typed, with its links as they are."""
    return Path(os.path.abspath(os.path.expanduser(given)))


def existing_path(given: str) -> Path | None:
    """Where a typed path leads, or None if the text names nothing on disk."""
    path = os.path.expanduser(given)
    return real(path) if os.path.lexists(path) else None


def real(path: str | Path) -> Path:
    """The path with its links followed. A circle of links is no error."""
    return Path(os.path.realpath(path))


def name_in(root: Path, path: str | Path) -> str | None:
    """A path's name from `root`, or None. Links are followed only until the path enters it."""
    whole = Path(os.path.normpath(path))
    for start in (*reversed(whole.parents), whole):
        if real(start).is_relative_to(root):
            return str(real(start).relative_to(root) / whole.relative_to(start))
    return None


def names_inside(root: Path, paths: Iterable[Path]) -> list[str]:
    """The names under which these paths lie below `root`: as typed, and as their links lead."""
    names = (name_in(root, spelling) for path in paths for spelling in (path, real(path)))
    return [name for name in dict.fromkeys(names) if name and name != "."]


def is_under(name: str, folders: Collection[str]) -> bool:
    """Whether it is one of these names, or lies in one."""
    return any(name == folder or name.startswith(f"{folder}/") for folder in folders)


def is_environment(folder: Path) -> bool:
    """Whether it holds installed tools, as a virtual or a conda environment does."""
    return any(os.path.lexists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))


def in_environment(root: Path, name: str) -> bool:
    folders = Path(name), *Path(name).parents[:-1]
    return name != "." and any(is_environment(root / folder) for folder in folders)


def files_at(
    path: Path, left_out: Collection[Path] = (), stays: Callable[[Path], bool] = lambda link: False
) -> dict[str, str]:
    """A file, or all that a folder shows: each name, which starts with its own, and its path.

    A link stands for what it leads to. It stays one if that is nothing, or in or above the folder,
    or if `stays` says so.
    """
    top = real(path)
    skipped = set(names_inside(top, left_out))

    def walk(source: Path, name: str, above: list[Path]) -> Iterator[tuple[str, str]]:
        if source.name in UNWANTED or name.partition("/")[2] in skipped:
            return
        target = real(source) if source.is_symlink() else source
        if source.is_symlink() and (target in above or _stays_a_link(source, top) or stays(source)):
            yield name, str(source)
        elif target.is_dir():
            for child in target.iterdir():
                yield from walk(child, f"{name}/{child.name}", [*above, target])
        elif target.is_file():
            yield name, str(target)

    return dict(walk(top, top.name, []))


def _stays_a_link(link: Path, top: Path) -> bool:
    if not link.exists() or top.is_relative_to(real(link)):
        return True
    text = link.readlink()
    way = Path(os.path.normpath(link.parent / text))
    # A way that goes out and back in would not do so in a copy.
    is_direct = str(text) == os.path.relpath(way, link.parent)
    return is_direct and all(path.is_relative_to(top) for path in (link, way, real(link)))


def possible_paths(words: Iterable[str]) -> list[str]:
    """Each piece of a command that could be a path, also within a script such as `sh -c` takes."""
    pieces = []
    for word in words:
        pieces += [word, *re.split(r"[\s;&|<>()'\"`=,:]+", word)]
        shell = shlex.shlex(word, posix=True, punctuation_chars=True)
        shell.whitespace_split = True
        with suppress(ValueError):
            pieces += list(shell)
    after_flags = [re.sub(r"^(-\w(?=/)|[-\w]+=)", "", piece) for piece in pieces]
    return [os.path.expanduser(piece) for piece in dict.fromkeys(after_flags) if piece]

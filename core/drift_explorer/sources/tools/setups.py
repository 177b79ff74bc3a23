"""Naming setups. A setup is a model or a prompt with the settings that it was run with.

Two setups are different plans if they were scored on the same item. Settings that only differ from
task to task belong to the tasks.
"""

import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from drift_explorer.sources.tables.records import JsonObject, leaves

SETUP = "setup"
LONGEST_VALUE = 32
_SECRET = re.compile(r"(?i)(api.?key|secret|password|credentials?|headers)|(^|[_-])(token|key)$")
_LOGIN_OR_QUERY = re.compile(r"(?<=://)[^/@]*@|\?.*")


class _SettingKey(NamedTuple):
    section: int  # earlier ones name a setup first
    path: str


class Setup:
    """A model or a prompt, with its settings.

    `name` is the model's or the prompt's. `items` are those that it was scored on.
    """

    def __init__(self, name: str, settings: JsonObject, items: Iterable[Hashable]) -> None:
        self.name = name
        self.items = set(map(hash, items))  # a tenth of the memory, in a folder of large logs
        self.settings = {
            _SettingKey(place, ".".join(keys)): _short_text(value)
            for place, (section, content) in enumerate(settings.items())
            for keys, value in leaves({section: content})
            if value is not None
        }


def shown_settings(settings: Mapping[str, Any], without: Collection[str]) -> JsonObject:
    """The settings that are set, but not those named in `without`, and no credentials."""
    shown = {}
    for keys, value in leaves(settings):
        if value is None or keys[0] in without or any(map(_SECRET.search, keys)):
            continue
        is_address = isinstance(value, str) and "://" in value
        shown[".".join(keys)] = _LOGIN_OR_QUERY.sub("", value) if is_address else value
    return shown


def distinct_names(setups: Sequence[Setup]) -> dict[Setup, str]:
    """Each setup's name, with the settings that set it apart from others of that name."""
    by_name = defaultdict(list)
    for setup in setups:
        by_name[setup.name].append(setup)
    names: dict[Setup, str] = {}
    for namesakes in by_name.values():
        keys = sorted(
            dict.fromkeys(key for setup in namesakes for key in setup.settings),
            key=lambda key: key.section,
        )
        no_seeds = [key for key in keys if not key.path.endswith("seed")]  # seeds make runs
        distinguishing = _distinguishing_keys(no_seeds, _rivals(namesakes))
        if not distinguishing and len(by_name) == 1:  # then any difference is being compared
            distinguishing = _distinguishing_keys(keys, [namesakes])
        names |= {setup: _name_with_settings(setup, distinguishing) for setup in namesakes}
    return names


def _rivals(setups: Sequence[Setup]) -> list[list[Setup]]:
    """The sets of setups that were scored on one item."""
    by_item = defaultdict(list)
    for setup in setups:
        for item in setup.items:
            by_item[item].append(setup)
    return [list(rivals) for rivals in set(map(tuple, by_item.values()))]


def _distinguishing_keys(
    keys: Sequence[_SettingKey], groups: list[list[Setup]]
) -> list[_SettingKey]:
    """Those keys that tell apart two setups of one group, where the earlier keys do not."""
    distinguishing = []
    for key in keys:
        parted = defaultdict(list)
        for place, group in enumerate(groups):
            for setup in group:
                parted[place, setup.settings.get(key)].append(setup)
        if len(parted) > len(groups):
            distinguishing.append(key)
            groups = list(parted.values())
    return distinguishing


def _name_with_settings(setup: Setup, keys: Sequence[_SettingKey]) -> str:
    endings = {key: key.path.rpartition(".")[2] for key in keys}
    uses = Counter(endings.values())
    settings = [
        f"{ending if uses[ending] == 1 else key.path}={setup.settings[key]}"
        for key, ending in endings.items()
        if key in setup.settings
    ]
    return f"{setup.name} ({' '.join(settings)})" if settings else setup.name


def _short_text(value: Any) -> str:
    """A value in few letters. A long one keeps its start, and a checksum of the whole."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    if len(text) <= LONGEST_VALUE and text.isprintable():
        return text
    start = " ".join(text.split())[: LONGEST_VALUE - 9]
    return f"{start}…{zlib.crc32(text.encode(errors='replace')):08x}"

"""Flags: those made from a settings class, and those that say where a result goes."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from drift_explorer import catalog
from drift_explorer.engine.workers import WORKERS
from drift_explorer.errors import InputError
from drift_explorer.settings.declaring import Setting
from drift_explorer.settings.inputs import Inputs
from drift_explorer.settings.kinds import Kind, Number, OneOf, Repeated, Switch, Text
from drift_explorer.sources.settings import ColumnName
from drift_explorer.subject import Subject
from drift_explorer_tui.formats import FORMATS


def of_settings(subject: Subject[Any]) -> list[click.Parameter]:
    specs = catalog.all_settings(subject.name).values()
    takes_word = any(spec.positional for spec in specs)
    found = [of_setting(spec, takes_word) for spec in specs]
    if subject.presets:
        names = list(subject.presets)
        listed = " ".join(f"{name}: {preset.about}." for name, preset in subject.presets.items())
        help = f"A named set of settings, which other flags override. {listed}"
        found.append(
            click.Option(["--preset"], metavar="NAME", help=help, shell_complete=completing(names))
        )
    return found


def of_setting(spec: Setting, takes_word: bool) -> click.Parameter:
    kind = spec.kind
    names = list(kind.options) if isinstance(kind, OneOf) else []
    complete = completing(names) if names else None
    type_ = click.Path(readable=False) if spec.names_file else None
    if spec.positional:
        count = -1 if spec.names_file else 1
        return click.Argument(
            [spec.name], required=False, nargs=count, type=type_, shell_complete=complete
        )
    if isinstance(kind, Switch):
        if takes_word:  # an optional value would swallow the file's name
            return click.Option([spec.flag], is_flag=True, default=None, help=spec.help)
        return click.Option(
            [spec.flag], is_flag=False, flag_value="true", multiple=True, metavar="", help=spec.help
        )
    help = spec.help
    if names:
        help += f" One of {kind.accepts}."
    if spec.default is not None:
        help += f" [{spec.spell(spec.defaults)}]"
    return click.Option(
        [spec.flag, spec.name],
        multiple=True,
        metavar=_noun(kind),
        help=help,
        type=type_,
        shell_complete=complete,
    )


def _noun(kind: Kind) -> str:
    if isinstance(kind, Inputs):
        return "FILE"
    if isinstance(kind, Text):
        return kind.noun
    if isinstance(kind, OneOf):
        return "NAME"
    return "N" if isinstance(kind, Number) else "N,N"


def completing(names: list[str]) -> Any:
    return lambda context, parameter, typed: [name for name in names if name.startswith(typed)]


def given(specs: Iterable[Setting], parsed: Mapping[str, Any]) -> dict[str, Any]:
    """What was typed. A repeated flag adds values where it can; otherwise it is refused."""
    found = {}
    for spec in specs:
        name, value = spec.name, parsed[spec.name]
        if value is not None and value != () and value is not False:
            adds = (
                spec.sweeps or spec.positional or spec.names_file or isinstance(spec.kind, Repeated)
            )
            if isinstance(value, tuple) and not adds:
                if len(set(value)) > 1:
                    raise InputError(
                        f"{spec.flag} takes one value, and was given {len(value)}. {_for_two(spec)}"
                    )
                value = value[0]
            found[name] = value
    return found


def _for_two(spec: Setting) -> str:
    if isinstance(spec.kind, ColumnName) and spec.kind.joins:
        return f"To join two columns, write {spec.flag} a,b."
    return "Keep one."


def of_output() -> list[click.Parameter]:
    return [
        click.Option(
            ["--export"],
            type=click.Choice(list(FORMATS), case_sensitive=False),
            help="No app: write this to standard output. Without a terminal the default is table.",
        ),
        click.Option(
            ["--output"],
            type=click.Path(path_type=Path, readable=False),
            metavar="FILE",
            help="Write there instead, whole or not at all. Its ending implies the format.",
        ),
        click.Option(
            ["--check"],
            is_flag=True,
            help="No app. Exit 1 if a required check fails, 3 if one cannot tell.",
        ),
    ]


def of_view() -> click.Parameter:
    help = "Of several cells, show this one on screen and in a report. May be repeated."
    return click.Option(["--show"], metavar="SETTING=VALUE", multiple=True, help=help)


def of_following() -> click.Parameter:
    return click.Option(["--follow"], is_flag=True, help="Read it again whenever it grows.")


def of_workers() -> list[click.Parameter]:
    return [
        click.Option(["--workers"], metavar="N", help=WORKERS.help),
        click.Option(["--scheduler"], metavar="ADDRESS", help="Run on this Dask cluster instead."),
    ]

"""Writes the public functions' signatures and docstrings from the settings. Run: make signatures

An editor reads source and runs none, so the keywords must stand in the files themselves.
"""

import re
import textwrap
from pathlib import Path

from drift_explorer import catalog
from drift_explorer.settings.code import Keywords, NameOrCode, VectorOrCode
from drift_explorer.settings.inputs import Inputs
from drift_explorer.settings.kinds import Margin, Number, OneOf, Repeated, Switch, Text, Vector
from drift_explorer.sources.settings import ColumnName

FOLDER = Path(__file__).parents[1] / "core/drift_explorer/api"
NOTICE = "`make signatures` writes this file from the settings. Change them, and not this."

INSTRUMENTS = f'''"""A function for each instrument.

{NOTICE}
"""

from collections.abc import Sequence

from drift_explorer.api.calls import LogSource, measure_log
from drift_explorer.result import Result
'''
INSTRUMENT = '''

def {name}(log: LogSource, /, *, {parameters}) -> Result:
    """{title}

    A column is found under its setting's own name, unless you name another.

    Args:
        log: A path, a folder, a pattern or a data frame, or a list of them.{more}
{arguments}

    Returns:
        The Result, with the verdict, the estimates and the checks.

    Raises:
        InputError: A setting or the log cannot be used. It names the cause and the remedy.
    """
    return measure_log("{name}", locals())
'''
STUDIES = f'''"""The functions that run a study, and each study's keywords.

{NOTICE}
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from typing import Any, Literal, TypedDict, Unpack, overload

from drift_explorer.api.calls import LogSource, run_study, stream_study
from drift_explorer.result import Result
'''
HEAD = """
def {function}(
    study: {study}, /, *, preset: str | None = None, workers: int | Executor = 1, **settings: {keywords}
) -> {gives}:"""  # noqa: E501
BODY = '''
    """{summary}

    Args:
        study: Its name: {names}.
        preset: A named set of settings, which other keywords override.
        workers: A number of processes, where 1 is this one, or any Executor. It never changes a
            result. A script that starts processes needs `if __name__ == "__main__":`.
        **settings: Those of the study, below. Most also take a list, or a range such as
            "0:0.6:0.05", and the Result then has a cell for each combination.

    Raises:
        InputError: A setting cannot be used. It names the cause and the remedy.
        WorkerError: The work could not be finished, through no fault of the input.
{settings}
    """
    return {call}(study, preset, workers, settings)
'''
STUDY_FUNCTIONS = (
    ("run", "Result", "run_study", "Run a study to its end, and give the Result."),
    (
        "stream",
        "Iterator[Result]",
        "stream_study",
        "Yield ever more precise Results of a study. The last is complete; stop early to cancel.",
    ),
)


def type_of(spec):
    if isinstance(spec.kind, NameOrCode | VectorOrCode):
        return "object"
    if isinstance(spec.kind, Keywords):
        return "dict[str, Any] | str | None"
    one = type_of_one(spec.kind)
    if spec.sweeps and isinstance(spec.kind, OneOf):
        one = "str | Iterable[str]"
    elif spec.sweeps:
        one = f"{one} | Iterable[{one}] | str"
    return f"{one} | None" if spec.default is None else one


def type_of_one(kind):
    if isinstance(kind, Number):
        return "int" if kind.whole else "float"
    if isinstance(kind, Repeated) or (isinstance(kind, ColumnName) and kind.joins):
        return "str | Sequence[str]"
    if isinstance(kind, Text) and kind.noun == "COLUMN|N":
        return "str | int"
    if isinstance(kind, Text) and "," in kind.noun:
        return "str | Sequence[str]"
    types = {Switch: "bool", Vector: "Iterable[float]", Margin: "float | str", Inputs: "LogSource"}
    return types.get(type(kind), "str")


def in_keywords(help):
    """With --sample-size as `sample_size`."""
    return re.sub(r"--([a-z-]+)", lambda flag: f"`{flag[1].replace('-', '_')}`", help)


def described(spec):
    words = f"{spec.name}: {in_keywords(spec.help)}"
    if isinstance(spec.kind, OneOf):
        words += f" One of {spec.kind.accepts}."
    if spec.default is not None and not isinstance(spec.kind, Switch):
        words += f" Default: {spec.spell(spec.defaults)}."
    return textwrap.fill(
        words, 100, initial_indent=" " * 8, subsequent_indent=" " * 12, break_on_hyphens=False
    )


def keywords(name):
    specs = catalog.all_settings(name).values()
    return [spec for spec in specs if not spec.positional]


def instruments():
    source = INSTRUMENTS
    for name in catalog.INSTRUMENTS:
        specs = keywords(name)
        source += INSTRUMENT.format(
            name=name.replace("-", "_"),
            more=" Or a dict of\n            each plan's scores, paired by position."
            if name == "versus"
            else "",
            title=catalog.subject(name).title,
            parameters=", ".join(f"{s.name}: {type_of(s)} = {s.default!r}" for s in specs),
            arguments="\n".join(map(described, specs)),
        )
    return source


def studies():
    source, settings = STUDIES, ""
    classes = {name: f"{name.title().replace('-', '')}Keywords" for name in catalog.STUDIES}
    for name, called in classes.items():
        source += f"\n\nclass {called}(TypedDict, total=False):\n"
        source += "".join(f"    {spec.name}: {type_of(spec)}\n" for spec in keywords(name))
        settings += f'\n    Settings of "{name}":\n'
        settings += "".join(f"{described(spec)}\n" for spec in keywords(name))
    names = ", ".join(f'"{name}"' for name in classes)
    for function, gives, call, summary in STUDY_FUNCTIONS:
        overloads = [(f'Literal["{name}"]', f"Unpack[{each}]") for name, each in classes.items()]
        for study, typed in [*overloads, ("str", "Any")]:
            head = HEAD.format(function=function, study=study, keywords=typed, gives=gives)
            source += f"\n\n@overload{head} ..."
        source += "\n\n" + HEAD.format(function=function, study="str", keywords="Any", gives=gives)
        source += BODY.format(summary=summary, names=names, settings=settings.rstrip(), call=call)
    return source


if __name__ == "__main__":
    (FOLDER / "instruments.py").write_text(instruments(), "utf-8")
    (FOLDER / "studies.py").write_text(studies(), "utf-8")

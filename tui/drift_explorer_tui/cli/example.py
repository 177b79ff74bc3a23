"""The command `example`, which has a subcommand for each instrument."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from drift_explorer import catalog, examples
from drift_explorer.engine.workers import InProcess, Processes
from drift_explorer.export import files, protected
from drift_explorer.settings.code import NameOrCode
from drift_explorer_tui.cli import options
from drift_explorer_tui.cli.headless import Destination

HELP = "Write a study's log, to try an instrument on."
WITH_SETTINGS = (
    "With no setting, it is a log that was picked to be telling. With any, it is the run that "
    "`{study}` gives for the same flags."
)
EXAMPLES = (
    "example audit --output visits.csv",
    "example split --direction adverse --delta 0.48 --run 7",
)


def command(epilog: str) -> click.Command:
    return _Instruments(
        "example",
        params=[_output_option()],
        help=HELP,
        epilog=epilog,
        subcommand_metavar="INSTRUMENT [SETTINGS]",
    )


def _output_option() -> click.Option:
    return click.Option(["--output"], type=click.Path(path_type=Path), help="A CSV file to write.")


class _Instruments(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in catalog.INSTRUMENTS if catalog.instrument(name).example]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in catalog.INSTRUMENTS:
            return None
        help, parameters = f"Write a log for {cmd_name}.", []
        if source := examples.study_log(cmd_name):
            specs = examples.settings_for(source)
            parameters = [options.of_setting(spec, takes_word=False) for spec in specs]
            if source.has_runs:
                help += f"\n\n{WITH_SETTINGS.format(study=source.study)}"
        return click.Command(
            cmd_name,
            params=[*parameters, _output_option()],
            callback=partial(_write, cmd_name),
            help=help,
        )


def _write(instrument: str, output: Path | None, **parsed: Any) -> None:
    before_instrument = click.get_current_context().parent
    assert before_instrument
    destination = Destination.checked("csv", output or before_instrument.params["output"], [])
    text = _log(instrument, parsed)
    path = destination.replaced
    if path and not files.has_nothing_but(path, text):
        raise protected.refusal(path, "there already, and is not this example")
    destination.write(text)


def _log(instrument: str, parsed: dict[str, Any]) -> str:
    source = examples.study_log(instrument)
    specs = examples.settings_for(source) if source else []
    given = options.given(specs, parsed)
    if not (source and given):
        return examples.log(instrument)
    # Only from another process can a crash of the user's code be reported.
    may_be_code = any(isinstance(spec.kind, NameOrCode) and spec.name in given for spec in specs)
    with Processes(1) if may_be_code else InProcess() as executor:
        text: str = executor.submit(examples.log_of_run, source, given).result()
    return text

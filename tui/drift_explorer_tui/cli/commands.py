"""The commands. Each opens the app, or with no terminal or an export, writes a result."""

import os
import shlex
import signal
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager, chdir, suppress
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.shell_completion import get_completion_class, shell_complete

from drift_explorer import __version__, catalog, load, tour
from drift_explorer.display.spelling import printable
from drift_explorer.engine.cores import usable_cores
from drift_explorer.engine.workers import MOST_WORKERS, WORKERS, InProcess, Processes, executor_for
from drift_explorer.errors import CommandError, CrashError, InputError, WorkerError
from drift_explorer.result import Result
from drift_explorer.settings.declaring import settings_of
from drift_explorer.settings.inputs import STANDARD_INPUT, Input
from drift_explorer.subject import Instrument, Study
from drift_explorer_tui import faults
from drift_explorer_tui.cli import headless, options, terminal
from drift_explorer_tui.cli.collector import lasting_imports
from drift_explorer_tui.cli.exit_codes import ERROR, INTERRUPTED, PASSED, WORKERS_FAILED
from drift_explorer_tui.cli.headless import Destination
from drift_explorer_tui.opening import Opening
from drift_explorer_tui.tabs import SAVED

NAME = "drift-explorer"
COMPLETING = "_DRIFT_EXPLORER_COMPLETE"  # set by a shell that asks for completions
SWEEPS = "A setting takes a value, a list (0.04,0.16) or a range (0:0.6:0.05: first, last, step)."


def run(arguments: list[str]) -> int:
    """The exit code. An error that nobody foresaw is left to `main`."""
    interrupted_code = INTERRUPTED

    def interrupt(number: int, frame: object) -> None:
        """Unwind as Ctrl-C does, which removes the copy of a log and ends any child."""
        nonlocal interrupted_code
        interrupted_code = 128 + number
        raise KeyboardInterrupt(number)

    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), interrupt)
    if not arguments or (
        arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")
    ):
        arguments = [catalog.FIRST_STUDY, *arguments]
    try:
        return _invoke(arguments)
    except click.exceptions.Exit as request:  # after --help or --version
        return ERROR if request.exit_code else PASSED
    except click.ClickException as error:
        error.show()
        return ERROR
    except KeyboardInterrupt:
        with suppress(OSError):  # after a hang-up the terminal is gone
            click.echo(err=True)  # ends the line with ^C
        return interrupted_code
    except (InputError, WorkerError) as error:
        faults.keep_traceback(error)
        click.echo(f"Error: {printable(str(error))}", err=True)
        if isinstance(error, CommandError):
            for line in error.output:
                click.echo(f"  | {printable(line)}", err=True)
            click.echo("The scores so far are kept. Run it again to go on.", err=True)
        return ERROR if isinstance(error, InputError | CrashError) else WORKERS_FAILED


def _invoke(arguments: list[str]) -> int:
    """Run the command that the arguments name, and give its exit code.

    Click's own `main` would exit 1 at a broken pipe, and take any EOFError for Ctrl-C.
    """
    if instruction := os.environ.get(COMPLETING):
        failed = shell_complete(_GROUP, {}, NAME, COMPLETING, instruction)
        return ERROR if failed else PASSED
    with _GROUP.make_context(NAME, list(arguments)) as context:
        return int(_GROUP.invoke(context) or PASSED)


def _examples(*commands: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  {NAME} {command}".rstrip() for command in commands)


def _subject_command(name: str) -> click.Command:
    subject = catalog.subject(name)
    parameters = [*options.of_settings(subject), *options.of_output()]
    help = subject.title
    if isinstance(subject, Study):
        parameters.append(options.of_view())
        if subject.sweeps:
            help += f"\n\n{SWEEPS}"
    if isinstance(subject, Instrument):
        parameters.append(options.of_following())
    else:
        parameters += options.of_workers()
    return click.Command(
        name,
        params=parameters,
        callback=partial(_measure, name),
        help=help,
        short_help=subject.title,
        epilog=_examples(*subject.examples),
    )


def _measure(name: str, **parsed: Any) -> int:
    typed = options.given(catalog.all_settings(name).values(), parsed)
    subject = catalog.subject(name, typed)
    given = {**subject.preset(parsed.get("preset")), **typed}
    request = subject.request(given)
    subject.work(request, None)  # it may refuse the settings, before an app is opened on them
    choice = request.choice_from_flags(parsed.get("show", ()))
    read, follow = subject.files_read(request), parsed.get("follow", False)
    is_piped = any(STANDARD_INPUT in file.names for file in read)
    if follow and (is_piped or parsed["check"]):
        raise InputError("--follow watches a named file, and never ends. Leave out --check and -.")
    has_tab = isinstance(subject, Study | Instrument)
    if _wants_app(parsed) and has_tab and not is_piped:
        return _app(Opening(name, given, choice, follow=follow), parsed)

    destination = Destination.checked(parsed["export"], parsed["output"], read)
    # A study's files may hold code, and only from another process can its crash be reported.
    workers = InProcess() if isinstance(subject, Instrument) else _executor(parsed, bool(read))
    with workers as executor:

        def measure() -> Result:
            return headless.with_progress(subject.work(request, None), executor)

        results = headless.follow(read[0], measure) if follow and read else [measure()]
        for result in results:
            if not destination.send(result, parsed["check"], choice or None):
                break
    return _exit_code(result, parsed["check"] or subject.always_checked)


def _exit_code(result: Result, gated: bool) -> int:
    if not gated:
        return PASSED
    subject = catalog.subject(result.study)
    if not subject.always_checked and not any(check.required for check in result.checks):
        click.echo("Note: no check is required here, so --check cannot fail.", err=True)
    return headless.exit_code(result)


def _wants_app(parsed: dict[str, Any]) -> bool:
    asked = any(parsed.get(name) for name in ("export", "output", "check"))
    return not asked and all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def _workers(parsed: dict[str, Any]) -> int:
    if parsed.get("workers") is None:
        return min(usable_cores(), MOST_WORKERS)
    (count,) = WORKERS.parse(parsed["workers"])
    return int(count)


def _executor(
    parsed: dict[str, Any], apart: bool = False, for_app: bool = False
) -> AbstractContextManager[Executor]:
    """The executor that the flags ask for.

    With `apart`, even a single worker is a process of its own.
    """
    count = _workers(parsed)
    if parsed.get("scheduler"):
        from drift_explorer.engine.cluster import cluster_at

        return cluster_at(parsed["scheduler"])
    return Processes(count, background=for_app) if apart or for_app else executor_for(count)


def _app(opening: Opening, parsed: dict[str, Any]) -> int:
    terminal.require_fit()
    with _executor(parsed, for_app=True) as executor:
        # The workers start up while this process imports the app.
        with lasting_imports():
            from drift_explorer_tui.app import DriftExplorer

        terminal.survive_stray_bytes()
        app = DriftExplorer(executor, opening)
        app.run()
    if app.fatal_error:
        raise app.fatal_error
    if app.copied:  # not every terminal lets a program reach the clipboard
        click.echo(printable(app.copied))
    return app.return_code or PASSED


def _open(file: str, other: str | None, **parsed: Any) -> int:
    result, rules = load(file), parsed.get("rules")
    if other is not None:
        from drift_explorer.compare.differences import compare_results, of_rule

        second, words = load(other), [NAME, "open", file, other]
        if rules:
            result, second = of_rule(result, rules[0]), of_rule(second, rules[1])
            words += ["--rules", *rules]
        result = compare_results(result, second, shlex.join(words))
    elif rules:
        raise InputError("--rules compares two results. Name a second file, or the same twice.")
    if _wants_app(parsed):
        return _app(Opening(SAVED, saved=result), parsed)
    read = [Input((name,)) for name in (file, other) if name]
    Destination.checked(parsed["export"], parsed["output"], read).send(result, parsed["check"])
    return _exit_code(result, parsed["check"])


def _any_file(**parsed: Any) -> int:
    """Answer the question that the file's shape suggests, or else name the commands that do."""
    from drift_explorer import first_look
    from drift_explorer_tui.cli import any_file

    given, left_over = any_file.given_and_left_over(parsed)
    names = given["file"]
    if first_look.are_saved_results(Input(names)):
        if left_over or len(given) > 1 or parsed["follow"]:
            raise InputError("A saved result takes only --export, --output and --check.")
        del parsed["file"]
        return _open(names[0], names[1] if len(names) > 1 else None, **parsed)
    offers, lack = any_file.offers_for(given)
    if _wants_app(parsed) and not left_over:
        tab = offers[0].instrument if offers else next(iter(catalog.INSTRUMENTS))
        return _app(Opening(tab, given, follow=parsed["follow"], any_question=True), parsed)
    format = Destination.checked(parsed["export"], parsed["output"], [Input(names)]).format
    flags = [*left_over, *any_file.output_flags(parsed)]
    reason = any_file.why_not_run(offers, left_over, parsed["check"] or format == "json")
    if not offers:
        reason = f"{printable(lack)} To name the columns yourself, see:"
    if reason:
        click.echo(f"Error: {reason}\n{any_file.listing(offers, given, flags)}", err=True)
        return ERROR
    click.echo(f"Read as:\n{any_file.listing(offers[:1], given, flags)}", err=True)
    if offers[1:]:
        click.echo(f"It could also answer:\n{any_file.listing(offers[1:], given, flags)}", err=True)
    return _invoke(shlex.split(any_file.command_for(offers[0], given, flags))[1:])


def _tour(scene: str | None, **parsed: Any) -> int:
    place = tour.index_of(scene or "1")
    found = tour.SCENES[place]
    if _wants_app(parsed):
        return _app(Opening(found.study, scene=place), parsed)
    subject = catalog.subject(found.study)
    destination = Destination.checked(parsed["export"], parsed["output"], [])
    if found.study in catalog.INSTRUMENTS:
        result = _of_example(found.study)
    else:
        request = subject.request({}, tour.preset_of(scene or "1"))
        with _executor(parsed) as executor:
            result = headless.with_progress(subject.work(request, None), executor)
    destination.send(result, parsed["check"])
    return _exit_code(result, parsed["check"])


def _play_command() -> click.Command:
    from drift_explorer.game.play import GameSettings

    spec = settings_of(GameSettings)["seed"]

    def play(**parsed: Any) -> int:
        (seed,) = spec.parse(options.given([spec], parsed).get("seed"))
        if not _wants_app(parsed):
            raise InputError(
                "play is a game, and needs a terminal. To see how rules play it, run: "
                f"{NAME} {catalog.GAME_STUDY} --export table"
            )
        return _app(Opening(catalog.GAME_STUDY, plays=True, game_seed=seed), parsed)

    return _command(
        "play",
        play,
        "Share out the inspections yourself, and then see the truth.",
        options.of_setting(spec, takes_word=False),
        *options.of_workers(),
        examples=["play", "play --seed 7"],
    )


def _of_example(instrument: str) -> Result:
    from drift_explorer import examples

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        name = f"example-{instrument}.csv"
        Path(name).write_text(examples.log(instrument), "utf-8")
        return catalog.compute_result(instrument, {"file": name})


def _completion(shell: str) -> None:
    script = get_completion_class(shell)
    assert script
    click.echo(script(_GROUP, {}, NAME, COMPLETING).source())


def _command(
    name: str,
    callback: Callable[..., Any],
    help: str,
    *parameters: click.Parameter,
    examples: list[str],
) -> click.Command:
    return click.Command(
        name, params=list(parameters), callback=callback, help=help, epilog=_examples(*examples)
    )


_SCENES = [scene.preset for scene in tour.SCENES]
_OTHERS = [
    _command(
        "open",
        _open,
        "Show or convert a saved result, or compare two.",
        click.Argument(["file"], type=click.Path(readable=False)),
        click.Argument(["other"], type=click.Path(readable=False), required=False),
        click.Option(["--rules"], nargs=2, metavar="A B", help="Compare one rule of each result."),
        *options.of_output(),
        examples=["drift --output a.json", "open a.json --output a.html"],
    ),
    _command(
        "tour",
        _tour,
        f"A guided tour of about five minutes.\n\nIts scenes: {', '.join(_SCENES)}.",
        click.Argument(["scene"], required=False, shell_complete=options.completing(_SCENES)),
        *options.of_output(),
        *options.of_workers(),
        examples=["tour", "tour winners-curse"],
    ),
    _command(
        "completion",
        _completion,
        "Print the script for a shell's completion.",
        click.Argument(["shell"], type=click.Choice(["bash", "zsh", "fish"])),
        examples=["completion bash"],
    ),
]


class _Commands(click.Group):
    """A study's command is built only when it is asked for, which keeps every start short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*catalog.COMMANDS, "track", "example", "play", *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "track":
            from drift_explorer_tui.cli import track

            return track.command(_examples(*track.EXAMPLES))
        if cmd_name == "example":
            from drift_explorer_tui.cli import example

            return example.command(_examples(*example.EXAMPLES))
        if cmd_name == "play":
            return _play_command()
        if cmd_name in catalog.COMMANDS:
            return _subject_command(cmd_name)
        return self.commands.get(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.list_commands(ctx):
            from drift_explorer_tui.cli import any_file

            if any_file.names_a_file(args[0]):
                return "", any_file.command(_any_file), args
        return super().resolve_command(ctx, args)


_GROUP = _Commands(
    NAME,
    _OTHERS,
    help="Watch a system that acts on its own results fool its owner, then measure it in your own "
    f"logs. With no command, the app opens on the {catalog.FIRST_STUDY} study. With a file in "
    "place of the command, it answers the question that the file's columns suggest.",
    epilog=_examples("", "tour", "scores.csv", "--export json", "inspection --rule greedy,explore"),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
click.version_option(__version__, message="%(prog)s %(version)s")(_GROUP)

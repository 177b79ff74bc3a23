"""Exit 1 means a failed check, and nothing else. Each test runs the real process."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from drift_explorer_tui import faults
from tests.terminal import COMMAND, FIRST_NUMBERS, Terminal

FAILING_LOG = "round,score,rescore\n1,1,\n2,2,3\n"
OWN_RULE = "inspection --rule mine.py:rule --runs 2 --days 2 --export json"


def shell(line, **environment):
    return subprocess.run(
        line, shell=True, capture_output=True, text=True, env=os.environ | environment, timeout=90
    )


def with_fault(target, statement):
    """The path of a command in which the function `target`, as MODULE:NAME, runs this instead."""
    module, name = target.split(":")
    Path("faulty").write_text(
        f"#!{sys.executable}\nimport sys, {module}\n"
        f"def fault(*_, **__):\n    {statement}\n"
        f"{module}.{name} = fault\n"
        "if __name__ == '__main__':\n    from drift_explorer_tui.cli import main; main()\n"
    )
    Path("faulty").chmod(0o755)
    return str(Path("faulty").resolve())


def is_one_error(ended, says):
    assert (ended.returncode, ended.stdout) == (2, ""), ended.stderr
    assert ended.stderr.startswith("Error: ")
    assert ended.stderr.count("\n") == 1, ended.stderr
    return says in ended.stderr


@pytest.mark.parametrize(
    ("statement", "says"),
    [
        ("raise KeyError('\\x1b[2J')", "KeyError"),
        ("sys.exit(1)", "SystemExit: 1"),
        ("sys.exit(0)", "SystemExit: 0"),
        ("raise EOFError", "EOFError"),  # click takes it for Ctrl-C
        ("raise BrokenPipeError(32, 'Broken pipe')", "Broken pipe"),  # and exits 1 at this
        ("import click; raise click.Abort", "Abort"),
        ("raise MemoryError", "MemoryError"),
    ],
)
def test_any_error_is_one_line_and_exit_2(statement, says):
    faulty = with_fault("drift_explorer.engine.loop:_perform", statement)
    ended = shell(f"{faulty} drift --runs 2 --workers 1 --check")
    assert is_one_error(ended, says)
    assert "faulty, line 4" in ended.stderr
    assert "\x1b" not in ended.stderr


def test_a_library_that_cannot_be_imported_is_exit_2_and_the_traceback_can_be_had(write):
    write("raise ImportError('built for another processor')", "numpy.py")
    broken = {"PYTHONPATH": f"{Path.cwd()}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"}
    assert is_one_error(shell(f"{COMMAND} drift", **broken), "built for another processor")
    ended = shell(f"{COMMAND} drift", **broken, **{faults.SWITCH: "1"})
    assert (ended.returncode, ended.stderr[:9]) == (2, "Traceback")


@pytest.mark.parametrize(
    ("statement", "says"),
    [
        ("sys.exit(1)", "mine.py:rule"),
        ("os._exit(1)", "exit code 1"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "Segmentation fault"),
        ("raise type('Odd', (BaseException,), {})('no pickle')", "Odd: no pickle"),
    ],
)
def test_however_a_users_rule_ends_it_is_exit_2(write, statement, says):
    write(f"import os, signal, sys\ndef rule(*_):\n    {statement}\n", "mine.py")
    assert is_one_error(shell(f"ulimit -c 0; {COMMAND} {OWN_RULE} --workers 1"), says)


def test_a_worker_that_is_killed_is_exit_4(write):
    write(f"import os\ndef rule(*_):\n    os.kill(os.getpid(), {signal.SIGKILL:d})\n", "mine.py")
    ended = shell(f"{COMMAND} {OWN_RULE} --workers 1")
    assert (ended.returncode, "it was killed" in ended.stderr) == (4, True)


@pytest.mark.parametrize(
    "line",
    [
        "--help > /dev/full",
        "completion bash > /dev/full",
        "example split >&-",
        "--no-such-flag 2> /dev/full",
        "split nowhere.csv 2>&-",
    ],
)
def test_a_stream_that_cannot_be_written_is_exit_2(line):
    ended = shell(f"{COMMAND} {line}")
    assert (ended.returncode, "Traceback" in ended.stderr) == (2, False)


@pytest.mark.parametrize(("flag", "code"), [("", 0), ("--check", 1), ("--help", 2)])
def test_a_closed_pipe_is_exit_1_only_if_the_check_failed(write, flag, code):
    reader, writer = os.pipe()
    os.close(reader)
    line = f"{COMMAND} split {write(FAILING_LOG)} --noise 0 {flag}"
    ended = subprocess.run(line.split(), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ended.returncode, b"Traceback" in ended.stderr) == (code, False)


def test_an_unknown_request_for_completion_is_exit_2():
    assert shell(COMMAND, _DRIFT_EXPLORER_COMPLETE="no_such").returncode == 2


@pytest.mark.parametrize("statement", ["raise KeyError('lost')", "sys.exit('lost')"])
def test_an_error_that_ends_the_app_is_a_message_and_exit_2(statement):
    faulty = with_fault("drift_explorer_tui.app:DriftExplorer.action_tour", statement)
    with Terminal("--runs", "5", "--workers", "1", command=faulty) as terminal:
        terminal.wait_for(FIRST_NUMBERS)
        terminal.press("t")
        terminal.wait_for("Error: ")
        assert terminal.exit_code() == 2
        assert b"lost" in terminal.seen


def test_the_app_outlives_bytes_that_are_no_utf_8():
    with Terminal("--runs", "5", "--workers", "1") as terminal:
        terminal.wait_for(FIRST_NUMBERS)
        terminal.press("\udcff\udce9?")  # a byte that starts no letter, and one that half does
        terminal.wait_for("esc close")
        terminal.press("\x03")
        assert terminal.exit_code() == 130


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("{} 2>/dev/null", "standard error, which is not a terminal"),
        ("{} tour 2>&-", "standard error, which is not a terminal"),
        ("PYTHONIOENCODING=latin-1 {}", "needs UTF-8, and this terminal is set to iso8859-1"),
    ],
)
def test_the_app_does_not_start_where_it_could_not_be_seen(line, says):
    with Terminal("-c", line.format(COMMAND), command="sh") as terminal:
        terminal.wait_for(says)
        terminal.wait_for("--export table")
        assert terminal.exit_code() == 2


def test_the_app_outlives_an_exit_in_a_worker():
    faulty = with_fault("drift_explorer.engine.loop:_thread_pools", "sys.exit('lost')")
    with Terminal("--runs", "5", "--workers", "1", command=faulty) as terminal:
        terminal.wait_for("SystemExit: lost")
        terminal.press("q")
        assert terminal.exit_code() == 0


def test_the_app_outlives_an_export_that_fails():
    faulty = with_fault("drift_explorer_tui.formats:render", "raise KeyError('lost')")
    with Terminal("--runs", "5", "--workers", "1", command=faulty) as terminal:
        terminal.wait_for(FIRST_NUMBERS)
        terminal.idle(0.5)
        terminal.press("e")
        terminal.wait_for(".json")
        terminal.press("\r")
        terminal.wait_for("KeyError: 'lost'")
        assert terminal.process.poll() is None

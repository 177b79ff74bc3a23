"""The command line, and the real process's manners."""

import json
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from drift_explorer import Ledger, __version__, run
from drift_explorer_tui.cli import commands
from tests.terminal import COMMAND, FIRST_NUMBERS, Terminal

ENDLESS = ["--runs", "100000000", "--workers", "2"]


@pytest.fixture
def command(capsys):
    def ran(line):
        return commands.run(shlex.split(line)), *capsys.readouterr()

    return ran


def test_export_alone_runs_drift(command):
    assert command("--export json --runs 20 --workers 1") == (
        0,
        run("drift", runs=20).to_json(),
        "",
    )


@pytest.mark.parametrize(
    "line",
    [
        "drift --delta 0:0.2:0.05 --direction Adverse --bridge false,true "
        "--ruler-shift -0.1 --samples --runs 3",
        "inspection --rates 0.1,0.2 --rates 0.3,0.1,0.1 --rule greedy --rule ucb --days 5 --runs 3",
        "drift --preset winners-curse --noise 0.1 --runs 3",
    ],
)
def test_a_results_command_repeats_it(command, line):
    _, first, _ = command(f"{line} --export json --workers 1")
    again = json.loads(first)["command"].removeprefix("drift-explorer")
    assert command(f"{again} --export json --workers 1")[1] == first


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("drift --delta nan", "delta cannot be 'nan'"),
        ("drift --delta 1:0:1", "delta cannot be '1:0:1'"),
        ("drift --workers 0", "workers cannot be '0'"),
        ("drift --deltas 1", "--delta"),
        ("drift --runs 100000000 --output nowhere/a.json", "Cannot write nowhere/a.json"),
        ("drift --runs 100000000 --output a.pdf", "names no format"),
        ("drift --runs 1 --workers 1 --export json --output /dev/full", "No space left"),
        ("split", "Name a log"),
        ("split log.csv --output log.csv", "inputs are never changed"),
        ("open log.csv", "for a log, use split"),
        ("play", "needs a terminal"),
        ("play --seed x", "seed cannot be 'x'"),
        ("tour nowhere", "There are false-rise"),
    ],
)
def test_bad_input_exits_2(command, write, line, says):
    write("round,score,rescore\n1,1,\n2,2,1\n")
    code, out, errors = command(line)
    assert (code, out) == (2, "")
    assert says in errors


@pytest.mark.parametrize(("rescore", "code"), [("1", 0), ("3", 1), ("", 3)])
def test_check_sets_the_exit_code(command, write, rescore, code):
    write(f"round,score,rescore\n1,1,\n2,2,{rescore}\n")
    assert command("split log.csv --noise 0 --check")[0] == code
    assert command("split log.csv --check")[0] == 3
    assert command("split log.csv")[0] == 0


def in_shell(line):
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}
    return subprocess.run(["bash", "-c", line], capture_output=True, text=True, env=environment)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("drift-explorer split - --output log.csv < log.csv", "may be the piped input"),
        ("cat log.csv | drift-explorer split - --output log.csv", "may be the piped input"),
        ("drift-explorer split <(cat log.csv) --output log.csv", "may be the piped input"),
        ("drift-explorer split /dev/stdin --output log.csv < log.csv", "is an input"),
        ("drift-explorer example split --output log.csv", "is not this example"),
        ("drift-explorer split log.csv --export json --output a.jsonl", "is a ledger"),
        ("drift-explorer drift --export json --output a.jsonl", "is a ledger"),
        ("drift-explorer split log.csv --output a.jsonl.plans/0.json", "among the plans"),
    ],
)
def test_an_output_replaces_no_input_ledger_or_plan(line, says, write):
    write("round,score,rescore\n1,1,\n2,2,1\n")
    Ledger("a.jsonl").record("a", 1, round=1)
    Path("a.jsonl.plans").mkdir()
    write("[]", "a.jsonl.plans/0.json")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    done = in_shell(line)
    assert (done.returncode, says in done.stderr) == (2, True)
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("ending", ["json", "html", "md", "csv", "txt"])
def test_an_earlier_report_is_replaced_even_after_a_pipe(ending, command, write):
    write("round,score,rescore\n1,1,\n2,2,1\n")
    assert command(f"split log.csv --output a.{ending}")[0] == 0
    first = Path(f"a.{ending}").read_bytes()
    assert (
        in_shell(f"drift-explorer split - --noise 1 --output a.{ending} < log.csv").returncode == 0
    )
    assert Path(f"a.{ending}").read_bytes() != first


def test_an_example_may_be_written_twice(command):
    assert [command("example split --output a.csv")[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("stream", ["/dev/stdout >> log", "/dev/fd/5 5>> log"])
def test_an_open_file_is_added_to(stream, command, write):
    write("earlier\n", "log")
    assert in_shell(f"drift-explorer example split --output {stream}").returncode == 0
    assert Path("log").read_text() == "earlier\n" + command("example split")[1]


def test_version_and_completion(command):
    assert command("--version")[1] == f"drift-explorer {__version__}\n"
    script = command("completion bash")[1]
    asked = "COMP_WORDS=(drift-explorer inspection --rule gr); COMP_CWORD=3"
    call = f'{script}\n{asked}; _drift_explorer_completion {COMMAND}; echo "${{COMPREPLY[@]}}"'
    assert (
        subprocess.run(["bash", "-c", call], capture_output=True, text=True).stdout
        == "greedy greedy-per-visit\n"
    )


def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not():
    line = f"{COMMAND} drift --runs 3000 --samples --workers 1 --export csv"
    piped = subprocess.run(f"{line} | head -n 1", shell=True, capture_output=True, text=True)
    assert (piped.stdout.split(",")[0], piped.stderr) == ("kind", "")
    full = subprocess.run(
        f"{COMMAND} example split > /dev/full", shell=True, capture_output=True, text=True
    )
    assert (full.returncode, full.stderr.count("\n")) == (2, 1)


def test_follow_prints_again_when_the_log_grows(write):
    write("round,score,rescore\n1,1,\n2,2,1\n")
    with subprocess.Popen(
        [COMMAND, "split", "log.csv", "--follow", "--export", "json"], stdout=subprocess.PIPE
    ) as process:
        try:
            assert len(json.loads(process.stdout.readline())["cells"]) == 1
            with Path("log.csv").open("a") as log:
                log.write("3,3,2\n")
            assert len(json.loads(process.stdout.readline())["cells"]) == 2
        finally:
            process.kill()


def all_end(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert len(processes) >= 2
    for _ in range(400):
        if not any(map(alive, processes)):
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    ("ending", "code"), [("q", 0), ("\x03", 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_no_worker_outlives_the_app(ending, code):
    with Terminal(*ENDLESS) as terminal:
        terminal.wait_for("of 100,000,000 runs")
        terminal.wait_for(FIRST_NUMBERS)
        workers = psutil.Process(terminal.process.pid).children()
        terminal.press(ending) if isinstance(ending, str) else terminal.process.send_signal(ending)
        assert terminal.exit_code() == code
        assert b"Traceback" not in terminal.seen
        assert all_end(workers)


def test_ctrl_z_suspends_and_the_app_comes_back(tmp_path):
    # Only under a shell's job control can a process be stopped so.
    (tmp_path / "job.sh").write_text(f"set -m; {COMMAND} --runs 10; echo stopped with $?; fg")
    with Terminal("--ctty", "--wait", "bash", "job.sh", command="setsid") as terminal:
        terminal.wait_for(FIRST_NUMBERS)
        terminal.press("\x1a")
        terminal.wait_for(f"stopped with {128 + signal.SIGSTOP}")
        terminal.wait_for(FIRST_NUMBERS)
        terminal.press("q")
        assert terminal.exit_code() == 0


def test_ctrl_c_leaves_the_earlier_file_and_no_worker(write):
    with Terminal(*ENDLESS, "--output", write("earlier", "a.json")) as terminal:
        terminal.wait_for("of 100,000,000 runs")
        workers = psutil.Process(terminal.process.pid).children()
        os.killpg(terminal.process.pid, signal.SIGINT)
        assert terminal.exit_code() == 130
        assert b"Traceback" not in terminal.seen
    assert all_end(workers)
    assert [path.read_text() for path in Path().iterdir()] == ["earlier"]


def test_an_export_never_overwrites_the_file_with_a_rule(command, write):
    write(rule := "def mine(found, made, day, rng): return found * 0 + 0.5", "rule.py")
    code, _, error = command("inspection --rule greedy,rule.py:mine --export csv --output rule.py")
    assert (code, Path("rule.py").read_text()) == (2, rule)
    assert "inputs are never changed" in error

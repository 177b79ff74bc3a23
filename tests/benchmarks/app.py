"""The real app in a pseudo-terminal: from a key to the bytes that answer it. Medians."""

import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from tests.benchmarks.measuring import RELEASE, Figure, in_yardsticks, released
from tests.terminal import FIRST_NUMBERS, Terminal

RIGHT, PAGE_DOWN = "\x1b[C", "\x1b[6~"


def opened(*arguments, **environment):
    # Not a folder, so nothing is remembered from one launch to the next.
    return Terminal(*arguments, XDG_CONFIG_HOME="/dev/null", **environment)


def launch(text, *arguments, **environment):
    began = time.perf_counter()
    with opened(*arguments, **environment) as terminal:
        terminal.wait_for(text)
        return time.perf_counter() - began


def answer(terminal, keys, *texts, rest=0.25):
    terminal.idle(rest)
    began = time.perf_counter()
    terminal.press(keys)
    for text in texts:
        terminal.wait_for(text)
    return 1e3 * (time.perf_counter() - began)


def page_turns(*arguments):
    with opened(*arguments, TEXTUAL_ANIMATIONS="none") as terminal:
        terminal.wait_for(FIRST_NUMBERS)
        terminal.idle(2)
        return median(
            answer(terminal, key, page, rest=0.23)
            for key, page in (("]", "[Totals]"), ("[", "[Split]")) * 15
        )


def changed_setting(**environment):
    with opened(TEXTUAL_ANIMATIONS="none", **environment) as terminal:
        terminal.wait_for(FIRST_NUMBERS)
        terminal.press("s")
        return median(
            answer(terminal, RIGHT, f"δ {0.16 + 0.02 * step:.2g}", FIRST_NUMBERS)
            for step in range(1, 12)
        )


def frames_a_second(runs):
    """Each frame of the terrain has its caption. The time in which it stands still counts too."""
    with opened("--runs", runs, TEXTUAL_ANIMATIONS="none") as terminal:
        terminal.wait_for(FIRST_NUMBERS)
        terminal.idle(2)
        terminal.press(" ")
        terminal.idle(6)
        return terminal.seen.count("A→B".encode()) / 6


def idle_share():
    with opened() as terminal:
        terminal.wait_for("all 6 rounds")
        terminal.idle(12)
        process = psutil.Process(terminal.process.pid)
        before = sum(process.cpu_times()[:2])
        terminal.idle(5)
        return 100 * (sum(process.cpu_times()[:2]) - before) / 5


def scene(number):
    """The question is answered at once, so that nothing has run behind it. Nothing plays."""
    with opened("tour", number, TEXTUAL_ANIMATIONS="none") as terminal:
        terminal.wait_for("predict")
        return answer(terminal, "\r", "The answer", rest=0) / 1e3


def tour():
    for number in ("1", "3", "5", "8"):
        name = f"scene {number} of the tour, to its answer"
        yield from in_yardsticks(name, partial(scene, number), most=2)


def app():
    with released() as path:
        for name, measure, turns, most in (
            ("launch to first numbers", partial(launch, FIRST_NUMBERS), 15, 0.85),
            ("a changed setting to its first numbers", changed_setting, 5, 1),
        ):
            pairs = [(measure(), measure(PYTHONPATH=path)) for _ in range(turns)]
            now, then = (median(times) for times in zip(*pairs, strict=True))
            yield Figure(name, now, "ms" if measure is changed_setting else "s")
            yield Figure(f"{name}, against {RELEASE}", now / then, "×", most=most)
    progress = partial(launch, "corpus", "controller")
    yield from in_yardsticks("launch to the controller's progress", progress, most=1, turns=5)
    calm, busy = frames_a_second("100"), frames_a_second("100000000")
    yield Figure("the gliding terrain, under full load", busy, "fps")
    yield Figure("the gliding terrain under full load, against idle", busy / calm, "×", least=0.6)
    yield Figure("the processor, when idle", idle_share(), "%", most=0.5)
    idle, loaded = page_turns(), page_turns("--runs", "100000000")
    yield Figure("a key's repaint, idle", idle, "ms")
    yield Figure("a key's repaint under full load, against idle", loaded / idle, "×", most=1.5)


def scrolling():
    with tempfile.TemporaryDirectory() as folder:
        rows = "".join(f"unit {index},{10 + index % 90},{index % 7}\n" for index in range(10_000))
        (log := Path(folder, "units.csv")).write_text("unit,visits,found\n" + rows)
        with opened("audit", str(log)) as terminal:
            terminal.wait_for("Each unit")

            def page():
                return median(answer(terminal, PAGE_DOWN, "↑", rest=0.1) for _ in range(9)) / 1e3

            yield from in_yardsticks("10,000 units: a page of scrolling", page, most=0.05)

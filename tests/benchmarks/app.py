"""The real app in a pseudo-terminal: from a key to the bytes that answer it. Medians."""

import tempfile
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.measuring import Figure
from tests.terminal import FIRST_NUMBERS, Terminal

RIGHT, PAGE_DOWN = "\x1b[C", "\x1b[6~"


def opened(*arguments, **environment):
    # Not a folder, so nothing is remembered from one launch to the next.
    return Terminal(*arguments, XDG_CONFIG_HOME="/dev/null", **environment)


def launch(text, *arguments):
    began = time.perf_counter()
    with opened(*arguments) as terminal:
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
            answer(terminal, "]", page, rest=0.23) for page in ("[Totals]", "[Split]") * 15
        )


def app():
    yield Figure(
        "launch to first numbers", median(launch(FIRST_NUMBERS) for _ in range(7)), "s", most=1
    )
    progress = median(launch("corpus", "controller") for _ in range(5))
    yield Figure("launch to the controller's progress", progress, "s", most=1)
    with opened(TEXTUAL_ANIMATIONS="none") as terminal:
        terminal.wait_for(FIRST_NUMBERS)
        terminal.press("s")
        changes = [
            answer(terminal, RIGHT, f"δ {0.16 + 0.02 * step:.2g}", FIRST_NUMBERS)
            for step in range(1, 12)
        ]
        yield Figure("a changed setting to its first numbers", median(changes), "ms", most=250)
    idle, loaded = page_turns(), page_turns("--runs", "100000000")
    yield Figure("a key's repaint, idle", idle, "ms")
    yield Figure("a key's repaint under full load, against idle", loaded / idle, "×", most=1.5)


def scrolling():
    with tempfile.TemporaryDirectory() as folder:
        rows = "".join(f"unit {index},{10 + index % 90},{index % 7}\n" for index in range(10_000))
        (log := Path(folder, "units.csv")).write_text("unit,visits,found\n" + rows)
        with opened("audit", str(log)) as terminal:
            terminal.wait_for("Each unit")
            turns = [answer(terminal, PAGE_DOWN, "↑", rest=0.1) for _ in range(20)]
            yield Figure("10,000 units: a page of scrolling", median(turns), "ms", most=50)

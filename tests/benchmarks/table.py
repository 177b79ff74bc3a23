"""All figures of a whole run, as a page of the manual."""

import datetime
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

import psutil

from drift_explorer.engine.cores import usable_cores
from tests.benchmarks.measuring import RELEASE

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "benchmarks-table.md"


def page(by_part):
    """The page's Markdown, from each part's list of figures."""
    figures = [figure for figures in by_part.values() for figure in figures]
    targets = [figure for figure in figures if figure.target]
    met = sum(figure.met for figure in targets)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "DuckDB", "Textual"))
    lines = [
        "# Every benchmark figure",
        "",
        "`make bench` writes this page. [Benchmarks](benchmarks.md) says how it measures.",
        "",
        f"- Measured on {datetime.date.today()}, at {_commit()}. The last release is `{RELEASE}`.",
        f"- {platform.system()} on {_processor()}, with {usable_cores()} cores and "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB of memory.",
        f"- Python {platform.python_version()}, {libraries}.",
        f"- {met} of {len(targets)} targets are met. A miss is marked ✗.",
        "",
        "| Part | Figure | Measured | Target |",
        "| --- | --- | --- | --- |",
        *(_row(part, figure) for part, figures in by_part.items() for figure in figures),
    ]
    return "\n".join(lines) + "\n"


def _row(part, figure):
    value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:#.3g}"
    unit = figure.unit if figure.unit in ("×", "%") else f" {figure.unit}"
    mark = "" if figure.met else " ✗"
    return f"| `{part}` | {figure.name} | {value}{unit}{mark} | {figure.target} |"


def _processor():
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return name[1] if name else platform.machine()


def _commit():
    def git(*words):
        return subprocess.check_output(["git", *words], cwd=ROOT, text=True).strip()

    has_changes = git("status", "--porcelain", "--", "core", "tui", "tests")
    return f"commit `{git('rev-parse', '--short', 'HEAD')}`" + (
        " with changes" if has_changes else ""
    )

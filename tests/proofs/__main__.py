"""Runs the proofs, and fails if one does. Words pick rows: split gate.

A group whose rows have all run replaces its section of docs/proofs-table.md.
"""

import re
import subprocess
import sys
from datetime import date
from multiprocessing import Pool
from pathlib import Path

from threadpoolctl import threadpool_limits

from tests.proofs import ALL, intervals
from tests.proofs.claims import failures, measured

ROOT = Path(__file__).parents[2]
TABLE = ROOT / "docs/proofs-table.md"
INTRODUCTION = """# Table of proofs

`make proofs` writes this page. [Proofs](proofs.md#read-the-table) says how to read it.
"""
ORDINARY = "ordinary logs"
CLAIMS = {(group, claim.log, claim.size): claim for group, claim in ALL}
ROWS = [*CLAIMS, *((ORDINARY, name, "") for name in intervals.RATES)]
GROUPS = list(dict.fromkeys(group for group, _, _ in ROWS))


def percent(rate):
    return "–" if rate is None else f"{rate:.1%}"


def table_line(cells):
    return f"| {' | '.join(cells)} |"


def table_head(group):
    titles = ["Log", "Size", "Luck passes", "Cover", "Twin found", "Twin's target"]
    if group == ORDINARY:
        titles = ["What is counted", "Rate", "Target"]
    return [table_line(titles), table_line(["---"] * len(titles))]


def run_row(row):
    """The cells of the row, and the ways in which it misses its limits."""
    group, log, size = row
    if group == ORDINARY:
        rate_in, least, most = intervals.RATES[log]
        rate = rate_in(4_000 if log.startswith("Cover") else 2_000)
        misses = [] if least <= rate <= most else [f"the rate is {rate:.1%}"]
        return [log, percent(rate), f"{least:.0%}–{most:.0%}"], misses
    claim = CLAIMS[row]
    figures = measured(claim)
    cells = [log, size, *map(percent, figures[1:]), f"{claim.found:.0%}"]
    return cells, list(failures(claim, figures))


def date_and_commit():
    def git(*words):
        return subprocess.check_output(["git", *words], cwd=ROOT, text=True).strip()

    changes = ", with uncommitted changes" if git("status", "--porcelain", "core", "tests") else ""
    return (
        f"Measured on {date.today()}, at commit `{git('rev-parse', '--short', 'HEAD')}`{changes}."
    )


def write_section(group, stamp, lines):
    """Replaces the group's section of the table, and keeps the others as they are."""
    page = TABLE.read_text("utf-8") if TABLE.exists() else ""
    sections = dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", page, re.MULTILINE))
    sections[group] = "\n".join([stamp, "", *table_head(group), *lines])
    parts = [f"## {name}\n\n{sections[name].strip()}\n" for name in GROUPS if name in sections]
    TABLE.write_text("\n".join([INTRODUCTION, *parts]), "utf-8")


def prove(rows, outcomes):
    """Prints and records what `run_row` gave for each row. Gives the misses."""
    stamp, failed, lines = date_and_commit(), [], {}
    for (group, log, size), (cells, misses) in zip(rows, outcomes, strict=True):
        if group not in lines:
            lines[group] = []
            print(f"\n## {group}\n", *table_head(group), sep="\n")
        if misses:
            cells = [f"✗ {cells[0]}", *cells[1:]]
        lines[group].append(table_line(cells))
        print(lines[group][-1], flush=True)
        failed += [f"{group}: {log}, {size}: {miss}" for miss in misses]
        if len(lines[group]) == sum(name == group for name, _, _ in ROWS):
            write_section(group, stamp, lines[group])
            print(f"\nWritten to {TABLE.name}.")
    return failed


def main(words):
    rows = [row for row in ROWS if all(word.lower() in " ".join(row).lower() for word in words)]
    if not rows:
        return f"No row has all of these words. The groups are: {'; '.join(GROUPS)}."
    with Pool(initializer=threadpool_limits, initargs=(1,)) as pool:
        return "\n".join(prove(rows, pool.imap(run_row, rows))) or None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

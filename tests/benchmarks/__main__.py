"""Every speed and memory figure beside its target. Run: make bench, or make bench ARGS=logs"""

import sys

from tests.benchmarks import app, card, game, logs, rehearsal, studies, table

PARTS = [
    studies.speed,
    studies.road,
    studies.release,
    studies.workers,
    studies.memory,
    studies.growth,
    rehearsal.rehearsal,
    logs.logs,
    logs.cells,
    logs.files,
    logs.versus,
    card.card,
    logs.steps,
    logs.track,
    app.app,
    app.tour,
    app.scrolling,
    game.game,
]
BY_NAME = {part.__name__: part for part in PARTS}


def main(names):
    """Measure the named parts. With none named, measure all and write the manual's table."""
    for name in names:
        if name not in BY_NAME:
            return f"There is no part {name}. Choose from {', '.join(BY_NAME)}."
    by_part = {}
    for name in names or BY_NAME:
        by_part[name] = []
        for figure in BY_NAME[name]():
            print(figure, flush=True)
            by_part[name].append(figure)
    if not names:
        table.PAGE.write_text(table.page(by_part), "utf-8")
    missed = sum(not figure.met for figures in by_part.values() for figure in figures)
    return f"Targets missed: {missed}." if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Every speed and memory figure beside its target. Run: make bench, or make bench ARGS=logs"""

import sys

from tests.benchmarks import app, card, game, logs, rehearsal, studies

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
    for name in names:
        if name not in BY_NAME:
            return f"There is no part {name}. Choose from {', '.join(BY_NAME)}."
    missed = 0
    for name in names:
        for figure in BY_NAME[name]():
            print(figure, flush=True)
            if not figure.met:
                missed += 1
    return f"Targets missed: {missed}." if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(BY_NAME)))

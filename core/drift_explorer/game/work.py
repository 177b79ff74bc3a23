"""What the workers compute for the reveal: the rules' runs, and the audit of the user's log."""

import tempfile
from functools import partial
from pathlib import Path

from drift_explorer import catalog
from drift_explorer.engine.gather import Gather
from drift_explorer.engine.loop import Work
from drift_explorer.game.play import Game
from drift_explorer.result import Result
from drift_explorer.studies.inspection.rules import PUBLISHED_RULES
from drift_explorer.studies.inspection.study import SUBJECT as STUDY

RIVALS = (*PUBLISHED_RULES, "uniform")
_COLUMNS = {"period": "day", "unit": "district", "visits": "visits", "found": "found"}


def of_rivals(game: Game) -> Work:
    """The study itself, in the game's world. The first run of each rule has the user's luck."""
    given = {"rule": RIVALS, "rates": game.rates, "seed": game.seed, "samples": True}
    return STUDY.work(STUDY.request(given), None)


def of_audit(game: Game) -> Work:
    return Gather(STUDY.request({}), [partial(_audit, game.log())])


def _audit(log: str) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "visits.csv")
        path.write_text(log, "utf-8")
        return catalog.compute_result("audit", {"file": str(path), **_COLUMNS})

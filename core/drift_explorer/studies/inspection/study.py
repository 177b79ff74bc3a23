"""The inspection study, put together."""

from drift_explorer.engine.blocks import BlockWork
from drift_explorer.engine.loop import Work
from drift_explorer.engine.replay import Replay
from drift_explorer.engine.simulation import Simulation
from drift_explorer.settings.code import code_files
from drift_explorer.studies.inspection import findings, model, published, story, views
from drift_explorer.studies.inspection.changing import InspectionRequest, after_rates
from drift_explorer.studies.inspection.metrics import HEADLINE
from drift_explorer.studies.inspection.rules import DESCRIPTIONS
from drift_explorer.studies.inspection.settings import EQUAL, UNEQUAL, InspectionSettings
from drift_explorer.subject import Preset, SingleRun, Study

_RULES = "\n".join(f"- **{name}**: {about}" for name, about in DESCRIPTIONS.items())
ABOUT = f"""\
Violations are found only where inspectors go, and the **record** of what they found decides where \
they go next. Each district has a true **rate**: the chance that a visit meets a violation. Every \
day a **rule** turns the record into **shares** of the visits. A **run** is one such history, and \
a **cell** is one combination of settings.

{_RULES}

`explore` is as *locked* as `greedy`, and yet it is a remedy: it still measures every district, \
and so locks on to the right one far more often. Where the rates differ, read **wrong lead** first.

Intervals are at 95%: Wilson's for rates, Student's t for means and order statistics for \
percentiles, or the percentile bootstrap. The model is that of the article "Looking where you \
looked before". Figures labelled **published** are the article's, from its 500 runs.
"""

WORDS = {
    **DESCRIPTIONS,
    "run": "One history of daily visits, from an empty record to the last day.",
    "rule": "How the record of what was found decides where the next day's visits go.",
    "rates": "For each district, the true chance that a visit meets a violation.",
    "true share": "A's rate over the sum of the rates: its part of all violations.",
}

SIMULATION = Simulation(
    axis="day",
    times=model.times,
    block_size=model.block_size,
    block_seconds=model.block_seconds,
    simulate=model.simulate,
    metrics=model.metrics,
    pairs=findings.pairs,
    published=published.figures,
    judge=findings.judge,
    trace=model.trace,
    fooled=findings.fooled,
    picks=story.picks,
    specimen=story.specimen,
)


def _work(request: InspectionRequest, first: InspectionSettings | None) -> Work:
    def blocks(knowing: InspectionRequest) -> Work:
        return BlockWork(
            SIMULATION, knowing, next((cell for cell in knowing.cells if cell == first), None)
        )

    return after_rates(request, blocks)


def _replay(request: InspectionRequest, start: int, fooled_only: bool) -> Work:
    return after_rates(request, lambda knowing: Replay(SIMULATION, knowing, start, fooled_only))


SUBJECT = Study[InspectionSettings](
    settings_class=InspectionSettings,
    title="Is it there, or is that where we looked?",
    about=ABOUT,
    terms=HEADLINE,
    words=WORDS,
    examples=(
        "inspection --rule greedy,explore --rates 0.10,0.12",
        "inspection --rule proportional --reports 5 --export table",
        "inspection --rule explore --gap 0.2 --epsilon 0:0.5:0.1 --export csv",
        "example audit --output visits.csv",
        "inspection --from visits.csv --every week",
    ),
    work=_work,
    panels=views.sheet,
    reads=code_files,
    sweeps=True,
    single_run=SingleRun(noun="run", sought="misled run", work=_replay, sheet=views.run_sheet),
    published=published.PUBLISHED,
    presets={
        "lock-in": Preset("Two districts that are alike", {"rule": "greedy", "rates": EQUAL}),
        "wrong-district": Preset("B has more violations", {"rule": "greedy", "rates": UNEQUAL}),
        "per-visit": Preset("Dividing by effort", {"rule": "per-visit", "rates": UNEQUAL}),
        "all-rules": Preset("All ten rules", {"rule": tuple(DESCRIPTIONS), "rates": UNEQUAL}),
        "map": Preset(
            "A map of ε against the gap in rates",
            {"rule": "explore", "epsilon": "0:0.5:0.05", "gap": "0.05:0.6:0.05", "runs": 1_000},
        ),
    },
)

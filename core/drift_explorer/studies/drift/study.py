"""The drift study, put together."""

from drift_explorer.engine.blocks import in_blocks
from drift_explorer.engine.replay import replay_work
from drift_explorer.engine.simulation import Simulation
from drift_explorer.settings.code import code_files
from drift_explorer.studies.drift import draws, findings, model, published, specimens, views
from drift_explorer.studies.drift.metrics import HEADLINE, RIVALRY
from drift_explorer.studies.drift.settings import DriftSettings
from drift_explorer.subject import Preset, SingleRun, Study

ABOUT = """\
A system searches for a better plan and deploys it, round after round, while the terrain that \
scores its plans moves. One extra evaluation a round, the **re-score** of last round's plan, \
splits each change of score into what **the world** did and what the system \
earned (**learning**).

The terrain is a set of bumps, and **δ** is how far each moves in a round. Three **arms** face the \
same terrain: **deployed** keeps its plan and its searcher, **reset** starts afresh each round, \
and **frozen** keeps the first plan for good. A **cell** is one combination of settings, and a \
**run** is one random terrain played to the end. The **bill** is what a round's budget is spent on.

A favorable drift can give the world a negative part: the bumps move toward the *first* plan, \
which the deployed plan has left.

Intervals are at 95%: Wilson's for rates and Student's t for means, or the percentile bootstrap. \
The model is that of the article "Split the Score Change, Then Credit the System". Figures \
labelled **published** are the article's, from its 100 runs.
"""

WORDS = {
    "round": "One turn: the world moves, the system searches, and its best plan is scored.",
    "run": "One random terrain, played through all its rounds.",
    "plan": "What the system deploys, such as a model or a prompt: here, a place on the terrain.",
    "system": "What searches for a better plan, and deploys it. Its part of a change is learning.",
    "δ": "How far each bump of the terrain moves in a round.",
    "adverse": "The bumps move away from the first plan.",
    "random": "Each bump moves in a direction of its own.",
    "favorable": "The bumps move toward the first plan.",
}

SIMULATION = Simulation(
    axis="round",
    times=model.times,
    block_size=draws.block_size,
    block_seconds=model.block_seconds,
    simulate=model.simulate,
    simulate_together=model.simulate_together,
    blocks_at_once=draws.blocks_at_once,
    metrics=model.metrics,
    pairs=findings.pairs,
    published=published.figures,
    judge=findings.judge,
    fooled=findings.fooled,
    picks=specimens.picks,
    specimen=specimens.specimen,
)

SUBJECT = Study[DriftSettings](
    settings_class=DriftSettings,
    title="Did the system learn, or did the world move?",
    about=ABOUT,
    terms=(*HEADLINE, *RIVALRY),
    words=WORDS,
    examples=(
        "drift --delta 0.48 --direction favorable",
        "drift --delta 0 --noise 0.05 --readings selected,fresh --export table",
        "drift --published --export json",
    ),
    work=in_blocks(SIMULATION),
    panels=views.sheet,
    reads=code_files,
    sweeps=True,
    single_run=SingleRun(
        noun="run", sought="illusion", work=replay_work(SIMULATION), sheet=views.run_sheet
    ),
    published=published.PUBLISHED,
    presets={
        "false-rise": Preset(
            "The world moves toward the first plan", {"direction": "favorable", "delta": 0.48}
        ),
        "false-fall": Preset(
            "The world moves away from the first plan", {"direction": "adverse", "delta": 0.16}
        ),
        "winners-curse": Preset("A still world, scored with noise", {"delta": 0, "noise": 0.05}),
        "fresh-readings": Preset(
            "The same noise, with fresh readings", {"delta": 0, "noise": 0.05, "readings": "fresh"}
        ),
        "map": Preset(
            "A map of δ against noise",
            {"direction": "random", "delta": "0:0.57:0.03", "noise": "0:0.095:0.005", "runs": 500},
        ),
    },
)

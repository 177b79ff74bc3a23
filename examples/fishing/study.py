"""The fishing study, put together."""

from drift_explorer.engine.blocks import in_blocks
from drift_explorer.engine.replay import replay_work
from drift_explorer.engine.simulation import Simulation
from drift_explorer.published import within_sampling_error
from drift_explorer.studies.fishing import model, views
from drift_explorer.studies.fishing.settings import METRICS, FishingSettings
from drift_explorer.subject import SingleRun, Study

SIMULATION = Simulation(
    axis="test",
    times=model.times,
    block_size=model.block_size,
    simulate=model.simulate,
    metrics=model.metrics,
    judge=views.judge,
    published=model.published,
    fooled=model.fooled,
)

SUBJECT = Study[FishingSettings](
    settings_class=FishingSettings,
    title="One metric moved. Did anything change?",
    about="A change does nothing, and each of many metrics is tested at the 5% level.",
    terms=METRICS,
    examples=("fishing --tests 5",),
    work=in_blocks(SIMULATION),
    panels=views.sheet,
    # A list of values draws a curve or a map. It needs the setting `metric`. False refuses lists.
    sweeps=True,
    # Enter shows one run, and n the next that the simulation's `fooled` marks. It may be None.
    single_run=SingleRun(
        noun="run", sought="false alarm", work=replay_work(SIMULATION), sheet=views.run_sheet
    ),
    # `reproduce` sets our figures beside the simulation's `published`. It may be None.
    published=within_sampling_error("**fishing** is held against the formula.", {"runs": 20_000}),
    # `presets={"few": Preset("Five tests", {"tests": 5})}` would give `--preset few`; the key m
    # loads the preset named "map". `reads`, a function from settings to files, keeps an export
    # from overwriting them. Settings of the kind `Inputs` are safe without it.
)

import gc
import os

import pytest
from hypothesis import Phase, settings

from drift_explorer.engine.workers import Processes
from drift_explorer.studies.controller import experiment, rollouts
from drift_explorer.studies.controller.settings import SampleSize
from drift_explorer_tui.cli import OBJECTS_BETWEEN_COLLECTIONS

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.register_profile(
    "unshrunk", settings.get_profile("quick"), phases=[Phase.explicit, Phase.generate]
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
os.environ.pop("NO_COLOR", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """No test reads the user's config or writes into the checkout."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("click.get_app_dir", lambda name: str(tmp_path / "config" / name))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def workers():
    with Processes(2) as executor:
        yield executor


@pytest.fixture
def short_controller_runs(monkeypatch):
    """Every stage, with little training and few rollouts. It reaches this process only."""
    monkeypatch.setattr(experiment, "BATCHES", 200)
    for module in (experiment, rollouts):
        monkeypatch.setattr(module, "FRESH_SIZE", SampleSize(24, 24))
    monkeypatch.setattr(experiment, "SHIFT_SIZE", SampleSize(12, 12))
    monkeypatch.setattr(rollouts, "SIZES", dict.fromkeys(rollouts.SIZES, SampleSize(12, 12)))


@pytest.fixture
def write(tmp_path):
    def written(text, name="log.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return name

    return written

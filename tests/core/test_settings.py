import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drift_explorer import InputError, catalog, run
from drift_explorer.display.spelling import percent, printable, spellings
from drift_explorer.result import Estimate

drift = catalog.subject("drift")


@pytest.mark.parametrize(
    ("study", "settings", "says"),
    [
        ("drift", {"delta": -1}, "delta cannot be '-1'. It takes a number from 0 to 10"),
        ("drift", {"delta": float("nan")}, "delta cannot be 'nan'"),
        ("drift", {"runs": 10**8 + 1}, "runs cannot be '100000001'. It takes a whole number"),
        ("drift", {"delta": "0:1"}, "first:last:step"),
        ("drift", {"delta": "0:1:0.01", "noise": "0:1:0.01"}, "30,603 cells"),
        ("drift", {"budget": 3, "readings": "fresh"}, "Raise budget to 4"),
        ("drift", {"samples": True, "runs": 200_000}, "up to 1,000,000"),
        ("drift", {"published": True, "seed": 1}, "seed must be 0"),
        ("drift", {"detla": 1}, "Did you mean delta?"),
        ("drift", {"preset": "x"}, "It has false-rise"),
        ("inspection", {"rates": (0.1, 1.2)}, "numbers from 0 to 1"),
        ("inspection", {"rule": "bold"}, "It takes greedy, proportional"),
        ("inspection", {"detection": (1, 1, 1)}, "one for each district"),
        ("controller", {"corpus": 0.01}, "Raise corpus"),
        ("weather", {}, "There are drift"),
    ],
)
def test_bad_settings_name_the_cause_and_the_remedy(study, settings, says):
    with pytest.raises(InputError, match=re.escape(says)):
        run(study, **settings)


def test_a_range_has_no_rounding_error_and_keeps_its_last_value():
    assert drift.request({"delta": "0:0.3:0.1"}).values["delta"] == (0, 0.1, 0.2, 0.3)


def test_no_drift_is_one_cell():
    assert [cell.direction for cell in drift.request({"delta": 0}).cells] == ["none"]


@given(st.lists(st.floats(0, 10), min_size=1, max_size=8), st.booleans())
def test_a_request_survives_its_settings_and_its_spelling(deltas, bridge):
    request = drift.request({"delta": deltas, "bridge": bridge})
    spelled = {name: spec.spell(request.values[name]) for name, spec in request.declared.items()}
    assert drift.request(request.settings()).cells == request.cells == drift.request(spelled).cells


@given(
    st.sampled_from(sorted(drift.request({}).declared)), st.text("0123456789.,:-e ;x", max_size=10)
)
def test_any_text_gives_cells_or_a_message(name, text):
    try:
        outcome = drift.request({name: text}).cells
    except InputError as error:
        outcome = error.setting
    assert outcome


def test_a_sweep_runs_its_coarse_lattice_first():
    request = drift.request({"direction": "random", "delta": "0.1:0.9:0.1"})
    assert [cell.delta for cell in request.coarse_first()][:5] == [0.1, 0.9, 0.5, 0.3, 0.7]


def test_rounding_never_claims_never_or_always():
    assert [percent(rate) for rate in (0, 1e-5, 0.9999, 1)] == ["0%", "<0.1%", ">99%", "100%"]
    assert spellings(Estimate(0, 0, 0.002), "percent")[1] == "0% [0, 1]"


@given(st.text())
def test_no_text_can_steer_a_terminal(text):
    assert not re.search("[\x00-\x1f\x7f-\x9f]", printable(text))

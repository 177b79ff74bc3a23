"""What must hold for `audit` on any log. It has no direction, so there is no law of mirrors."""

import json

import numpy as np
import pandas
import pytest

from drift_explorer import InputError, audit
from drift_explorer_tui.cli import commands
from tests.core.test_audit import totals
from tests.core.test_audit_evidence import column
from tests.core.test_audit_rule import by_visit, drawn, held, roster

KINDS = ("even", "healthy", "worse", "decays", "abandoned", "dropped")
FAILING = KINDS[2:]
LOGS = [(kind, seed) for kind in KINDS for seed in range(2)]


def generated(kind, seed):
    """A log of totals. Where it fails, that is for its unit b."""
    random = np.random.default_rng([KINDS.index(kind), seed])
    units, periods = random.integers(3, 7), random.integers(12, 25)
    weights = np.ones((periods, units))
    rates = np.tile(random.uniform(0.05, 0.15, units), (periods, 1))
    if kind in ("healthy", "worse", "decays"):
        weights[:, 0], rates[:, 0] = 3 * units, 0.3
    if kind == "worse":
        rates[:, 1] = 0.8
    if kind == "decays":
        rates[:, :2] = 0.7, 0.5
        rates[-4:, 0] = 0.15
    if kind in ("abandoned", "dropped"):
        rates[:, 1] = 0.3
        weights[1 if kind == "abandoned" else -4 :, 1] = 0
    visits = random.multinomial(60 * units, weights / weights.sum(axis=1, keepdims=True))
    return drawn(visits, rates, seed)


def essence(result):
    return result.verdict, result.checks, result.cells, result.summary


@pytest.mark.parametrize(("kind", "seed"), LOGS)
def test_the_order_of_rows_and_files_changes_nothing(kind, seed, tmp_path):
    log = generated(kind, seed)
    result, shuffled = audit(log), log.sample(frac=1, random_state=seed)
    assert result.checks[0].held is (kind not in FAILING)
    files = [tmp_path / "1.csv", tmp_path / "2.csv"]
    shuffled[::2].to_csv(files[0], index=False)
    shuffled[1::2].to_csv(files[1], index=False)
    assert essence(audit(files)) == essence(audit(files[::-1])) == essence(result)


@pytest.mark.parametrize(("kind", "seed"), LOGS)
def test_the_names_of_units_change_nothing(kind, seed):
    log = generated(kind, seed)
    words = np.random.default_rng(seed).permutation(["mean", "all", "total", "z", "10", "new"])
    names = dict(zip("abcdef", words.tolist(), strict=True))
    result, renamed = audit(log), audit(log.assign(unit=log.unit.map(names)))
    assert renamed.verdict.code == result.verdict.code
    rates = {names[unit]: rate for unit, rate in column(result, "rate_adjusted").items()}
    assert column(renamed, "rate_adjusted") == pytest.approx(rates)


@pytest.mark.parametrize(("kind", "seed"), LOGS)
def test_the_unit_of_a_reward_or_an_exposure_changes_nothing(kind, seed):
    log = generated(kind, seed)
    rows = by_visit(log)
    cents = rows.found * np.random.default_rng(seed).integers(50, 150, len(rows))
    rewards = {held(rows.assign(found=cents * scale)) for scale in (1, 1e-2, 1e-6)}
    exposures = {
        held(log.assign(visits=log.visits * scale), counts=True) for scale in (1, 1e3, 1e-3)
    }
    assert rewards == exposures == {kind not in FAILING}


@pytest.mark.parametrize(("kind", "seed"), LOGS[::2])
def test_every_door_gives_the_same_result(kind, seed, tmp_path):
    log, file, output = generated(kind, seed), tmp_path / "log.csv", tmp_path / "result.json"
    result = audit(log)
    assert essence(audit(by_visit(log))) == essence(result)
    log.to_csv(file, index=False)
    code = commands.run(
        ["audit", str(file), "--check", "--export", "json", "--output", str(output)]
    )
    assert code == (kind in FAILING)
    assert json.loads(output.read_text("utf-8"))["verdict"]["text"] == result.verdict.text


@pytest.mark.parametrize(("kind", "seed"), LOGS)
def test_rows_of_no_visits_change_nothing(kind, seed):
    log = generated(kind, seed)
    log = pandas.concat([log, totals([(3, "slip", 1, 0)])])
    log = log.assign(period=3 * log.period)
    idle = totals([(day, unit, 0, 0) for day in range(-9, 120) for unit in set(log.unit)])
    assert essence(audit(pandas.concat([idle, log]))) == essence(audit(log))


@pytest.mark.parametrize(("kind", "seed"), LOGS[::2])
def test_copies_of_a_visit_add_no_evidence(kind, seed):
    log = by_visit(generated(kind, seed)).reset_index(names="id")
    copied = audit(pandas.concat([log] * 3), visit_id="id")
    assert essence(copied) == essence(audit(log))


@pytest.mark.parametrize(("kind", "seed"), [each for each in LOGS if each[0] in FAILING])
def test_to_blank_what_fails_a_log_does_not_pass_it(kind, seed):
    log = by_visit(generated(kind, seed)).astype({"period": "Int64"})
    own, late = log.unit == "b", log.period >= log.period.max() - 3
    for rows in (own, own & (log.found > 0), late, late & ~own):
        for name in log:
            assert held(log.assign(**{name: log[name].mask(rows)})) is not True, name


COLUMN_FLAGS = ("unit", "found", "visits", "period", "visit_id", "propensity", "by", "where")


@pytest.mark.parametrize("layout", [lambda log: log, by_visit])
@pytest.mark.parametrize("flag", COLUMN_FLAGS)
def test_a_column_that_does_not_exist_is_refused(flag, layout):
    with pytest.raises(InputError):
        audit(layout(generated("even", 0)), **{flag: "nowhere=1" if flag == "where" else "nowhere"})


@pytest.mark.parametrize(
    "settings",
    [
        {"every": "week"},
        {"counts": True},
        {"floor": 1},
        {"goal": "learn"},
        {"seed": 1},
        {"next_visits": 3},
        {"roster": roster("abcdefg")},
        {"reference": totals([(0, "a", 9, 1)])},
        {"order": "file"},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_each_other_flag_takes_effect(settings):
    log = generated("healthy", 0)[::-1]
    log["period"] = (np.datetime64("2025-01-01") + log.period.to_numpy()).astype(str)
    uneven = {"next_visits": 50}  # so that the plan has parts of a visit to draw
    assert essence(audit(log, **uneven | settings)) != essence(audit(log, **uneven))


@pytest.mark.parametrize("settings", [{"every": "week"}, {"order": "file"}, {"trust": "luck"}])
def test_a_flag_that_cannot_take_effect_is_refused(settings):
    with pytest.raises(InputError):
        audit(generated("even", 0).drop(columns="period"), **settings)

"""A study or an instrument that lacks something is told what, and never gives a number."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from drift_explorer import InputError, catalog, examples, load, registration, reproduce, run
from drift_explorer.compare.differences import compare_results
from drift_explorer.display.panels import Line, Plot, Sheet
from drift_explorer.engine import readings
from drift_explorer.engine.blocks import in_blocks
from drift_explorer.engine.loop import finish
from drift_explorer.engine.metrics import Metric
from drift_explorer.engine.replay import replay_work
from drift_explorer.engine.simulation import Findings, Simulation
from drift_explorer.engine.workers import InProcess
from drift_explorer.errors import DeclarationError
from drift_explorer.questions.instrument import measuring
from drift_explorer.result import Verdict
from drift_explorer.settings.declaring import Settings, StudySettings, setting
from drift_explorer.settings.kinds import Number, OneOf, Switch
from drift_explorer.sources.settings import Layout, LogSettings
from drift_explorer.studies.drift.study import SIMULATION
from drift_explorer.subject import Instrument, Preset, Study

DRIFT, AUDIT = catalog.study("drift"), catalog.instrument("audit")
CONTROLLER = Path(__file__).parents[1] / "tui" / "controller.json"  # a run of it takes seconds


def settings_class(name, base, fields=None, decorated=True, **constants):
    fields = fields or {}
    body = {"subject": name, "__annotations__": dict.fromkeys(fields, int), **fields, **constants}
    made = type("Mine", (base,), body)
    return dataclass(frozen=True)(made) if decorated else made


def study_with(*arguments, **named):
    return replace(DRIFT, settings_class=settings_class(*arguments, **named), presets={})


def instrument_with(*arguments, **named):
    return replace(AUDIT, settings_class=settings_class("audit", *arguments, **named))


def number(default=1):
    return setting(default, Number(0, 9), "A number.")


def study_of_one(default, kind):
    return study_with("drift", StudySettings, {"size": setting(default, kind, "A size.")})


def measuring_also(metric):
    return replace(DRIFT, terms=[*DRIFT.terms, metric])


def drawing(tone, page):
    panels = {"curve": lambda: Plot("", "", [Line("", (), (), tone)])}
    return replace(DRIFT, panels=lambda view: Sheet("", panels, {"A": page}, {"A": page}))


@pytest.mark.parametrize(
    ("subject", "says"),
    [
        (None, "needs SUBJECT = Study"),
        (AUDIT, "needs SUBJECT = Study"),
        (study_with("other", StudySettings), 'needs subject = "drift"'),
        (study_with("drift", StudySettings, decorated=False), "needs the decorator"),
        (study_with("drift", StudySettings, {"size": 3}), "Mine.size needs to be declared"),
        (study_with("drift", StudySettings, {"output": number()}), "has a flag --output"),
        (study_with("drift", StudySettings, {"size": number(10)}), "default of size does not fit"),
        (study_with("drift", Settings), "derive from StudySettings"),
        (study_with("drift", StudySettings), "metric_setting"),
        (replace(DRIFT, terms=DRIFT.terms[1:]), "can draw false-fall, but `terms` lacks it"),
        (replace(DRIFT, presets={"a": Preset("", {"size": 1})}), "preset a sets size"),
        (replace(DRIFT, about=""), "`about` is empty"),
        (replace(DRIFT, panels=lambda view: view.cell().metrics["x"]), "before the first numbers"),
        (study_of_one(False, Switch), "size needs a kind"),
        (study_of_one(True, Switch()), "its default must be False"),
        (study_of_one("a", OneOf(("a", "two_sided"))), "'two_sided', which cannot be typed"),
        (study_of_one("a", OneOf(("a", "B"))), "'B', which cannot be typed"),
        (study_of_one("a", OneOf(("a", 2))), "2, which cannot be typed"),
        (measuring_also(Metric("x", "x", "", "rate")), "the style of x is 'rate'"),
        (measuring_also(Metric("x", "x", "", statistic="median")), "statistic of x is 'median'"),
        (drawing("red", page="curv"), "no page names the panel curve"),
        (drawing("yellow", page="curve"), "a line of curve is 'yellow'"),
    ],
)
def test_a_study_is_told_what_it_lacks(subject, says):
    with pytest.raises(DeclarationError, match=f"drift cannot be registered: .*{re.escape(says)}"):
        registration.check("drift", subject, Study)


@pytest.mark.parametrize(
    ("subject", "says"),
    [
        (instrument_with(Settings), "derive from LogSettings"),
        (instrument_with(LogSettings), "needs `layouts`"),
        (instrument_with(LogSettings, layouts=(Layout("a", ("unit",)),)), "names unit"),
        (
            instrument_with(LogSettings, {"size": number()}, layouts=(Layout("a", ()),)),
            "Declare size with option",
        ),
        (replace(AUDIT, example="drift_explorer.nowhere"), "no module drift_explorer.nowhere"),
    ],
)
def test_an_instrument_is_told_what_it_lacks(subject, says):
    with pytest.raises(DeclarationError, match=re.escape(says)):
        registration.check("audit", subject, Instrument)


@pytest.mark.parametrize("name", ["logs", "track", "My Study"])
def test_a_name_must_be_free_and_plain(name):
    with pytest.raises(DeclarationError, match="its name must be"):
        registration.check(name, DRIFT, Study)


def test_parts_are_checked_as_they_are_declared():
    with pytest.raises(DeclarationError, match="`times` cannot be sent to a worker"):
        replace(SIMULATION, times=lambda settings: [1])
    with pytest.raises(DeclarationError, match="needs `fooled`"):
        replay_work(replace(SIMULATION, fooled=None))
    with pytest.raises(DeclarationError, match="no module"):
        measuring("drift_explorer.questions.nowhere")


class Giving:
    """A function that pickles."""

    def __init__(self, answer):
        self.answer = answer

    def __call__(self, *arguments):
        return self.answer


@pytest.mark.parametrize(
    ("statistic", "given", "says"),
    [
        ("mean", {"y": np.ones((5, 500))}, "needs a reading named x, and `simulate` gave only y"),
        ("mean", {"x": np.ones((500, 5))}, "shape (500, 5)"),
        ("mean", {"x": np.ones((6, 500))}, "which is (5, 500)"),
        ("mean", {"x": np.ones(400)}, "shape (400,)"),
        ("mean", {"x": np.float64(1)}, "shape ()"),
        ("rate", {"x": np.full(500, 0.5)}, "true or false"),
        ("percentile", {"x": np.full(500, 1.5)}, "from 0 to 1"),
    ],
)
def test_a_reading_that_would_give_a_wrong_number_is_refused(statistic, given, says):
    metrics = [Metric("x", "x", "", statistic=statistic)]
    simulation = replace(SIMULATION, simulate=Giving(given), metrics=Giving(metrics))
    with pytest.raises(DeclarationError, match=re.escape(says)):
        next(readings.of_blocks(simulation, DRIFT.request({}).cells[0], range(1)))


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(("last_run", "warned"), [(1, False), (np.nan, True), (np.inf, True)])
def test_a_reading_that_is_no_number_is_named_in_a_warning(last_run, warned):
    simulation = Simulation(
        axis="round",
        times=Giving([1]),
        block_size=Giving(50),
        simulate=Giving({"x": np.array([1.0] * 49 + [last_run])}),
        metrics=Giving([Metric("x", "x", ""), Metric("unread", "unread", "", optional=True)]),
        judge=Giving(Findings(Verdict("", ""))),
    )
    result = finish(in_blocks(simulation)(DRIFT.request({"runs": 50}), None), InProcess())
    assert [each.message[-6:] for each in result.warnings] == (["for x."] if warned else [])


@pytest.mark.parametrize("name", catalog.STUDIES)
def test_a_study_draws_only_what_it_measures(name):
    """A name that is no metric gives an empty line, as it must for an older saved result."""
    study = catalog.study(name)
    result = load(CONTROLLER) if name == "controller" else run(name, runs=50)
    panels = [build() for build in study.sheet(study.view(result)).panels.values()]
    lines = [line for panel in panels if isinstance(panel, Plot) for line in panel.lines]
    empty = [line.label for line in lines if not len(line.y)]
    assert panels
    assert not empty, "Give `line` the name of a metric whose reading is (times, runs)."


def test_what_is_not_declared_is_refused_in_words(monkeypatch):
    with pytest.raises(InputError, match=r"no sweeps\. Give one value for seed"):
        replace(DRIFT, sweeps=False).request({"seed": "1,2"})
    monkeypatch.setattr(catalog, "instrument", lambda name: replace(AUDIT, example=None))
    with pytest.raises(InputError, match="audit has no example log"):
        examples.log("audit")
    monkeypatch.delitem(reproduce.PUBLISHED, "drift")
    with pytest.raises(InputError, match=r"no published figures\. These have: inspection"):
        catalog.compute_result("reproduce", {"study": "drift"})


def test_no_figures_at_all_do_not_count_as_reproduced(monkeypatch):
    elsewhere = replace(reproduce.PUBLISHED["drift"], settings={"runs": 2, "delta": 0.3})
    monkeypatch.setitem(reproduce.PUBLISHED, "drift", elsewhere)
    with pytest.raises(DeclarationError, match="gives none"):
        catalog.compute_result("reproduce", {"study": "drift"})


def test_a_mean_that_is_shown_in_percent_is_not_compared_as_a_rate(monkeypatch):
    cell = {"runs": 200, "samples": True, "direction": "random"}
    a, b = (run("drift", delta=delta, **cell) for delta in (0.04, 0.16))
    plain = compare_results(a, b, "").cell(measure="learning_total").metrics["difference"]
    terms = [replace(term, style="percent") for term in DRIFT.terms]
    monkeypatch.setattr(catalog, "subject", lambda *named: replace(DRIFT, terms=terms))
    assert compare_results(a, b, "").cell(measure="learning_total").metrics["difference"] == plain


@pytest.mark.parametrize("name", catalog.COMMANDS)
def test_no_help_or_report_says_a_paragraph_twice(name):
    paragraphs = catalog.subject(name).about.strip().split("\n\n")
    assert paragraphs == list(dict.fromkeys(paragraphs))

"""The pictures show the run at hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drift_explorer import catalog, run, split
from drift_explorer.export.report import Report
from drift_explorer.studies.drift import model, slices, specimens, story
from drift_explorer.studies.drift.slices import Slice
from drift_explorer.studies.inspection import model as inspection

WORLDS = [
    {"direction": "random", "delta": 0.16},
    {"direction": "favorable", "delta": 0.48},
    {"direction": "adverse", "delta": 0.04, "dimensions": 1, "bumps": 40},
    {"direction": "random", "delta": 3, "dimensions": 30, "width": 1.5},
    {"delta": 0},
]


def view_of(study, **settings):
    return catalog.subject(study).view(run(study, **settings))


@pytest.mark.parametrize("world", WORLDS)
def test_a_slices_three_heights_are_the_runs_three_readings(world):
    (settings,) = catalog.subject("drift").request(world).cells
    read = model.scores(settings, 0)
    readings = model.measure(settings, read)
    for index in range(40):
        specimen = specimens.specimen(settings, 0, readings, index)
        for round_, shape in enumerate(specimen.shapes, 1):
            cut = Slice.from_shape(shape, settings.width)
            plans = np.array([0, cut.distance])
            heights = cut.heights(plans, 0)[0], *cut.heights(plans, 1)
            a, b, c = read.deployed[round_ - 1], read.rescore[round_], read.deployed[round_]
            assert heights == pytest.approx((a[index], b[index], c[index]), rel=1e-9, abs=1e-300)


@given(st.integers(0, 10**6), st.integers(1, 8), st.booleans())
def test_a_slice_is_the_terrain_along_its_line(seed, dimensions, kept):
    random = np.random.default_rng(seed)
    plans, heights = random.uniform(-1, 1, (2, dimensions)), random.uniform(0.8, 1, 9)
    centres = random.uniform(-1, 1, (2, 9, dimensions))

    def score(plan, day):
        distances = (math.dist(plan, centre) for centre in centres[day])
        return [
            top * math.exp(-(far**2) / 0.5) for top, far in zip(heights, distances, strict=True)
        ]

    goal = centres[1, np.argmax(score(plans[0], 1))] if kept else plans[1]
    cut = slices.slice_through(plans[[0, 0]] if kept else plans, centres, heights, 0.5)
    places = np.linspace(*cut.ends, slices.SAMPLES)[::8]
    direction = (goal - plans[0]) / math.dist(goal, plans[0])
    for day in (0, 1):
        plain = [max(score(plans[0] + place * direction, day)) for place in places]
        assert cut.heights(places, day) == pytest.approx(plain)


@pytest.mark.parametrize(
    ("world", "illusion"), [(WORLDS[0], "false_fall"), (WORLDS[1], "false_rise")]
)
def test_the_terrain_is_of_the_first_run_that_clearly_has_the_cells_illusion(world, illusion):
    view = view_of("drift", runs=200, samples=True, **world)
    every = view.cell().samples
    sizes = ["naive_total", "environment_total"]
    if illusion == "false_fall":
        sizes.append("learning_total")
    first = next(
        index
        for index, fooled in enumerate(every[illusion])
        if fooled and all(abs(every[name][index]) >= 0.1 for name in sizes)
    )
    picture = story.terrain(view, picked=True)
    assert picture.title.endswith(f"of run {first + 1}")
    assert picture.note.startswith(f"the first run with a clear {illusion.replace('_', ' ')}")


def test_a_still_world_shows_its_first_run_and_claims_no_illusion():
    picture = story.terrain(view_of("drift", runs=50, delta=0), picked=True)
    assert picture.title.endswith("of run 1")
    assert "false" not in picture.note
    assert picture.outline == picture.stills[-1].heights


def test_with_noise_the_points_are_the_readings_and_the_world_is_not_blamed():
    view = view_of("drift", runs=50, delta=0, noise=0.05)
    specimen, picture = story.specimen_of(view.cell()), story.terrain(view, picked=True)
    scores, at = specimen.readings["score"], story.telling_round(specimen)
    rescores = specimen.readings["rescore"]
    assert [each.y for each in picture.stills[-1].points] == [
        scores[at],
        rescores[at],
        scores[at + 1],
    ]
    assert "world" not in picture.captions[0].text


def test_the_inspection_picture_has_the_first_runs_and_marks_the_wrong_ones():
    view = view_of("inspection", runs=100, rule="proportional", rates="0.1,0.12")
    fan = catalog.subject("inspection").sheet(view).panels["runs"]()
    *_, last_day = inspection.days(view.chosen, 0)
    shares = last_day.shares[0, :30]
    assert [trail.y[-1] for trail in fan.trails] == pytest.approx(shares, abs=1e-4)
    assert [trail.wrong for trail in fan.trails] == list(shares > 0.5)
    assert 0 < sum(shares > 0.5) < 30


def test_the_bars_name_the_plans_and_each_lies_on_the_side_of_its_sign(write):
    log = write("round,plan,score,rescore\n1,old,0.5,\n2,mid,0.4,0.1\n3,new,0.45,0.35\n")
    chart = Report.of(split(log, noise=0)).panels[0]
    assert chart.title == "From old at 0.500 to new at 0.450"
    ends = [(bar.start, bar.start + bar.size.value) for bar in chart.bars]
    assert np.array(ends) == pytest.approx(np.array([(0, -0.05), (0, -0.45), (0, 0.4)]))


def test_a_report_speaks_of_one_cell_throughout():
    result = run("drift", runs=100)
    for choice, name in (({"direction": "adverse", "delta": 0.04}, "adverse"), (None, "")):
        report = Report.of(result, choice)
        cell = choice or result.verdict.cell
        name = name or cell["direction"]
        assert report.verdict.startswith(f"At direction {name}, δ {cell['delta']}: ")
        assert report.panels[1].title == f"All runs · {name} δ {cell['delta']}"

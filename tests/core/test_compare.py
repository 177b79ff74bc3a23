import numpy as np
import pytest
from scipy import stats

from drift_explorer import InputError, run
from drift_explorer.compare.differences import compare_results


def pair(samples):
    return [
        run("drift", direction="random", delta=delta, runs=400, samples=samples)
        for delta in (0.16, 0.17)
    ]


def test_samples_pair_the_runs():
    a, b = pair(samples=True)
    result = compare_results(a, b, "")
    found = result.cell(measure="learning_total").metrics["difference"]
    theirs = stats.ttest_rel(*(each.cells[0].samples["learning_total"] for each in (b, a)))
    assert (found.low, found.high) == pytest.approx(tuple(theirs.confidence_interval()))
    assert result.verdict.code == "paired"
    assert result.input["b"]["settings"] == "delta 0.17"


def test_without_samples_it_says_so_and_is_wider():
    paired, unpaired = (compare_results(*pair(samples), "") for samples in (True, False))
    narrow, wide = (
        each.cell(measure="learning_total").metrics["difference"] for each in (paired, unpaired)
    )
    assert unpaired.verdict.text.startswith("Unpaired")
    assert wide.value == pytest.approx(narrow.value)
    assert wide.low < narrow.low


def test_grids_match_cell_by_cell():
    a, b = (run("inspection", runs=100, days=days) for days in (10, 20))
    found = (
        compare_results(a, b, "")
        .cell(rule="explore", rates=(0.1, 0.12), measure="found_total")
        .metrics
    )
    own = [
        each.cell(rule="explore", rates=(0.1, 0.12)).metrics["found_total"].value for each in (a, b)
    ]
    assert found["difference"].value == pytest.approx(np.diff(own)[0])


def test_two_kinds_are_refused():
    with pytest.raises(InputError, match="two of a kind"):
        compare_results(run("drift", runs=1), run("inspection", runs=1), "")

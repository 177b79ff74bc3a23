"""The reader's short cuts give what the plain way gives."""

import itertools

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drift_explorer import InputError, versus
from drift_explorer.questions.gathering import _sort_in_place
from drift_explorer.sources.columns import cells, number_sql, numbers
from drift_explorer.sources.columns.labels import ranks_of
from drift_explorer.sources.files.text import _ends_a_line_in_quotes
from tests.core.test_sources import put

BODIES = ["5", "0.5", "0,5", "1,234", "1.234", "1,234.5", "1.234,5", "12,34.5", "1,2,3", "0_5"]
SPELLINGS = list(map("".join, itertools.product(["", "-", "$", "-£"], BODIES, ["", "%", " €"])))


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("first_cell", ["5", "$5", "5%", "5 €", "1,234", "1.234"])
def test_the_first_cells_do_not_change_what_a_later_one_means(first_cell, mark):
    def read(first_cells):
        number = number_sql.number_in("cell", mark, first_cells, may_have_underscores=True)
        return duckdb.sql(f"SELECT {number} FROM unnest({SPELLINGS}) AS log(cell)").fetchall()

    found = read([first_cell])
    assert found == read([])
    assert found == [(numbers.parse(text, mark),) for text in SPELLINGS]


@pytest.mark.parametrize("odd_id", ["7", "07", "7.0", "+7", "7e0", " 7", "-7", "", "9" * 12, "q7"])
def test_very_many_whole_ids_are_read_as_any_ids_are(odd_id, write, monkeypatch):
    monkeypatch.setattr(cells, "MANY_IDS", 20)
    ids = [*range(60), *range(59, 7, -1), odd_id, *range(7)]
    scores = np.random.default_rng(0).integers(2, size=len(ids))
    rows = map("{},{},{}\n".format, np.repeat(["a", "b"], 60), ids, scores)
    log = write("plan,item,score\n" + "".join(rows))
    quick = versus(log)
    monkeypatch.setattr(cells.Cells, "_codes_of_whole_numbers", lambda self, column: None)
    plain = versus(log)
    for result in (quick, plain):  # items that moved alike come in the order of their codes
        result.input["items"] = sorted(zip(*result.input["items"].values(), strict=True))
        result.input["moved"] = [move["change"] for move in result.input["moved"]]
    assert (quick.cells, quick.input, quick.warnings) == (plain.cells, plain.input, plain.warnings)


def test_a_sign_that_only_a_path_has_is_found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put("logs/score=0_5/a.csv", "plan,seconds\na,1\n")
    put("logs/score=4/b.csv", "plan,seconds\nb,1\n")
    with pytest.raises(InputError, match="'0_5' in 'score' is not a number"):
        versus("logs")


@given(st.lists(st.integers(0, 9), min_size=1), st.sampled_from([1, 1 << 56, 1 << 59]))
def test_sorts_and_ranks_agree_with_numpy(digits, scale):
    values = np.array(digits) * scale
    assert ranks_of(values).tolist() == np.unique(values, return_inverse=True)[1].tolist()
    keys = values.copy()
    assert _sort_in_place(keys).tolist() == values.argsort(kind="stable").tolist()
    assert keys.tolist() == sorted(values)


@given(st.text('"\na,'))
def test_a_line_ends_in_quotes_if_it_has_an_odd_number(text):
    is_odd = any(line.count('"') % 2 for line in text.split("\n"))
    assert _ends_a_line_in_quotes(text.encode()) == is_odd

"""What `make proofs` writes into docs/proofs-table.md."""

import pytest

from tests.proofs import __main__ as proofs
from tests.proofs import intervals


@pytest.fixture
def table(tmp_path, monkeypatch):
    copy = tmp_path / "table.md"
    copy.write_bytes(proofs.TABLE.read_bytes())
    monkeypatch.setattr(proofs, "TABLE", copy)
    monkeypatch.setattr(proofs, "date_and_commit", lambda: "Just now.")
    return copy


def sections(table):
    return dict(part.split("\n", 1) for part in table.read_text("utf-8").split("\n## ")[1:])


def rows_of(group):
    return [row for row in proofs.ROWS if row[0] == group]


def test_a_whole_group_replaces_its_section_and_no_other(table):
    before, rows = sections(table), rows_of("recovery")
    outcomes = [(["missed"], ["too high"]), *[(["held"], [])] * (len(rows) - 1)]
    (failure,) = proofs.prove(rows, outcomes)
    after = sections(table)
    lines = after.pop("recovery").strip().splitlines()
    assert lines[0] == "Just now."
    assert lines[4:] == ["| ✗ missed |", *["| held |"] * (len(rows) - 1)]
    assert failure.endswith("too high")
    assert after == {group: text for group, text in before.items() if group != "recovery"}


def test_a_part_of_a_group_changes_nothing(table):
    before, rows = table.read_bytes(), rows_of("recovery")[1:]
    assert proofs.prove(rows, [(["held"], [])] * len(rows)) == []
    assert table.read_bytes() == before


@pytest.mark.parametrize(("rate", "is_missed"), [(0.92, True), (0.95, False), (0.98, True)])
def test_an_ordinary_log_must_lie_in_its_range(rate, is_missed, monkeypatch):
    monkeypatch.setitem(intervals.RATES, "Cover: some", (lambda logs: rate, 0.93, 0.97))
    cells, misses = proofs.run_row((proofs.ORDINARY, "Cover: some", ""))
    assert cells == ["Cover: some", f"{rate:.1%}", "93%–97%"]
    assert bool(misses) == is_missed


def test_words_that_pick_no_row_fail():
    assert "No row" in proofs.main(["nonsense"])

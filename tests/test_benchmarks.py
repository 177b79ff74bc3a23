import pytest

from tests.benchmarks import __main__ as command
from tests.benchmarks import table
from tests.benchmarks.measuring import Figure


@pytest.fixture
def page(monkeypatch, tmp_path):
    parts = {
        "quick": lambda: [Figure("a read", 1234.5, "ms"), Figure("a ratio", 1.2, "×", least=1.15)],
        "slow": lambda: [Figure("a launch", 0.9, "×", most=0.85)],
    }
    monkeypatch.setattr(command, "BY_NAME", parts)
    monkeypatch.setattr(table, "PAGE", tmp_path / "table.md")
    return table.PAGE


def test_a_whole_run_writes_every_figure_and_fails_on_a_miss(page):
    assert command.main([]) == "Targets missed: 1."
    text = page.read_text("utf-8")
    assert "1 of 2 targets are met" in text
    assert text.splitlines()[-3:] == [
        "| `quick` | a read | 1,234 ms |  |",
        "| `quick` | a ratio | 1.20× | ≥ 1.15 |",
        "| `slow` | a launch | 0.900× ✗ | ≤ 0.85 |",
    ]
    assert str(table.ROOT) not in text


def test_one_part_writes_no_table(page):
    assert command.main(["quick"]) == 0
    assert not page.exists()

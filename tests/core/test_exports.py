import inspect
import io
import json
import os
import re
from html.parser import HTMLParser
from importlib import resources
from pathlib import Path

import jsonschema
import msgspec
import pandas
import pytest
from markdown_it import MarkdownIt

from drift_explorer import InputError, Result, audit, load, run, split
from drift_explorer.export import files
from drift_explorer_tui.formats import render

KEPT = Path(__file__).parents[1] / "format-1"
SAVED = sorted(KEPT.glob("*.json"))
SCHEMA = json.loads(
    resources.files("drift_explorer.export").joinpath("result.schema.json").read_text()
)
HOSTILE = [
    "<script>x</script>",
    "=SUM(A1)",
    "a|b **c** [d](e) ![f](g)",
    "\x1b[2Jx\x9b",
    "$x^$",
    "@all http://a.b",
]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.words, self.links = [], "", []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.words += data


def test_a_file_of_each_kind_is_kept():
    kinds = {
        "drift",
        "inspection",
        "controller",
        "split",
        "audit",
        "recovery",
        "versus",
        "reproduce",
        "compare",
    }
    assert {load(path).study for path in SAVED} == kinds


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_format_1_opens_whole_and_converts(path):
    result = load(path)
    assert result.to_json() == path.read_text("utf-8")
    frame = pandas.read_csv(io.StringIO(render(result, "csv")))
    assert (frame.kind == "metric").sum() == sum(len(cell.metrics) for cell in result.cells)
    assert frame.value.tolist() == pytest.approx(
        result.to_frame().value.astype(float).tolist(), nan_ok=True
    )
    page = Page(render(result, "html"))
    assert result.verdict.text in page.words
    assert result.command in page.words
    assert ("svg" in page.tags) == (result.study != "reproduce")
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert "table" in Page(MarkdownIt().enable("table").render(render(result, "markdown"))).tags
    assert result.command in render(result, "table")


def test_a_format_1_ledger_opens_whole():
    # The loss by age was not yet given then.
    cells = [
        msgspec.structs.replace(cell, series=None) for cell in split(KEPT / "ledger.jsonl").cells
    ]
    assert cells == load(KEPT / "split.json").cells


def in_one_layout(schema):
    """Versions of msgspec order a choice of types, and indent a description, in their own ways."""

    def laid_out(part):
        if "anyOf" in part:
            part["anyOf"].sort(key=json.dumps)
        if isinstance(part.get("description"), str):
            part["description"] = inspect.cleandoc(part["description"])
        return part

    return json.loads(json.dumps(schema), object_hook=laid_out)


def test_the_schema_is_current_and_holds():
    current = {"$schema": SCHEMA["$schema"], **msgspec.json.schema(Result)}
    assert in_one_layout(current) == in_one_layout(SCHEMA)
    data = json.loads(run("drift", runs=1, delta=0).to_json(), parse_constant=pytest.fail)
    jsonschema.validate(data, SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data | {"cells": 1}, SCHEMA)


def test_a_report_has_the_same_bytes_each_time_and_shows_in_a_notebook():
    result = load(KEPT / "inspection.json")
    assert render(result, "html") == render(result, "html")
    assert "svg" in Page(result._repr_html_()).tags


def test_users_text_stays_text():
    rows = [(day, unit, day % 2) for day in range(4) for unit in HOSTILE]
    result = audit(pandas.DataFrame(rows, columns=["period", "unit", "found"]))
    texts = {name: render(result, name) for name in ("json", "csv", "markdown", "html", "table")}
    assert not any(re.search("[\x1b\x9b]", text) for text in texts.values())
    assert "'=SUM(A1)" in texts["csv"]
    for html in (texts["html"], MarkdownIt().enable("table").render(texts["markdown"])):
        page = Page(html)
        assert not {"script", "a", "img"} & set(page.tags)
        assert all(unit in page.words for unit in HOSTILE[:3])
    assert {cell["key"]["unit"] for cell in json.loads(texts["json"])["cells"]} == set(HOSTILE)


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda text: text[:500], "damaged or is not JSON"),
        (lambda text: "[1]", "not a saved result"),
        (lambda text: text.replace('"format":1', '"format":2'), "Upgrade"),
        (lambda text: text.replace('"n":', '"n":"x","m":', 1), "is damaged"),
        (lambda text: text.replace('"at":[2,', '"at":[', 1), "differ in length"),
        (lambda text: text.replace('"study":"drift"', '"study":"os"'), "no study"),
        (lambda text: re.sub('"value":[0-9.]+', '"value":NaN', text, count=1), "NaN"),
    ],
)
def test_damage_gets_a_message(damage, says, write):
    with pytest.raises(InputError, match=says):
        load(write(damage((KEPT / "drift.json").read_text("utf-8"))))


def test_opening_never_runs_a_rule_that_it_names(write):
    write("open('ran', 'w').close()\ndef mine(found, *_): return found * 0 + 0.5", "r.py")
    write(run("inspection", rule="r.py:mine", runs=4, days=3).to_json(), "a.json", "utf-16")
    Path("ran").unlink()
    assert "r.py:mine" in render(load("a.json"), "html")
    assert not Path("ran").exists()


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_earlier_file(fault, write, monkeypatch):
    def fail(_):
        raise fault

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((KeyboardInterrupt, InputError)):
        files.write(Path(write("earlier", "a.json")), "later")
    assert [path.read_text() for path in Path().iterdir()] == ["earlier"]


def test_a_report_marks_the_chosen_row_and_no_other():
    result = run("drift", runs=10, workers=1)
    choice = {"direction": "adverse", "delta": 0.48}
    markdown, html = (render(result, name, choice) for name in ("markdown", "html"))
    marked = [line for line in markdown.splitlines() if line.startswith("| ›")]
    assert marked
    assert all(line.startswith("| › **adverse** | **0.48** |") for line in marked)
    rows = re.findall(r"<tr aria-current.*?>(\w+)</td>.*?>([\d.]+)</td>", html)
    assert rows == [("adverse", "0.48")] * len(marked)

"""A user's code: from a file or from Python, with its helpers and its keyword arguments."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from drift_explorer import InputError, catalog, load, run
from drift_explorer.engine.own_code import OwnCode
from drift_explorer.settings.code import Code, Keywords, keyword_arguments
from drift_explorer_tui.formats import FORMATS, render

SMALL = {"rates": (0.1, 0.2), "runs": 8, "days": 3}
FIXED = """\
import numpy as np
def rule(found, made, day, rng):
    import {helper} as helper
    return np.broadcast_to([helper.SHARE, 1 - helper.SHARE], found.shape)
"""


def fixed(found, made, day, rng, share=0.25, more=0):
    return np.broadcast_to([share + more, 1 - share - more], found.shape)


def shares(rule, **settings):
    cells = run("inspection", rule=rule, **SMALL | settings).cells
    return [round(cell.metrics["share_mean"].value, 9) for cell in cells]


def rule_in(folder, share, helper="helper"):
    path = folder / f"{helper.replace('.', '/')}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"SHARE = {share}")
    (folder / "mine.py").write_text(FIXED.format(helper=helper))
    return f"{folder}/mine.py:rule"


def test_functions_of_a_notebook_reach_the_workers(workers):
    notebook = {"__name__": "__main__", "np": np}
    exec("make = lambda a: lambda found, *_: np.broadcast_to([a, 1 - a], found.shape)", notebook)
    rules = [notebook["make"](0.1), notebook["make"](0.7), partial(fixed, share=0.4), "uniform"]
    result = run("inspection", rule=rules, workers=workers, **SMALL)
    assert result.settings["rule"] == ["<lambda>", "<lambda 2>", "<fixed share=0.4>", "uniform"]
    assert shares(rules, workers=workers) == shares(rules) == [0.1, 0.7, 0.4, 0.5]


def test_each_block_gets_a_fresh_copy():
    class Counting:
        calls = 0

        def __call__(self, *record):
            self.calls += 1
            return fixed(*record, share=self.calls / 10)

    assert shares(Counting(), runs=8_001) == [0.3]


@pytest.mark.parametrize("helper", ["helper", "tools.helper"])
def test_two_files_keep_their_helpers_apart(tmp_path, helper):
    rules = [rule_in(tmp_path / "a", 0.1, helper), rule_in(tmp_path / "b", 0.9, helper)]
    path = list(sys.path)
    with ThreadPoolExecutor(2) as threads:
        assert shares(rules) == shares(rules, workers=threads, days=300) == [0.1, 0.9]
    assert helper not in sys.modules
    assert sys.path == path


def test_a_worker_that_lives_on_keeps_no_stale_helper(tmp_path, workers):
    for share in (0.1, 0.2, 0.3):
        assert shares(rule_in(tmp_path, share), workers=workers) == [share]


def test_the_callers_module_of_that_name_is_neither_used_nor_lost(tmp_path, monkeypatch):
    callers = type(sys)("helper")
    monkeypatch.setitem(sys.modules, "helper", callers)
    assert shares(rule_in(tmp_path, 0.1)) == [0.1]
    assert sys.modules["helper"] is callers


@pytest.mark.parametrize(
    "given", [{"share": [0.1, 0.2], "more": 0.5}, ["share=0.1:0.2:0.1", "more=0.5"]]
)
def test_keyword_arguments_sweep(given):
    assert shares([fixed, "uniform"], with_=given) == [0.6, 0.5, 0.7]


def test_keyword_arguments_keep_their_types():
    (keywords,) = Keywords().split({"a": 2, "b": 2.0, "c": True, "d": None, "e": "soft"})
    assert repr(keyword_arguments(keywords)) == repr(
        {"a": 2, "b": 2.0, "c": True, "d": None, "e": "soft"}
    )


def test_a_saved_result_has_a_name_and_no_code(write):
    result = run("inspection", rule=[fixed, "uniform"], with_="share=0.1,0.2; more=0", **SMALL)
    saved = load(write(result.to_json(), "saved.json"))
    assert saved == result
    assert "--with 'share=0.1,0.2; more=0'" in saved.command
    assert catalog.subject("inspection").request(saved.settings).settings() == saved.settings
    assert all("fixed" in render(saved, name) for name in FORMATS)
    with pytest.raises(InputError, match="<fixed> was given in Python, and only its name"):
        run("inspection", **saved.settings)


@pytest.mark.parametrize(
    ("rule", "settings", "says"),
    [
        (lambda *_: 1 / 0, {}, r"<lambda> failed on day 1: ZeroDivisionError.*\(line \d\d\d?\)"),
        (fixed, {"with_": "shore=1"}, "<fixed> cannot take --with.*'shore'"),
        (fixed, {"with_": "share"}, "NAME=VALUE"),
        (fixed, {"with_": {"share": object()}}, "a number or a word"),
        ("greedy", {"with_": "share=1"}, "--with is for code of your own"),
        (partial(fixed, share=threading.Lock()), {}, "none can be made.*lock"),
        (object(), {}, "<object> is no function"),
    ],
)
def test_a_fault_names_the_code_and_the_cause(rule, settings, says):
    with pytest.raises(InputError, match=says):
        shares(rule, **settings)


def test_a_class_is_made_with_its_keywords_and_an_object_is_taken_as_it_is(write):
    write(
        "import dataclasses\n@dataclasses.dataclass\nclass A:\n    size: 'int' = 1\nb = A(5)",
        "w.py",
    )
    assert OwnCode(Code("w.py:A"), "world", "size=3").instance().size == 3
    assert OwnCode(Code("w.py:b"), "world").instance().size == 5

"""Journeys through the studies' screens."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from drift_explorer import catalog, run
from drift_explorer.display.spelling import percent
from drift_explorer.tour import SCENES
from drift_explorer_tui import config
from drift_explorer_tui.cli import commands
from drift_explorer_tui.keys import KEYS
from drift_explorer_tui.tabs import LOGS, key_of


def false_fall(**settings):
    return percent(run("drift", runs=200, **settings).cells[0].metrics["false_fall"].value)


async def test_a_setting_changes_the_answer(start):
    async with start(runs=200) as user:
        assert false_fall(direction="random", delta=0.16) in user.sentence
        await user.press("s", "right")
        assert false_fall(direction="random", delta=0.18) in user.sentence
        await user.press("up", "left", "escape")
        assert false_fall(direction="adverse", delta=0.18) in user.sentence
        await user.enter("delta", "0.3")
        assert "adverse δ 0.3" in user.text
        assert len(user.tab.view.result.cells) == 13


async def test_the_form_shows_where_the_keys_go(start):
    async with start(runs=10) as user:
        form, name = (user.screen.query_one(each) for each in ("Form", "#field-delta .name"))
        resting = form.styles.border_top
        await user.press("s")
        assert form.styles.border_top != resting
        assert name.styles.text_style.bold
        await user.press("escape")
        assert form.styles.border_top == resting
        assert not name.styles.text_style.bold


async def test_a_theme_reaches_the_screens_that_were_out_of_sight(start):
    async with start(runs=10) as user:
        tabs = user.screen.query_one("#tabs")
        assert tabs.styles.background.brightness < 0.5
        await user.press(key_of(LOGS), "d", "1")
        assert tabs.styles.background.brightness > 0.5
        await user.press("enter", "d", "escape")
        assert tabs.styles.background.brightness < 0.5


async def test_a_stale_result_never_shows(start):
    async with start(runs=10**7, wait=False) as user:
        await user.until(lambda: user.tab.view.cell().n)
        assert "of 10,000,000 runs" in user.text
        user.tab.edit({"noise": "0.05"})
        assert "Waiting" in user.sentence
        assert not user.tab.view.result.cells
        await user.until(lambda: user.tab.view.cell().n)
        assert user.tab.view.result.settings["noise"] == 0.05
        assert "in truth" in user.text


async def test_bad_input_marks_the_field_and_keeps_the_result(start):
    async with start(runs=200) as user:
        before = user.screen.board.text
        await user.enter("delta", "-1")
        assert "delta cannot be '-1'" in user.sentence
        assert user.screen.query_one("#field-delta").has_class("-wrong")
        assert user.screen.board.text == before
        await user.press("escape")
        assert not user.screen.query(".-wrong")
        assert user.screen.query_one("#field-delta Input").value == "0.16"


async def test_a_rule_that_fails_brings_back_the_last_result(start, write):
    write("def mine(*_): return 1 / 0", "r.py")
    async with start("inspection", runs=100) as user:
        before = user.screen.board.text
        await user.enter("rule", f"{Path('r.py').resolve()}:mine")
        assert "ZeroDivisionError" in user.sentence
        assert user.screen.query_one("#field-rule").has_class("-wrong")
        assert user.screen.board.text == before


async def test_a_dead_worker_is_a_message(start):
    async with start(runs=10**7, wait=False) as user:
        await user.until(lambda: user.tab.view.cell().n)
        for child in psutil.Process().children():
            if "spawn_main" in " ".join(child.cmdline()):
                child.kill()
        await user.settle()
        assert "A worker process died" in user.sentence
        await user.enter("runs", "50")
        assert user.tab.view.result.complete


async def test_the_cursor_steps_and_plays(start):
    async with start(runs=200) as user:
        await user.press("left", "left", "left")
        assert "round 4 of 6" in user.text
        assert percent(user.tab.view.cell().series.metrics["false_fall"].value[2]) in user.sentence
        await user.press("space")
        await user.until(lambda: not user.tab.cursor.playing)
        assert "all 6 rounds" in user.text
        user.app.animation_level = "full"
        await user.pilot.press("r")
        await user.until(lambda: user.tab.cursor.playing)


async def test_rows_pages_and_tabs_answer_the_mouse(start):
    async with start(runs=200) as user:
        result = user.tab.view.result
        await user.click("adverse    0.48")
        assert "adverse δ 0.48" in user.text
        assert user.tab.view.result is result
        assert user.screen.query_one("#field-delta Input").value == "0.48"
        await user.click("Totals")
        assert "frozen peak" in user.text
        await user.click("Inspection")
        assert "Under greedy" in user.sentence


@pytest.mark.parametrize(
    ("study", "says"), [("drift", "A false"), ("inspection", "a wrong district leads")]
)
async def test_one_run_and_the_next_illusion(start, study, says):
    async with start(study, runs=200) as user:
        drawn = re.search(r"of run (\d+)", user.text)  # the fan draws many, from the first
        await user.press("enter")
        assert f"run {drawn[1] if study == 'drift' else 1} of 200" in user.text
        await user.press("n")
        assert says in user.sentence
        await user.press("escape")
        assert "200 runs" in user.text


async def test_the_export_is_what_the_copied_command_gives(start):
    async with start(runs=100, delta=0.2, noise=0.01) as user:
        await user.press("c", "e", "enter")
        await user.until(lambda: not user.screen.is_modal)
        await user.press("e", "enter")
        assert "exists" in str(user.screen.query_one(".status").content)
        await user.press("down", "enter")
        await user.until(Path("drift.html").exists)
    commands.run(
        [
            *shlex.split(user.app.copied)[1:],
            "--export",
            "json",
            "--output",
            "again.json",
            "--workers",
            "1",
        ]
    )
    assert Path("drift.json").read_bytes() == Path("again.json").read_bytes()


async def test_a_map_reads_opens_and_comes_back(start):
    async with start(runs=50, delta="0.1:0.3:0.1", noise="0:0.02:0.01") as user:
        await user.press("right", "up")
        assert "δ 0.2, noise 0.01: " in user.text
        await user.pilot.hover(user.screen.board, offset=(88, 3))
        await user.settle()
        assert "δ 0.3, noise 0.02: " in user.text
        await user.press("enter")
        assert "random δ 0.3" in user.text
        assert user.tab.view.chosen.noise == 0.02
        await user.press("escape")
        assert "[Map]" in user.text


async def test_a_pin_gives_a_paired_difference(start):
    async with start(runs=200) as user:
        await user.press("p")
        await user.enter("noise", "0.05")
        assert user.sentence.startswith("Paired")
        assert "now − pinned" in user.text
        await user.press("c", "p")
        assert user.app.copied.endswith("open a.json b.json")
        assert "Compare" not in user.text


async def test_the_controller_fills_in_and_shows_a_rollout(start):
    async with start("controller", corpus=0.15, horizon=2, wait=False) as user:
        await user.until(lambda: user.sentence.startswith("Training"))
        await user.settle()
        for words in (
            "harm",
            "corrected",
            "boat",
            "✗ missed",
            "3. own errors",
            "in this order",
            "(−62%)",
        ):
            assert words in user.screen.board.text
        assert "✓" not in user.screen.board.text
        cells = user.tab.view.result.cells
        user.tab.edit({"schedule": "hazard"})
        assert "random probes" in user.sentence
        assert user.tab.view.result.cells is cells
        assert user.tab.shown()[0].command.count("--schedule hazard") == 1
        await user.press("enter", "left")
        assert "true belief" in user.text
        assert "step 1 of 2" in user.text
        assert "The controller chose" in user.sentence


async def test_the_world_dial_leads_from_the_boat_to_the_road(start):
    async with start("controller", corpus=0.15, wait=False) as user:
        assert user.tab.filling().front[0] == "world"
        dial = user.screen.query_one("#field-world Picker")
        dial.focus()
        await user.press("right")
        assert user.screen.focused is dial
        await user.press("escape")
        assert "over 20 steps online: it does harm" in user.sentence
        assert user.tab.command() == "drift-explorer controller --world road"
        assert not user.screen.query_one("#field-corpus").display
        for words in ("our own illustration", "learned driver", "3. own errors", "step by step"):
            assert words in user.screen.board.text
        await user.enter("horizon", "4")
        assert "harm" not in user.sentence
        await user.press("enter", "n")
        own, fixed, _ = map(float, re.findall(r"\d+\.\d+", user.sentence))
        assert own >= fixed


async def test_a_world_that_fails_leaves_the_app_running(start, write):
    write("class Broken:\n    def __init__(self):\n        1 / 0\n", "mine.py")
    async with start("controller", world="road") as user:
        await user.enter("world", f"{Path.cwd()}/mine.py:Broken")
        assert "mine.py:Broken could not be made: ZeroDivisionError" in user.sentence
        assert user.tab.filling().wrong == "world"
        assert "The road" in user.screen.board.text


async def test_the_tours_road_has_its_evidence_in_sight_on_a_small_screen(start):
    async with start("controller", size=(80, 24), opening={"scene": 7}) as user:
        await user.press("enter")
        online = percent(user.tab.view.result.summary["online_recovery"].value)
        assert f"and {online} online" in user.text
        for words in ("┏ The road", "3. own errors", online):
            assert words in user.screen.board.text


async def test_the_tour_asks_plays_and_tells(start):
    async with start(opening={"scene": 4}) as user:
        behind = user.app.screen_stack[0]
        await user.until(lambda: not behind.tab.busy)
        assert "%" not in behind.board.text + behind.heading.text  # nothing gives the answer away
        await user.press("up", "enter")
        assert "✓ Your guess: Over 65%. The answer: Over 65%." in user.text
        assert "In 100% of runs" in user.text
        assert "┏ Where the inspectors go" in user.text
        await user.press("t", "enter")
        wrong = run("inspection", preset="wrong-district").cells[0].metrics["mostly_worse"].value
        assert "✗ Your guess: Under 10%. The answer: 35% to 65%." in user.text
        assert f"In {percent(wrong)} of runs" in user.text
        await user.press("t", "escape")
        assert not user.app.tour.active
        await user.app.guide.play(len(SCENES) - 1)
        await user.press("enter")
        await user.until(lambda: "The winner scored" in user.text)
        assert "┏ The gain of all 20" in user.text
        await user.press("t")
        await user.until(lambda: "You predicted 1 of 3." in user.text)
        await user.pilot.press("enter")
        await user.until(lambda: f"[{key_of(LOGS)} Your logs]" in user.text)


async def test_the_tour_goes_back_and_resumes_after_a_restart(start):
    async with start(opening={"scene": 2}) as user:
        await user.press("b")
        assert user.app.tour.place == 1
        await user.press("enter", "b", "enter")
        assert "1 of 9 · A score that rises" in user.text
    async with start(runs=10) as user:
        assert "resume tour" in user.text
        await user.press("t", "enter")
        assert "2 of 9 · A score that falls" in user.text


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.preset)
def test_each_scene_tells_two_sentences_of_its_own_run(scene):
    from drift_explorer import catalog

    if scene.study == "controller":
        result = run(scene.study, preset=scene.preset)
    elif scene.study == "versus":
        result = commands._of_example(scene.study)
    else:
        result = run(scene.study, preset=scene.preset, runs=200)
    view = catalog.subject(scene.study).view(result)
    assert scene.explain(view).count(". ") == 1
    assert 0 <= scene.answer(view) < len(scene.options) == len(scene.cuts) + 1


async def test_the_palette_loads_a_preset_and_help_opens(start):
    async with start(runs=50) as user:
        await user.pilot.press("ctrl+p")
        user.screen.query_one("Input").value = "Preset: inspection per-visit"
        await user.until(lambda: user.screen.query_one("OptionList").option_count == 1)
        await user.pilot.press("enter")
        await user.until(lambda: "[2 Inspection]" in user.text)
        await user.settle()
        assert "Under per-visit" in user.sentence
        await user.press("?")
        assert "per-visit" in user.screen.query_one("Markdown").source


def test_no_key_is_bound_twice():
    keys = [name for key in KEYS for name in key.keys.split(",")]
    assert len(keys) == len(set(keys))


async def test_theme_and_settings_are_remembered_by_the_app_alone(start, capsys):
    async with start(runs=50) as user:
        await user.enter("delta", "0.3")
        await user.press("d")
    async with start() as user:
        assert (user.app.theme, user.tab.view.chosen.delta) == ("drift-light", 0.3)
    commands.run(["--runs", "2", "--workers", "1", "--export", "json"])
    assert json.loads(capsys.readouterr().out)["command"] == "drift-explorer drift --runs 2"


@pytest.mark.parametrize(
    "text", ["{", '{"theme": "gone", "settings": {"drift": {"delta": {"a": []}, "x": 1}}}']
)
async def test_a_broken_config_never_stops_the_app(start, text):
    config.folder().mkdir(parents=True)
    (config.folder() / "config.json").write_text(text)
    async with start() as user:
        assert "2,000 runs ✓" in user.text


async def test_a_launch_never_runs_code_that_was_named_before(start, tmp_path):
    (tmp_path / "mine.py").write_text("open('ran', 'w')")
    config.folder().mkdir(parents=True)
    remembered = {"drift": {"searcher": "mine.py:search"}, "inspection": {"runs": 50}}
    (config.folder() / "config.json").write_text(json.dumps({"settings": remembered}))
    assert list(config.Config.load().settings) == ["inspection"]
    async with start() as user:
        assert "2,000 runs ✓" in user.text
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("value", "is_kept"),
    [
        (["greedy", "mine.py:rule"], False),
        ("mine.py:rule ,greedy", False),
        ("a,b.py:rule", False),
        ("mine.py:rates;0.1,0.2", False),
        ("<softmax>", False),
        ("from mine.py: a note", True),
        ([0.1, 0.12], True),
    ],
)
def test_only_settings_that_name_code_are_forgotten(value, is_kept):
    assert bool(config.Config(settings={"inspection": {"rule": value}}).settings) == is_kept


async def test_without_colour_a_map_has_shades(start, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with start(runs=50, delta="0:0.3:0.1", noise="0,0.1") as user:
        assert set("·█") <= set(user.screen.board.text)
        assert "▀" not in user.screen.board.text


async def test_a_number_typed_on_the_slider_goes_into_its_field(start):
    async with start(runs=50) as user:
        await user.press("s", *"0.42", "enter")
        assert user.tab.view.chosen.delta == 0.42


async def test_the_tours_settings_are_not_remembered(start):
    async with start(opening={"scene": 2}) as user:
        await user.press("enter")
        assert user.tab.view.chosen.noise
    assert config.Config.load().settings == {"drift": {}}


async def test_a_sweeps_sentence_has_its_metric_and_its_cell(start):
    async with start("inspection", runs=50, rule="explore", rates="0.1,0.1", epsilon="0,1") as user:
        assert user.sentence.startswith("Over the sweep, locked spans 0.0% to ")
        assert "At ε 0: " in user.sentence


def frames(user):
    return [(each.name, each.x, each.y, each.height) for each in user.screen.board._frames()]


@pytest.mark.parametrize("size", [(80, 24), (120, 36), (200, 55)])
@pytest.mark.parametrize(
    ("study", "words", "changes"),
    [
        (
            "drift",
            ["A→B", "world", "learning", "total", "false fall"],
            [{"delta": "0.3"}, {"noise": "0.05"}],
        ),
        ("inspection", ["all to A", "✗", "greedy:", "locked"], [{"rates": "0.2,0.1"}]),
    ],
)
async def test_a_first_page_has_its_parts_and_nothing_jumps(start, size, study, words, changes):
    async with start(study, size=size, runs=100) as user:
        assert all(word in user.screen.board.text for word in words)
        assert not any(word in user.text for word in ("arm", "carry-over", "e-1", "published"))
        assert user.screen.heading.text.startswith(f" {user.tab.subject.title}")
        before = frames(user)
        for change in changes:
            user.tab.edit(change)
            assert frames(user) == before  # while it waits
            await user.settle()
            assert frames(user) == before


async def test_the_folded_form_opens_with_tab_and_folds_again(start):
    async with start(size=(80, 24), runs=50) as user:
        assert not user.screen.form.display
        await user.press("tab", "right")
        assert user.screen.form.display
        assert user.tab.view.chosen.delta == 0.18
        await user.press("escape")
        assert not user.screen.form.display


async def test_a_word_explains_itself_under_the_pointer(start):
    async with start(runs=10) as user:
        lines = user.screen.board.text.splitlines()
        y = next(y for y, line in enumerate(lines) if "false rise" in line)
        await user.pilot.hover(user.screen.board, offset=(lines[y].index("rise"), y))
        assert str(user.screen.board.tooltip).startswith("false rise: The score rose")
        await user.pilot.hover(user.screen.board, offset=(0, y))
        assert user.screen.board.tooltip is None


async def test_the_terrain_glides_only_while_its_tab_is_in_front(start):
    async with start(runs=50) as user:
        drift = user.screen
        assert drift._clock is None
        await user.pilot.press("space")
        pictures = set()
        await user.until(lambda: pictures.add(drift.board.text) or len(pictures) > 8)
        await user.press(key_of(LOGS))
        assert drift._clock is None
        assert drift.tab.cursor.playing
        await user.pilot.press("1")
        await user.until(lambda: drift._clock)


async def test_a_study_that_declares_nothing_more_offers_nothing_more(start, monkeypatch):
    least = replace(catalog.study("drift"), sweeps=False, single_run=None, presets={})
    monkeypatch.setattr(catalog, "study", lambda name: least)
    async with start(runs=20) as user:
        assert "one run" not in user.text
        await user.press("enter", "m")
        assert len(user.app.screen_stack) == 1
        await user.enter("seed", "1,2")
        assert "no sweeps" in user.sentence


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_a_searcher_of_ones_own_is_raced_against_ours(start, write, size):
    climb = "def climb(best, score, round, left, rng): return best + rng.normal(0, 0.1, best.shape)"
    searcher = f"{Path(write(climb, 'mine.py')).resolve()}:climb"
    async with start(size=size, searcher=searcher, direction="random", delta=0.16, runs=20) as user:
        assert "Your searcher beats ours" in user.sentence
        assert "True score of the deployed plan" in user.text
        drawn = user.tab.sheet().drawn_run + 1
        await user.press("enter", "left_square_bracket")
        assert f"run {drawn} of 20" in user.text
        assert "yours" in user.text

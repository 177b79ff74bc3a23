"""From a file's shape to its question."""

import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drift_explorer import catalog, examples, first_look, load, versus
from drift_explorer.questions.offers import Fit
from drift_explorer.sources.preview import SAMPLED_ROWS
from drift_explorer.sources.shape import Shape
from drift_explorer.sources.tables.habits import Habits
from tests.core import tool_logs
from tests.core.test_sources import put

KEPT = Path(__file__).parents[1] / "format-1"
_luck = random.Random(1)


def table(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def passes(rate):
    return int(_luck.random() < rate)


def near(mean, spread=0.01):
    return round(_luck.gauss(mean, spread), 3)


MODELS = {"gpt-4o": 0.8, "claude": 0.85, "llama-3": 0.5}
ANSWERS = [(f"q{item}", *map(passes, MODELS.values())) for item in range(80)]
WIDE = table("question,gpt-4o,claude,llama-3", ANSWERS)
LONG = table(
    "model,question,score",
    [(model, row[0], row[place]) for place, model in enumerate(MODELS, 1) for row in ANSWERS],
)
WEEKS = range(1, 25)
WEEKLY = table("week,score", [(week, near(0.8 if week < 13 else 0.74)) for week in WEEKS])
TWO_SERIES = [(week, near(0.8), near(0.78)) for week in WEEKS]
NEW_AND_OLD = table("week,new_model,old_model", TWO_SERIES)


def looked(file):
    return first_look.look(catalog.subject("split").request({"file": file}))


def offers(file):
    return looked(file).input["offers"]


def chosen(file):
    """The offer that opens unasked, and its result."""
    offer = first_look.clear_choice(offers(file))
    return offer, catalog.compute_result(offer.instrument, {"file": file, **offer.settings})


def test_a_column_or_a_row_for_each_model_is_one_paired_ranking(write):
    _, wide = chosen(write(WIDE, "wide.csv"))
    offer, long = chosen(write(LONG, "long.csv"))
    by_hand = versus("long.csv", plan="model", item="question", score="score")
    assert offer.question == "Which 'model' has the highest 'score', paired by 'question'?"
    assert wide.summary["best_gain"] == long.summary["best_gain"] == by_hand.summary["best_gain"]


def test_a_plain_series_shows_its_step(write):
    _, result = chosen(write(WEEKLY))
    assert "fell" in result.verdict.text
    assert "round 13" in result.verdict.text


def test_an_outcome_that_is_known_only_in_some_rows_is_offered_to_audit_as_a_long_shot(write):
    rows = [(at, "ab"[at % 2], ["yes", "no", ""][at % 3]) for at in range(24)]
    request = catalog.subject("split").request({"file": write(table("day,service,real", rows))})
    offers = first_look.look(request).input["offers"]
    (audit,) = (offer for offer in offers if offer.instrument == "audit")
    assert (audit.settings["found"], audit.fit) == ("real", Fit.POSSIBLE)


SHAPES = {
    "versions by date": (
        table("Date,Version,Accuracy", [(f"2024-0{at}-01", f"1.{at}", near(0.8)) for at in (1, 2)]),
        "split",
        {"round": "Date", "score": "Accuracy"},
    ),
    "versions that last": (
        table("week,model_version,auc", [(at, f"v{at // 6}", near(0.8)) for at in WEEKS]),
        "split",
        {"round": "week", "score": "auc", "plan": "model_version"},
    ),
    "a training run": (
        table("epoch,train_loss,val_acc", [(at, near(1 / at), near(0.7)) for at in WEEKS]),
        "split",
        {"round": "epoch", "score": "val_acc"},
    ),
    "a matrix": ("model,2021,2022\n2021,0.9,0.8\n2022,,0.88\n", "split", {"matrix": True}),
    "latencies": (
        table(
            "plan,case,latency_ms",
            [(plan, case, near(90, 3)) for plan in ("new", "old") for case in "abcd"],
        ),
        "versus",
        {"item": "case", "score": "latency_ms", "lower_is_better": True, "baseline": "old"},
    ),
    "rates with their sizes": (
        "model,accuracy,n\na,0.7,500\nb,0.8,500\n",
        "versus",
        {"plan": "model", "score": "accuracy", "sample_size": "n"},
    ),
    "passes in words": (
        "prompt,a,b\none,pass,fail\ntwo,fail,pass\nthree,pass,pass\n",
        "versus",
        {"item": "prompt", "score": ["a=pass", "b=pass"]},
    ),
    "a count and a mean beside the models": (
        table(
            "id,a,b,tokens,mean", [(at, near(0.5), near(0.5), 90 + at**2, at / 50) for at in WEEKS]
        ),
        "versus",
        {"item": "id", "score": ["a", "b"]},
    ),
    "a model that passes every item": (
        "question,a,b,c\none,1,0,1\ntwo,1,1,0\n",
        "versus",
        {"item": "question", "score": ["a", "b", "c"]},
    ),
    "a rate beside a count and a few notes": (
        "Run Date;Pass Rate;Tests;Notes\n13.02.2025;94,1%;1200;\n14.02.2025;89,2%;1210;slow\n",
        "split",
        {"round": "Run Date", "score": "Pass Rate"},
    ),
    "ratings under names of the user's own": (
        table(
            "ticket,helper,rating,seconds",
            [(f"T{at}", name, 1 + at % 5, near(4)) for at in WEEKS for name in "ab"],
        ),
        "versus",
        {"plan": "helper", "item": "ticket", "score": "rating"},
    ),
    "visits": (
        table(
            "Week,Shop,Result",
            [(at, shop, ("Pass", "Fail")[passes(0.3)]) for at in WEEKS for shop in "AB"],
        ),
        "audit",
        {"unit": "Shop", "period": "Week", "found": "Result=Fail"},
    ),
    "totals of visits": (
        table(
            "month,branch,audits,issues",
            [(f"2024-0{at}", branch, 9 + at, at % 3) for at in range(1, 7) for branch in "AB"],
        ),
        "audit",
        {"unit": "branch", "period": "month", "visits": "audits", "found": "issues"},
    ),
    "an oracle above the baseline": (
        table("default,ours,oracle", [(near(1), near(2), near(3)) for _ in WEEKS]),
        "recovery",
        {"baseline": "default", "policy": ["ours"], "higher_is_better": True},
    ),
    "chosen actions": (
        table("a_cost,b_cost,pick", [(near(1), near(1), f"{'ab'[at % 2]}_cost") for at in WEEKS]),
        "recovery",
        {"actions": ["a_cost", "b_cost"], "chosen": "pick"},
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_opens_on_its_question(name, write):
    text, instrument, expected = SHAPES[name]
    offer, result = chosen(write(text))
    assert (offer.instrument, offer.settings) == (instrument, expected)
    assert result.cells


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (NEW_AND_OLD, ["'old_model' is the previous plan", "'new_model' and 'old_model' scores"]),
        (table("week,precision,recall", TWO_SERIES), ["'precision' changed", "'recall' changed"]),
        # Last week's own score is no re-score, and only the user knows which this is.
        (table("week,score,previous", TWO_SERIES), ["'previous' is the", "'score' changed"]),
        ("model,mmlu,arc\na,0.7,0.5\nb,0.6,0.6\n", ["highest 'mmlu'", "highest 'arc'"]),
        ("number,value,state\n0,0.5,COMPLETE\n1,0.7,COMPLETE\n", ["highest", "lowest"]),
        ("name,age,height\nx,30,170\ny,41,180\n", ["'age'"]),
    ],
)
def test_where_questions_fit_alike_none_is_chosen_and_each_can_be_answered(text, words, write):
    found = offers(file := write(text))
    assert first_look.clear_choice(found) is None
    for phrase in words:
        assert any(phrase in offer.question for offer in found)
    for offer in found:
        assert catalog.compute_result(offer.instrument, {"file": file, **offer.settings}).cells


@pytest.mark.parametrize("instrument", catalog.INSTRUMENTS)
def test_each_example_finds_its_instrument(instrument, write):
    small = {"runs": 10, "rounds": 4} if instrument == "split" else {}
    text = "baseline,policy,oracle\n3,2,1\n4,2,2\n"  # its example trains a controller
    if instrument != "recovery":
        text = examples.log(instrument, **small)
    offer, _ = chosen(write(text))
    assert (offer.instrument, offer.settings) == (instrument, {})


def test_tools_logs_and_ledgers():
    first, second = [1, 0, 1, 1], [0, 0, 1, 0]
    put(
        "foo.json",
        tool_logs.promptfoo_json(
            tool_logs.promptfoo_results([("base", "echo", first), ("cot", "echo", second)])
        ),
    )
    put("run/trainer_state.json", tool_logs.trainer_state([0.5, 0.6, 0.7]))
    put(
        "cv.csv",
        "params,split0_test_score,split1_test_score,mean_test_score,rank_test_score\n"
        "a,0.5,0.6,0.55,2\nb,0.7,0.6,0.65,1\n",
    )
    inspect = [tool_logs.inspect_run("a", first), tool_logs.inspect_run("b", second, day=2)]
    harness = [tool_logs.harness_run("a", first), tool_logs.harness_run("b", second, day=2)]
    expected = {
        tool_logs.put_inspect(*inspect): "versus",
        tool_logs.put_harness(*harness): "versus",
        "foo.json": "versus",
        "cv.csv": "versus",
        "run": "split",
        str(KEPT / "ledger.jsonl"): "split",
    }
    assert {file: chosen(file)[1].study for file in expected} == expected


def test_a_tool_with_two_filters_asks_unless_the_user_has_picked_one():
    runs = [tool_logs.harness_run("a", [1, 0, 1]), tool_logs.harness_run("b", [0, 0, 1], day=2)]
    for run in runs:
        samples = next(iter(run.values()))
        samples += [sample | {"filter": "strict"} for sample in samples]
    folder = tool_logs.put_harness(*runs)
    parts = [offer.settings["where"] for offer in offers(folder) if offer.instrument == "versus"]
    assert sorted(parts) == [["filter=none"], ["filter=strict"]]
    request = catalog.subject("split").request({"file": folder, "where": "filter=strict"})
    assert first_look.clear_choice(first_look.look(request).input["offers"]).instrument == "versus"


def test_a_file_for_each_model(write):
    files = [
        write(table("id,correct", [(at, passes(0.6)) for at in WEEKS]), f"{n}.csv") for n in "ab"
    ]
    assert chosen(files)[0].settings == {"plan": "file", "item": "id", "score": "correct"}
    assert offers(files[0]) == []


def test_a_long_log_that_is_sorted_by_its_plan(write):
    rows = [(model, "dev", at, at % 2) for model in "ab" for at in range(SAMPLED_ROWS + 1)]
    (offer,) = offers(write(table("model,split,question,score", rows)))
    assert offer.settings == {"plan": "model", "item": "question"}


@pytest.mark.parametrize("path", sorted(KEPT.glob("*.json")), ids=lambda path: path.stem)
def test_a_saved_result_is_no_log(path):
    assert looked(path) == load(path)


NAMES = "week model question score rescore unit found visits baseline oracle chosen n 2021 2022 x"
CELLS = ["", "0", "1", "2", "0.5", "1e999", "pass", "fail", "x", "2021", "2024-01-01", "NA"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(NAMES.split()), min_size=1, max_size=6, unique=True), st.data())
def test_any_table_gives_only_offers_that_their_instrument_accepts(names, data):
    row = st.lists(st.sampled_from(CELLS), min_size=len(names), max_size=len(names))
    shape = Shape.of(names, data.draw(st.lists(row, max_size=5)), Habits(), is_whole=True)
    for offer in first_look.offers_for(shape):
        assert catalog.subject(offer.instrument).request(offer.settings).cells


def test_checks_that_pass_or_fail_are_offered_to_audit_whatever_the_unit_is_called(write):
    rows = [
        (f"2025-03-{1 + at // 2:02}", "ABCDE"[at % 5], ["RS", "AM"][at % 3 > 0], outcome)
        for at in range(60)
        for outcome in ["Fail" if at % 5 == 2 or at % 11 == 0 else "Pass"]
    ]
    found = offers(write(table("Date,Garage,Inspector,Outcome", rows)))
    (audit,) = (offer for offer in found if offer.instrument == "audit")
    assert audit.settings == {"unit": "Garage", "period": "Date", "found": "Outcome=Fail"}
    assert not any(offer.settings.get("item") == "Date" for offer in found)


def test_a_label_that_parts_the_items_offers_a_report_card(write):
    rows = [(item, "abc"[at % 3], *scores) for at, (item, *scores) in enumerate(ANSWERS)]
    file = write(table("question,topic,gpt-4o,claude,llama-3", rows))
    (card,) = (offer for offer in offers(file) if "by" in offer.settings)
    assert "by" not in chosen(file)[0].settings
    result = versus(file, **card.settings)
    assert {cell.key["slice"] for cell in result.cells if "slice" in cell.key} == set("abc")

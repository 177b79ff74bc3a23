"""Trying again is no way to pass."""

from pathlib import Path

import pytest

from drift_explorer import Ledger, split
from tests.core.test_sources import put
from tests.track.helpers import codes, gain, terms

LEDGER = "drift-ledger.jsonl"
TOLERANT = "--noise 0 --tolerance 5%"


@pytest.fixture(params=["name", "file"])
def cost(request, track):
    """Tracks a plan that costs so much."""

    def tracked(amount, code, flags="--check"):
        plan, command = amount, "echo {plan}"
        if request.param == "file":
            plan, command = put("plan", str(amount)), "cat {plan}"
        return track(f"--plan {plan} {TOLERANT} --lower-is-better {flags}", command, code)

    return tracked


def learned():
    return split(LEDGER, noise=0).summary["learning_total"].value


def test_a_failed_plan_fails_again_and_counts_once(cost):
    cost(100, 3), cost(120, 1)
    again = cost(120, 1)
    assert (terms(again)[1], codes(again), learned()) == (20, ["earlier_baseline"], 20)
    assert terms(cost(121, 1))[1] == 21
    assert terms(cost(103, 0))[1] == 3
    assert (terms(cost(104, 0))[1], learned()) == (1, 4)


def test_a_plan_that_is_put_back_passes(cost):
    cost(100, 3), cost(120, 1), cost(100, 0)
    assert learned() == 0


def test_a_call_with_no_check_neither_clears_a_failure_nor_counts_as_a_pass(cost):
    cost(100, 0, ""), cost(120, 0, ""), cost(120, 1), cost(121, 0, ""), cost(122, 1)


def test_plans_with_no_check_follow_each_other(cost):
    cost(100, 0, ""), cost(120, 0, "")
    assert terms(cost(121, 0))[1] == 1


def test_an_accepted_plan_is_the_one_to_judge_against(cost):
    cost(100, 3), cost(120, 1)
    accepted = cost(120, 0, "--check --accept")
    assert [(each["held"], each["required"]) for each in accepted["checks"]] == [(False, False)]
    assert (terms(cost(121, 0))[1], learned()) == (1, 21)
    assert "Leave out --accept" in cost(1, 2, "--accept --against 2")
    assert "Leave out --keep-if-better" in cost(1, 2, "--accept --keep-if-better")


def test_the_last_plan_that_passed_is_scored_in_todays_world(track):
    command = ["sh", "-c", "echo $(( $0 * $(cat world) ))", "{plan}"]
    for plan, world, code in ((10, "1", 3), (5, "1", 1), (5, "4", 1)):
        put("world", world)
        result = track(f"--plan {plan} {TOLERANT} --check", command, code)
    assert (terms(result)[:2], learned()) == ([30, -20], -5)


def test_a_name_against_itself_cannot_tell(track):
    flags, command = f"--plan prod {TOLERANT} --check", "cat {plan}.weights"
    put("prod.weights", "0.9"), put("other.weights", "0.1"), track(flags, command, 3)
    put("prod.weights", "0.3")
    assert "Nothing was compared" in track(flags, command, 3)["verdict"]["text"]
    track(flags.replace("prod", "other"), command, 1)
    track(flags, command, 3)


def test_an_unchanged_file_that_passed_passes_again(track):
    for weight, code in (("1", 3), ("2", 0), ("2", 0)):
        put("plan", weight)
        track(f"--plan plan {TOLERANT} --check", "cat {plan}", code)


@pytest.mark.parametrize("edited", ["score.sh", "data", None])
def test_saved_scores_go_when_what_made_them_has_changed(edited, track):
    """Whichever plan comes first is scored, and the other fails."""
    put("old", "1"), put("new", "2"), put("data", "100"), put("calls", "")
    script = "echo >> calls; test $(wc -l < calls) = 2 && exit 1; echo $(( $(cat $1) * {} ))"
    put("score.sh", script.format("$(cat data)"))
    call = "--plan new --against old --noise 0 --data data", "sh score.sh {plan} calls"
    track(*call, 2)
    if edited:
        put(edited, script.format(1) if edited == "score.sh" else "1")
    assert gain(track(*call)) == (1 if edited else 100)
    assert len(Path("calls").read_text()) == (4 if edited else 3)


@pytest.mark.parametrize(("afresh", "code", "incumbent"), [(1, 1, "old"), (7, 0, "new")])
def test_a_candidate_is_kept_only_if_it_passes_afresh(afresh, code, incumbent, track):
    put("old.scores", "5\n5\n5\n"), put("new.scores", f"9\n{afresh}\n")
    next_line = ["sh", "-c", "head -1 $0.scores; sed -i 1d $0.scores", "{plan}"]
    track("--plan old", next_line)
    result = track("--plan new --noise 0 --keep-if-better --check", next_line, code)
    assert (terms(result)[1], Ledger(LEDGER).incumbent) == (afresh - 5, incumbent)
    assert learned() == max(0, afresh - 5)


@pytest.mark.parametrize("sign", [1, -1])
def test_small_losses_pass_and_are_added_up(sign, track):
    """The world rises by more than they cost."""
    flags = f"{TOLERANT} --check" + (" --lower-is-better" if sign < 0 else "")
    command = ["sh", "-c", f"echo $(( {sign} * ($0 + $(cat world)) ))", "{plan}"]
    found = []
    for day, plan in enumerate((90, 100, 96, 92, 88, 85)):
        put("world", str(5 * day))
        result = track(f"--plan {plan} {flags}", command, 0 if day else 3)
        loss = result["summary"].get("since_best", {"value": 0})["value"]
        found.append((sign * loss, "losses_add_up" in codes(result)))
    assert found == [(0, False), (0, False), (-4, False), (-8, True), (-12, True), (-15, True)]

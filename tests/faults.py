"""Plants one fault at a time in a copy of the core, and fails if the tests miss it.

Run: make faults. Words pick faults by their file: make faults ARGS=audit
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
# The test that caught each fault last time. It is tried first, which only saves time.
CATCHERS = ROOT / "tests/catchers.json"
MOST_SECONDS = 600  # a fault may make a loop endless
# For each file: what it says, and what the fault makes it say.
FAULTS = {
    "stats/evidence.py": [
        ("estimate.low > line", "estimate.low >= line"),
        ("above(negated(estimate), -line)", "above(negated(estimate), line)"),
        ("normal(1 - POWER)", "normal(0.5)"),
    ],
    "stats/quantiles.py": [
        ("< 1 - 2 * tail", "< 1 - tail"),
        ("ratio * value / tail", "ratio * value / (tail / 2)"),
        ("value / math.sqrt(2)", "value"),
    ],
    "stats/intervals.py": [
        ("(a + b - (a - b) ** 2)", "(a + b)"),
        (", 0).clip(0)", ", 0)"),
        ("bound(seen + 1, Z)", "bound(seen + 0.5, Z)"),
    ],
    "stats/variances.py": [
        ("math.sqrt((clusters - 1) / clusters)", "(clusters - 1) / clusters"),
        ("(2 * TAIL) ** 2", "TAIL**2"),
        ("(rate * items + 1) / (items + 2)", "rate"),
        ("** 2 / part.degrees", "/ part.degrees"),
    ],
    "stats/sequence.py": [
        ("(2 * tail) ** 2", "(2 * tail)"),
        ("(1 - root) * (pairs - 1)", "(1 - root) * pairs"),
        ("student_tail(pairs - 1, reach)", "student_tail(pairs, reach)"),
    ],
    "track/settling.py": [
        ("Evidence(pairs, len(pairs))", "Evidence(pairs)"),
        ("    pairs = [*fresh, *earlier]\n    evidence", "    pairs = [*fresh]\n    evidence"),
        ("len(fresh) >= FEWEST_PAIRS and ", ""),
        ("is (not answer)", "is None"),
        (
            ' and not _is_narrowing(pairs, judge):\n        return "items"',
            ':\n        return "items"',
        ),
        ("interrupt.args or not fresh", "not fresh"),
    ],
    "track/tries.py": [
        ("earlier.question == self._question", "True"),
        ("earlier.environment == self._environment and ", ""),
        (" and set(earlier.files) <= set(stamps)", ""),
        ("> KEPT_SECONDS", "> 7 * KEPT_SECONDS"),
    ],
    "stats/selection.py": [
        ("normal_tail(score) / normal_tail(gate)", "normal_tail(score)"),
        ("2 * log_choices", "log_choices"),
        ("rounds * density +", "changes * density +"),
    ],
    "stats/summaries.py": [("degrees = self.runs - 1", "degrees = self.runs")],
    "stats/split.py": [("learning=today - rescore", "learning=rescore - today")],
    "stats/recovery.py": [
        ("student(groups - 1, tail)", "student(groups, tail)"),
        ("TAIL / among", "TAIL"),
        (" + (means[picks] - shares @ means)", ""),
        ("normal(tail) ** 2 / at_stake", "normal(tail) ** 2 / len(gains)"),
        ("is_all_or_nothing or 2 * at_stake < len(gains)", "is_all_or_nothing"),
        ("recovery.high - recovery.low < ROUNDING or ", ""),
        ("_reach(1 - recovery.value,", "_reach(0,"),
    ],
    "stats/allocation.py": [
        ("random.random() +", "0.5 +"),
        ("STARVED = 0.25", "STARVED = 0.1"),
        ("noise * (seen.sum(axis=0) - 1)", "noise * seen.sum(axis=0)"),
    ],
    "stats/adjusted.py": [
        ("rate = level * usual_season", "rate = level"),
        ("exposure * (1 - own_share)", "exposure"),
        ("weights *= weights", "pass"),
    ],
    "evidence/decision.py": [
        ('"better" if above(self.bounds) else "no_worse"', '"better"'),
        ('return "worse"', 'return "no_worse"'),
        ("above(self.bounds) is False else", "above(self.bounds) else"),
        ("None if self.doubt else self.clears", "self.clears"),
        ('warning.doubts == "answer" or', "False or"),
        ("and held is not False", ""),
        ("at_least(found, self.line) if self.may_touch else ", ""),
        ("if distance > 0 else found.high", "if distance > 0 else 2 * found.high"),
    ],
    "evidence/comparison.py": [
        ("0.0 - loss", "loss"),
        ("min(found.low, other.low)", "found.low"),
        ("if not self.is_complete:", "if False:"),
        ("found.low <= self.floor", "True"),
        ("if quantity.sampling.runs_limit:", "if False:"),
    ],
    "evidence/noise.py": [
        ("ddof=1", "ddof=0"),
        ("max(spread / 2, rounding)", "spread / 2"),
        ("mark / largest for mark", "mark for mark"),
    ],
    "evidence/sampling.py": [
        ("len(of_units) - 1)", "len(of_units))"),
        ("+= weight * influence.parts", "+= abs(weight) * influence.parts"),
        ("min(map(len, units)) - 1", "len(of_part)"),
        ("crossed_variance(items, runs, cells.value)", "items"),
        ("runs, cells.value)", "runs, 0.0)"),
    ],
    "evidence/readings.py": [
        ("1 + count / (folds - 1)", "1 + count / folds"),
        ("if copies == 1 or", "if True or"),
        ("if scored.repeats_agree:", "if False:"),
        ("squares / degrees / runs", "squares / degrees"),
    ],
    "evidence/lead.py": [
        ("_hide_faults(new, old, sign), known.max(), worst", "old.erred, worst, worst"),
        ("return 0.0 if turned.any() else -1.0", "return 1.0"),
        ("_worst(known) is None and", "False and"),
    ],
    "evidence/oddities.py": [
        (" or is_alone_across_0:", ":"),
        ("end == 0 and side == sign", "False"),
    ],
    "questions/stated.py": [
        ("if logged.direction is None and not sign:", "if False:"),
        ("names.direction_of(name) < 0", "False"),
        ("if code is not None:", "if False:"),
        ("spread >= UNLIKE_SCALES", "False"),
        ("if lead.unpaired:", "if False:"),
    ],
    "questions/gathering.py": [("if failed.any() and", "if False and")],
    "questions/names.py": [("2 * len(metrics) < len(items)", "True")],
    "questions/ladder.py": [("if warning.code in settled", "if settled or True")],
    "sources/tools/inspect_ai.py": [
        ("row[column + suffix] = number", "pass"),
        ('["cluster"] if cluster else []', "[]"),
        ("row.update(dict.fromkeys(columns))", "pass"),
    ],
    "sources/tools/lm_eval.py": [("(LOG_PERPLEXITY, -score)", "(LOG_PERPLEXITY, score)")],
    "sources/tools/promptfoo.py": [("if is_known else place", "if False else place")],
    "sources/tools/setups.py": [("len(parted) > len(groups)", "False")],
    "sources/tools/trainer.py": [("if step != last_step:", "if True:")],
    "sources/tools/hyperfine.py": [("NO_EXIT_CODE if code is None", "0 if code is None")],
    "sources/tools/pytest_benchmark.py": [("is_one_process=True", "is_one_process=False")],
    "sources/tools/quirks.py": [("if rows.table.habits.timed:", "if False:")],
    "sources/tools/timing_tables.py": [
        ("columns.RUN: file.name", "columns.RUN: place.plan"),
        ("lower_is_better=times", "lower_is_better=()"),
        ("if lacking:", "if False:"),
    ],
    "questions/of_timings.py": [
        ("/ math.sqrt(size)", "/ size"),
        ("float(size - 1)", "math.inf"),
        ("if scores != {timings.SECONDS}:", "if False:"),
        ("if len(names) > 1:", "if False:"),
    ],
    "questions/of_tools.py": [("if len(spellings) > 1:", "if False:")],
    "studies/controller/trial.py": [
        ("world.behaviour, horizon, luck)", "world.oracle, horizon, luck)"),
        ('lambda step: self._random(f"{name} step {step}")', "lambda step: self._random(name)"),
        ('self._random("correction")', 'self._random("test")'),
        ("SHARED_LUCK = 6", "SHARED_LUCK = 60"),
    ],
    "studies/controller/outcome.py": [
        ("bool(evidence.below(gain))", "evidence.below(gain) is not False"),
        (".interval().low > 0", ".interval().value > 0"),
    ],
    "studies/controller/trial_findings.py": [
        ("(False, None, True).index", "(True, None, False).index"),
    ],
    "studies/drift/own_searcher.py": [("merit > best_merit", "merit < best_merit")],
    "studies/drift/model.py": [("(yours - ours)", "(ours - yours)")],
    "stats/partition.py": [("totals[previous[end]] - price", "totals[previous[end]]")],
    "stats/steps.py": [
        ("math.sqrt(2 * math.log(count)) + 1", "math.sqrt(2 * math.log(count))"),
        ("(1 + likeness) / (1 - likeness) - at_the_ends", "(1 + likeness) / (1 - likeness)"),
        (" - abs(new - old) / 2", ""),
    ],
    "questions/split/keeping_up.py": [
        ("deepest + flattery", "deepest"),
        ("drops + quantile * np.sqrt(variances)", "drops"),
        ("self.deepest is None or self.is_dropping", "self.deepest is None"),
    ],
    "questions/split/paces.py": [("above if move > 0 else below", "below if move > 0 else above")],
    "questions/split/ages.py": [("[:, None] + 1)", "[:, None])")],
    "questions/split/measure.py": [("log.has_rescore_column or ", "")],
    "game/play.py": [
        ('"A": UNEQUAL[::-1], "B": UNEQUAL', '"A": UNEQUAL, "B": UNEQUAL[::-1]'),
        ("VisitLuck(self.settings, 0,", "VisitLuck(self.settings, 1,"),
    ],
    "game/reveal.py": [('samples["found_total"][0]', 'samples["found_total"][1]')],
    "questions/versus/baseline.py": [
        ("if first != baseline:", "if False:"),
        ("elif log.first_is_chance:", "elif False:"),
        ("names.older_than(first, others)", "None"),
        ("ours != theirs", "False"),
    ],
    "questions/versus/order.py": [
        ("is_one_call or", ""),
        (" or begun.names[0] != plans.names[0]", ""),
        ("key=places.__getitem__", "key=bool"),
    ],
    "questions/versus/moves.py": [
        ("old_scores if sign > 0", "old_scores if True"),
        ("most // 2", "most"),
    ],
    "questions/versus/card/gate.py": [
        ("self._at(self.rivals)", "self._at(1)"),
        ("self._at(self.challengers)", "self._at(1)"),
        ("self.for_pass.bounds.low,", "self.for_alarm.bounds.high,"),
        ("members or [whole]", "[whole]"),
        ("all(self._stand_ins_worse)", "any(self._stand_ins_worse)"),
        ("return any(self._stand_ins_worse)", "return False"),
        ("is_blind or self.may_hide_a_loss", "is_blind"),
        ("lead.old or lead.new for", "lead.old for"),
        ("all(own.is_too_small for own in self.rulings)", "False"),
    ],
    "questions/versus/card/sections.py": [
        ("if lost :=", "if lost := [] and"),
        ("if opposed :=", "if opposed := [] and"),
        ("yield from self._doubts_of_values()", "pass"),
    ],
    "questions/versus/card/together.py": [("BEYOND_CHANCE = 4", "BEYOND_CHANCE = 400")],
    "evidence/ratio.py": [
        ("side / reading.value / len(leads)", "side / reading.value"),
        ("if self.old_score > 0 else reversed(ends)", "if True else reversed(ends)"),
    ],
    "evidence/observations.py": [
        ("Reading(value, step, sample", "Reading(value, 1e-9, sample"),
        ("new, old, -sign)", "new, old, sign)"),
        ("or any(statistic.is_thin for statistic in statistics)", ""),
    ],
    "stats/formulas.py": [
        ("2 * hits - value * marked", "2 * hits - value"),
        ("negatives.cumsum() - negatives / 2", "negatives.cumsum()"),
        ("(shares[2] - shares[0])", "(2 * (shares[2] - shares[0]))"),
    ],
    "questions/versus/reading.py": [("len(titles) > MOST_FOLDS", "False")],
    "questions/versus/ranking.py": [("TAIL / math.comb(count, 2)", "TAIL")],
    "questions/split/selection.py": [
        ("(learned.value - line) / 2", "learned.value - line"),
        ("_lasting_gain(log) < learned.value - half", "False"),
        ("low / len(leads)", "low"),
        ("FEWEST_GATED = 3", "FEWEST_GATED = 4"),
    ],
    "questions/split/judgement.py": [
        ("self.terms.outside_change - self.comparison.quantity", "self.terms.outside_change"),
        ("all(today.same_name for", "all(False for"),
        ("-allowed, may_touch=True", "-math.inf, may_touch=True"),
        ("and newest.decision.held is False", "and False"),
    ],
    "questions/split/guards.py": [
        ("is_unscored or any", "any"),
        ("rows.failed is not None", "False"),
    ],
    "questions/split/from_ledger.py": [
        ("ends_cut or", ""),
        (" or max(by_round) > newest.round", ""),
    ],
    "questions/split/findings.py": [("below(checked.newest.plain)", "False")],
    "questions/audit/basis.py": [
        ("first += change", "return first, 0.0"),
        ("float(seasons / (seasons + error))", "1.0"),
        ("if units.is_routed:", "if False:"),
        ("units.contradicted | np.isnan(own.rate)", "np.isnan(own.rate)"),
    ],
    "questions/audit/prospects.py": [
        ("np.maximum(even, skipped * one_visit)", "even"),
        ("if self.routed:", "if False:"),
    ],
    "questions/audit/plan.py": [("if finds_more and settings.floor is None", "if False")],
    "stats/posterior.py": [(" + (means - mean) ** 2", "")],
    "rehearsal/model.py": [
        ("today.clip(one_find)", "usual"),
        ("if routed := prospects.routed:", "if routed := None:"),
    ],
    "questions/audit/windows.py": [
        ("RECENT = (4, 8, 16)", "RECENT = ()"),
        ("NEARLY_FAIR = 0.9", "NEARLY_FAIR = 1"),
        ("self.due * self._clumping()", "self.due"),
    ],
    "questions/audit/neglect.py": [
        (" & ~trickle", ""),
        (" & (window.visits >= TOKEN * window.due)", ""),
        (" & (window.visits < ENOUGH_VISITS)", ""),
        ("is_unmeasured |= _dropped", "_dropped"),
        ("is_unmeasured & windows[-1].starved", "is_unmeasured"),
        ("pairs.visits if visits_stay else np.ones(len(pairs.unit))", "pairs.visits"),
        ("alone | (missed & together)", "alone"),
    ],
    "questions/audit/turnover.py": [("newcomers & ~last.starved", "newcomers")],
    "questions/audit/lock_in.py": [
        ("below_the_visited(whole.comparable) & (ceiling <= now)", "ceiling <= now"),
        (" & (ceiling <= now)", ""),
        ("np.fmin.reduce(bounds)", "later.rate"),
        ("by_log & ~(sampled.low > ceiling)", "by_log"),
        ("~by_log & ~by_reference", "~by_log"),
        ("is_open & ~closed & last.under", "is_open & ~closed"),
        ("math.log(looks / LUCK)", "0"),
        ("short & ~behind", "short"),
        ("np.where(ahead > APART, np.fmax(ahead, always), ahead)", "np.fmax(ahead, always)"),
        ("(too_many | too_good)", "too_many"),
        ("(too_many | too_good)", "too_good"),
        ("unshared | alone", "alone"),
        ("unshared | alone", "unshared"),
    ],
    "questions/audit/record.py": [("return Rates(plain, self._weighted_rates(first))", "pass")],
    "questions/audit/dispersion.py": [("squares / degrees if clumped else 1.0", "1.0")],
    "questions/audit/strays.py": [
        ("served = ordinary & ", "served = "),
        ("names_no_unit(names[unit])", "True"),
    ],
    "questions/audit/units.py": [("log.without_idle_periods()", "log")],
    "questions/audit/visits.py": [
        ("made * ~pending", "made"),
        ("unplaced |= dated", "dated"),
        ("words.UNPLACED", "words.UNPLACED._replace(doubts='')"),
        ("words.MANY_SPANNING", "words.SPANNING"),
    ],
    "questions/audit/doubts.py": [
        ("words.DOUBTFUL_TURNOVER", "words.TURNOVER"),
        ("lock_in.rests_on_rates and not units.found.any()", "False"),
        ("if lock_in.perhaps_unlucky.any()", "if False"),
        ("clearly_better | (is_new & did_well)", "clearly_better"),
        ("clearly_better | (is_new & did_well)", "is_new & did_well"),
        ("words.DECISIVE_PENDING", "words.PENDING"),
        ("words.DECISIVE_ALL_CERTAIN", "words.ALL_CERTAIN"),
        ("words.DECISIVE_SOME_CERTAIN", "words.SOME_CERTAIN"),
        ("words.DECISIVE_WEIGHT", "words.HEAVY_WEIGHT"),
        ("yield from units.warnings", "pass"),
    ],
    "questions/audit/measure.py": [("settings.trust", "None")],
    "questions/recovery/rule.py": [
        ("own.low, joint.high)", "own.low, own.high)"),
        ("{False: 0, None: 1, True: 2}", "{False: 2, None: 1, True: 0}"),
        ("low = min(low, 0.0)", "pass"),
        ("low = max(low or 0.0, 0.0)", "pass"),
        ("low, high = None, 0.0", "pass"),
        ("Estimate(0.0) if standing.is_idle else ", ""),
    ],
    "questions/recovery/figures.py": [
        ("MANY_TIMES = 10", "MANY_TIMES = 2"),
        ("gains, oracle_gains, TAIL / among)", "gains, oracle_gains)"),
        ("sizes), len(sizes) - 1).estimate()", "sizes), len(sizes)).estimate()"),
    ],
    "questions/recovery/doubts.py": [
        ("sum(gains) < 0", "False"),
        ("FEWEST_WINS = 6", "FEWEST_WINS = 5"),
        ("not above(over_mix)", "False"),
        ("if log.oracle_derived:", "if False:"),
        ("elif blank := int(np.isnan(log.oracle).sum())", "elif blank := 0"),
        ("if unknown and line < 0", "if False"),
        ("above(given.recovery, 1) or ", ""),
        (" or (best.recovery.value or 0) <= line", ""),
        ("FEW_GROUPS and changes_answer(log, analytic)", "FEW_GROUPS and False"),
        ("if ties_some and", "if False and"),
        ("if times < 2 or", "if times or"),
    ],
    "questions/recovery/traces.py": [
        ("direction_of(name) > 0", "direction_of(name) < 0"),
        ("odd_code(values, -1)", "odd_code(values, 1)"),
        ("name == baseline and is_best", "False"),
        ("if failed.any()", "if failed.all()"),
        ("int(wanted.sum() - rows.kept.sum())", "0"),
        ('entry["reason"] in UNFINISHED', "False"),
        (" + rows.doubtful_notes", ""),
    ],
    "questions/recovery/measure.py": [
        ("[*on_gain, *on_oracle])", "on_oracle)"),
        ("promotion.decision.held and line >= 0", "False"),
    ],
    "evidence/scores.py": [(" and self.repeats_agree", "")],
    "questions/recovery/long.py": [("-self.settings.sign * scores", "scores")],
}
OF_THE_CARD = ["card", "card_laws"]
TESTS = {
    "stats": [
        "stats",
        "sequence",
        "evidence",
        "steps",
        "posterior",
        "recovery",
        "recovery_evidence",
        "audit",
        "audit_rule",
        "audit_evidence",
        "split_evidence",
    ],
    "evidence": ["doubts", "versus", "split", "split_evidence", "laws"],
    "questions/versus/card": OF_THE_CARD,
    "questions/versus/moves.py": OF_THE_CARD,
    "evidence/ratio.py": OF_THE_CARD,
    "evidence/scores.py": ["../track/card"],
    "evidence/observations.py": OF_THE_CARD,
    "stats/formulas.py": OF_THE_CARD,
    "studies/controller": ["online"],
    "studies/drift": ["own_searcher"],
    "sources/tools": ["tool_meanings", "tools", "timings"],
    "questions": ["doubts", "tool_meanings", "timings"],
    "questions/versus": ["doubts", "versus"],
    "questions/split": ["doubts", "steps", "split", "split_evidence"],
    "questions/audit": ["audit_rule", "audit_plan", "audit", "audit_evidence", "audit_laws"],
    "track": ["../track/settling", "../track/auto"],
    "game": ["game"],
    "rehearsal": ["rehearsal"],
    "questions/recovery": ["recovery_evidence", "recovery", "recovery_laws"],
}


def first_failure(tests, folder):
    """The name of the first of these tests to fail on the core in that folder, or None."""
    command = [sys.executable, "-m", "pytest", "-qx", "--tb=no", "-p", "no:cacheprovider"]
    environment = os.environ | {"PYTHONPATH": folder, "HYPOTHESIS_PROFILE": "unshrunk"}
    options = {"cwd": ROOT, "env": environment, "capture_output": True, "text": True}
    try:
        ended = subprocess.run([*command, *tests], timeout=MOST_SECONDS, **options)
    except subprocess.TimeoutExpired:
        return None
    failed = re.search(r"^(?:FAILED|ERROR) (\S+::\w+)", ended.stdout, re.MULTILINE)
    return failed[1] if failed and ended.returncode == 1 else None


def catcher_of(fault, last_catcher):
    """The test that catches a fault, or None."""
    file, right, wrong = fault
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(ROOT / "core/drift_explorer", Path(folder, "drift_explorer"))
        source = (copy / file).read_text("utf-8")
        (copy / file).write_text(source.replace(right, wrong, 1), "utf-8")
        if last_catcher and first_failure([last_catcher], folder):
            return last_catcher
        names = TESTS.get(file) or TESTS[file.rpartition("/")[0]]
        paths = [Path("tests/core", name) for name in names]
        tests = [os.path.normpath(path.with_name(f"test_{path.name}.py")) for path in paths]
        return first_failure(tests, folder)


def main(words):
    faults = {
        f"{file}: {right} → {wrong}": (file, right, wrong)
        for file, changes in FAULTS.items()
        for right, wrong in changes
    }
    known = json.loads(CATCHERS.read_text("utf-8"))
    catchers = {name: known.get(name) for name in faults}
    wanted = [name for name, (file, _, _) in faults.items() if all(word in file for word in words)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = pool.map(lambda name: catcher_of(faults[name], known.get(name)), wanted)
        for name, catcher in zip(wanted, found, strict=True):
            print(f"{'caught' if catcher else 'MISSED'}  {name}", flush=True)
            catchers[name] = catcher
    CATCHERS.write_text(json.dumps(catchers, indent=0, ensure_ascii=False) + "\n", "utf-8")
    missed = sum(catchers[name] is None for name in wanted)
    return f"{missed} of {len(wanted)} faults were missed." if missed else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

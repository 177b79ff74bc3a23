"""Plants one fault at a time in a copy of the core, and fails if the tests miss it.

Run: make faults. Words pick faults by their file: make faults ARGS=audit
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
# For each file: what it says, and what the fault makes it say.
FAULTS = {
    "stats/evidence.py": [
        ("estimate.low > line", "estimate.low >= line"),
        ("above(negated(estimate), -line)", "above(negated(estimate), line)"),
        ("normal(1 - POWER)", "normal(0.5)"),
    ],
    "stats/quantiles.py": [("< 1 - 2 * tail", "< 1 - tail"), ("value / math.sqrt(2)", "value")],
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
    ],
    "stats/allocation.py": [
        ("random.random() +", "0.5 +"),
        ("STARVED = 0.25", "STARVED = 0.1"),
        ("noise * (seen.sum() - 1)", "noise * seen.sum()"),
    ],
    "stats/adjusted.py": [
        ("rate = level * usual_season", "rate = level"),
        ("exposure * (1 - own_share)", "exposure"),
        ("squared = weights**2", "squared = weights"),
    ],
    "evidence/noise.py": [
        ("ddof=1", "ddof=0"),
        ("len(each) - 1) for each in influences", "len(each)) for each in influences"),
        ("weight * sample.influence", "abs(weight) * sample.influence"),
        ("max(spread / 2, rounding)", "spread / 2"),
        ("min(map(len, units)) - 1", "len(places)"),
    ],
    "evidence/contrast.py": [("(lowest - only_old)", "(highest - only_old)")],
    "questions/split/selection.py": [
        ("(found.value - line) / 2", "found.value - line"),
        ("_lasting(log) < found.value - half", "False"),
        ("low / len(leads)", "low"),
        ("FEWEST_GATED = 3", "FEWEST_GATED = 4"),
    ],
    "questions/split/judgement.py": [
        ("down, up = -up, -down", "pass"),
        ("self.terms.moved - self.learning.mix", "self.terms.moved"),
        ("0.0 - self.allowed_loss", "self.allowed_loss"),
    ],
    "questions/split/findings.py": [("below(turned(last))", "below(last)")],
    "questions/audit/windows.py": [
        ("RECENT = (4, 8, 16)", "RECENT = ()"),
        ("NEARLY_FAIR = 0.9", "NEARLY_FAIR = 1"),
        ("self.due * self._clumping()", "self.due"),
    ],
    "questions/audit/neglect.py": [
        (" & ~trickle", ""),
        (" & (window.visits >= TOKEN * window.due)", ""),
        (" & (window.visits < ENOUGH_VISITS)", ""),
        ("found |= _dropped", "_dropped"),
        ("found & windows[-1].starved", "found"),
        ("pairs.visits if stay else np.ones(len(pairs.unit))", "pairs.visits"),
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
    "questions/audit/record.py": [("return Rates(plain, self._weighted(first))", "pass")],
    "questions/audit/dispersion.py": [("squares / degrees if clumped else 1.0", "1.0")],
    "questions/audit/strays.py": [("served = ordinary & ", "served = ")],
    "questions/audit/units.py": [("log.without_idle_periods()", "log")],
    "questions/audit/visits.py": [
        ("made * ~pending", "made"),
        ("unplaced |= dated", "dated"),
        ("words.UNPLACED", "words.UNPLACED._replace(doubts='')"),
        ("words.MANY_SPANNING", "words.SPANNING"),
    ],
    "questions/audit/doubts.py": [
        ("words.DOUBTFUL_TURNOVER", "words.TURNOVER"),
        ("found.rests_on_rates and not units.found.any()", "False"),
        ("if found.perhaps_unlucky.any()", "if False"),
        ("clearly_better | (is_new & did_well)", "clearly_better"),
        ("clearly_better | (is_new & did_well)", "is_new & did_well"),
        ("words.DECISIVE_PENDING", "words.PENDING"),
        ("words.DECISIVE_ALL_CERTAIN", "words.ALL_CERTAIN"),
        ("words.DECISIVE_SOME_CERTAIN", "words.SOME_CERTAIN"),
        ("words.DECISIVE_WEIGHT", "words.HEAVY_WEIGHT"),
        ("yield from units.warnings", "pass"),
    ],
    "questions/audit/measure.py": [("settings.trust", "None")],
    "questions/recovery/findings.py": [
        ("above(_joint(cell), line)", 'above(cell.estimate("recovery"), line)'),
        ("student(groups - 1)", "student(groups - 1, 0.05)"),
    ],
}
TESTS = {
    "stats": ["stats", "evidence", "recovery", "audit", "audit_evidence", "split_evidence"],
    "evidence": ["split", "split_evidence"],
    "questions/split": ["split", "split_evidence"],
    "questions/audit": ["audit_rule", "audit", "audit_evidence", "audit_laws"],
    "questions/recovery": ["recovery"],
}


def caught(fault):
    file, right, wrong = fault
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(ROOT / "core/drift_explorer", Path(folder, "drift_explorer"))
        source = (copy / file).read_text("utf-8")
        (copy / file).write_text(source.replace(right, wrong, 1), "utf-8")
        tests = [f"tests/core/test_{name}.py" for name in TESTS[file.rpartition("/")[0]]]
        command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *tests]
        environment = os.environ | {"PYTHONPATH": folder}
        return (
            subprocess.run(command, cwd=ROOT, env=environment, capture_output=True).returncode == 1
        )


def main(words):
    faults = [
        (file, right, wrong)
        for file, changes in FAULTS.items()
        for right, wrong in changes
        if all(word in file for word in words)
    ]
    missed = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for (file, right, wrong), found in zip(faults, pool.map(caught, faults), strict=True):
            print(f"{'caught' if found else 'MISSED'}  {file}: {right} → {wrong}", flush=True)
            missed += not found
    return f"{missed} of {len(faults)} faults were missed." if missed else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

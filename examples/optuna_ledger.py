"""Optuna tunes two settings every round while the best ones drift away. A ledger keeps the books.

    pip install optuna
    python examples/optuna_ledger.py
    drift-explorer split rounds.jsonl

Run it again and it carries on with the next rounds.
"""

import numpy as np
import optuna

from drift_explorer import Ledger

ROUNDS, BUDGET, ITEMS = 8, 30, 40
random = np.random.default_rng(0)
day = 0


def evaluate(plan: dict[str, float]) -> np.ndarray:
    """A noisy score for each test item. The optimum moves, and the task gets harder."""
    miss = (plan["x"] - np.cos(day / 3)) ** 2 + (plan["y"] - np.sin(day / 3)) ** 2
    return 1 - 0.03 * day - miss + random.normal(0, 0.1, ITEMS)


optuna.logging.set_verbosity(optuna.logging.WARNING)
ledger = Ledger("rounds.jsonl", evaluate, evaluator="bowl-1", budget=BUDGET)
space = {name: optuna.distributions.FloatDistribution(-1.5, 1.5) for name in "xy"}

for _ in range(ROUNDS):
    day = ledger.next_round  # set before the round opens: that is when the incumbent is read again
    with ledger.round() as today:
        study = optuna.create_study(
            direction="maximize", sampler=optuna.samplers.TPESampler(seed=day)
        )
        for plan, score in today.tried:  # what a killed process had already paid for
            study.add_trial(optuna.create_trial(params=plan, distributions=space, value=score))
        if today.incumbent and not today.tried:
            study.enqueue_trial(today.incumbent)
        while today.remaining:
            trial = study.ask(space)
            study.tell(trial, today.evaluate(trial.params))
        print(f"round {today.number}: {today.deploy(study.best_params):.3f}")

"""The instruments on simulated logs, whose truth is known. Run: make proofs"""

from tests.proofs import audit, card, controller, recovery, rehearsal, split, steps, track, versus

INSTRUMENTS = {
    "split": split,
    "split, steps": steps,
    "audit": audit,
    "rehearsal": rehearsal,
    "recovery": recovery,
    "versus": versus,
    "report card": card,
    "track": track,
    "controller": controller,
}
ALL = [(name, claim) for name, module in INSTRUMENTS.items() for claim in module.claims()]

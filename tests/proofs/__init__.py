"""The instruments on simulated logs, whose truth is known. Run: make proofs"""

from tests.proofs import audit, recovery, split

ALL = [
    (name, claim)
    for name, module in (("split", split), ("audit", audit), ("recovery", recovery))
    for claim in module.claims()
]

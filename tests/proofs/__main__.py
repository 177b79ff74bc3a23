"""Prints the table of docs/proofs.md, and fails if a claim does. Words pick rows: split gate."""

import sys
from multiprocessing import Pool

from threadpoolctl import threadpool_limits

from tests.proofs import ALL, intervals
from tests.proofs.claims import failures, measured


def shown(rate):
    return "–" if rate is None else f"{rate:.1%}"


def main(words):
    wanted = [
        (name, claim)
        for name, claim in ALL
        if all(word.lower() in f"{name} {claim.log} {claim.size}".lower() for word in words)
    ]
    print("| | Log | Size | Luck passes | Cover | Twin found | Twin's target |")
    print("| --- " * 7 + "|")
    failed, before = [], ("", "")
    with Pool(initializer=threadpool_limits, initargs=(1,)) as pool:
        results = pool.imap(measured, [claim for _, claim in wanted])
        for (name, claim), figures in zip(wanted, results, strict=True):
            cells = [
                "" if name == before[0] else f"`{name}`",
                "" if claim.log == before[1] else claim.log,
                claim.size,
                *map(shown, figures[1:]),
                f"{claim.found:.0%}",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
            failed += [f"{claim.log}, {claim.size}: {each}" for each in failures(claim, figures)]
            before = name, claim.log
    if not words:
        print("\n| Ordinary logs | Rate | Target |\n| --- | --- | --- |")
        for name, (rate_in, least, most) in intervals.RATES.items():
            rate = rate_in(4_000 if name.startswith("Cover") else 2_000)
            print(f"| {name} | {rate:.1%} | {least:.0%}–{most:.0%} |", flush=True)
            if not least <= rate <= most:
                failed.append(f"{name}: {rate:.1%}")
    return "\n".join(failed) or None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

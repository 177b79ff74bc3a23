"""The instruments on a million rows, against DuckDB reading the same file."""

import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import duckdb

import drift_explorer
from tests.benchmarks.measuring import (
    Figure,
    by_the_clock,
    in_yardsticks,
    medians,
    peak_megabytes,
    seconds,
)
from tests.terminal import COMMAND

UNIFORM = "(hash(i, {}) % 1000000 / 1e6)".format
COLUMNS = {
    "split": f"""i // 10000 // 2 + i // 10000 % 2 AS period, i // 10000 // 2 AS plan,
        'item ' || i % 10000 AS item, {UNIFORM(1)} AS score""",
    "audit": f"""TIMESTAMP '2024-01-01' + INTERVAL (30 * i) SECOND AS period,
        'unit ' || hash(i) % 200 AS unit, ({UNIFORM(1)} < 0.1)::INT AS found,
        0.001 + {UNIFORM(2)} / 2 AS propensity""",
    "recovery": f"""'episode ' || i // 1000 AS "group", 2 + {UNIFORM(1)} AS baseline,
        1 + {UNIFORM(2)} AS policy, {UNIFORM(3)} AS oracle""",
}


def read(path):
    with duckdb.connect() as database:
        database.execute("CREATE TABLE log AS FROM read_csv(?)", [path])


def logs():
    with tempfile.TemporaryDirectory() as folder:
        for name, columns in COLUMNS.items():
            small, large = (str(Path(folder, f"{name}-{rows}.csv")) for rows in (10**5, 10**6))
            for path, rows in ((small, 10**5), (large, 10**6)):
                duckdb.sql(f"SELECT {columns} FROM range({rows}) AS numbers(i)").to_csv(path)
            measure = getattr(drift_explorer, name)
            calls = partial(read, large), partial(measure, large), partial(measure, small)
            reading, ours, tenth = medians(*calls, clock=time.perf_counter, repeats=15)
            yield Figure(f"{name}: a million rows", ours, "s")
            yield Figure(f"{name}: against reading them", ours / reading, "×", most=3)
            yield Figure(f"{name}: against a tenth of them", ours / tenth, "×", most=12)
            peak = peak_megabytes(f"drift_explorer.{name}({large!r})")
            yield Figure(f"{name}: memory", peak, "MB", most=400)


NUMBERS = {
    "plain": "({} * 1000)::DECIMAL(12, 2)",
    "money": "format('${{:,.2f}}', {} * 1000)",
    "percentages": "format('{{:.2f}}%', {} * 100)",
}
MOMENT = "(TIMESTAMP '2024-01-01' + INTERVAL (30 * i) SECOND)"
TIMES = {
    "plain": "i // 2880",
    "epoch seconds": f"epoch({MOMENT})::BIGINT",
    "ISO dates": MOMENT,
    "US dates": f"strftime({MOMENT}, '%-m/%-d/%Y %-I:%M %p')",
    "dates in words": f"strftime({MOMENT}, '%d %b %Y %H:%M:%S')",
}


def cells():
    costs = {
        "baseline": f"(2 + {UNIFORM(1)})",
        "policy": f"(1 + {UNIFORM(2)})",
        "oracle": UNIFORM(3),
    }
    visits = f"'unit ' || hash(i) % 200 AS unit, ({UNIFORM(1)} < 0.1)::INT AS found"
    kinds = {
        "recovery": {
            kind: ", ".join(f"{sql.format(cost)} AS {name}" for name, cost in costs.items())
            for kind, sql in NUMBERS.items()
        },
        "audit": {kind: f"{sql} AS period, {visits}" for kind, sql in TIMES.items()},
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, columns in kinds.items():
            calls = []
            for kind, sql in columns.items():
                path = str(Path(folder, f"{kind}.csv"))
                duckdb.sql(f"SELECT {sql} FROM range(1000000) AS numbers(i)").to_csv(path)
                calls.append(partial(getattr(drift_explorer, name), path))
            plain, *others = medians(*calls, clock=time.perf_counter)
            for kind, taken in zip(list(columns)[1:], others, strict=True):
                yield Figure(f"a million {kind}, against plain cells", taken / plain, "×", most=2)


def files():
    rows = [(f"unit {index}", 100 + index, index) for index in range(20)]
    for ending in ("csv", "jsonl", "parquet"):
        with tempfile.TemporaryDirectory() as folder:
            first = Path(folder, f"0.{ending}")
            table = f"FROM (VALUES {', '.join(map(str, rows))}) AS log(unit, visits, found)"
            duckdb.sql(f"COPY ({table}) TO '{first}'")
            for index in range(1, 1000):
                Path(folder, f"{index}.{ending}").write_bytes(first.read_bytes())
            reading = by_the_clock(partial(drift_explorer.audit, folder))
            yield from in_yardsticks(f"a thousand small files, {ending}", reading, most=5)


def versus():
    with tempfile.TemporaryDirectory() as folder:
        for plans in (2, 1_000):
            path, items = str(Path(folder, f"{plans}.csv")), 10**6 // plans
            columns = f"'plan ' || i // {items} AS plan, i % {items} AS item, {UNIFORM(1)} AS score"
            duckdb.sql(f"SELECT {columns} FROM range(1000000) AS numbers(i)").to_csv(path)
            calls = partial(read, path), partial(drift_explorer.versus, path)
            reading, ours = medians(*calls, clock=time.perf_counter, repeats=15)
            yield Figure(f"versus, {plans:,} plans: against reading", ours / reading, "×", most=3)


def steps():
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "nightly.csv"))
        columns = f"i AS round, i // 500 % 2 + {UNIFORM(1)} AS score"
        duckdb.sql(f"SELECT {columns} FROM range(10000) AS numbers(i)").to_csv(path)
        finding = partial(seconds, partial(drift_explorer.split, path))
        yield from in_yardsticks("split: steps in 10,000 rounds", finding, most=1, turns=9)


def track():
    with tempfile.TemporaryDirectory() as folder:
        for index in range(2_000):
            path = Path(folder, f"package{index % 40}", f"file{index}.py")
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"value = {index}\n" * 200)
        git = "git -c user.name=a -c user.email=a@example.org"
        run = partial(subprocess.run, shell=True, cwd=folder, check=True, capture_output=True)
        run("git init; echo 1 > score; git add .")
        run(f"{git} commit -m first; {COMMAND} track -- cat score")
        change = "date +%N > score"
        for name, before, flags in (
            ("a round", change, ""),
            ("a round of a commit", f"{change}; {git} commit -am next", ""),
            ("--against", change, "--against HEAD"),
        ):
            line = f"{before}; {COMMAND} track {flags} -- cat score"
            tracking = by_the_clock(partial(run, line))
            yield from in_yardsticks(f"track, {name}, in 2,000 files", tracking, most=1, turns=9)

"""Any damage to a file gives a result or a message. DAMAGED_FILES=500 tries more of each kind."""

import gzip
import io
import json
import os
import random
from contextlib import suppress
from pathlib import Path

import duckdb
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drift_explorer import InputError, audit, load, recovery, split, versus
from drift_explorer.sources.columns import conditions, numbers, order
from drift_explorer.sources.files.unpacking import zipfile
from tests.core.test_sources import put, zipped

FILES = int(os.environ.get("DAMAGED_FILES", 12))
RELEASED = Path(__file__).parents[1] / "format-1"
LOG = pandas.DataFrame(
    {
        "round": [f"2025-03-{day:02}" for day in range(10, 16) for _ in "ab"],
        "plan": ["café", "b"] * 6,
        "score": [0.5 + row / 50 for row in range(12)],
        "rescore": [0.4 + row / 50 for row in range(12)],
        "found": [0, 1, 1] * 4,
    }
)
PIECES = [
    *b'" , ; \t \n \r \0 \xff \xef\xbb\xbf % - . / : ( ] { } < \\ \\ud83d'.split(b" "),
    *b"nan inf 1e999 null true [] {} Total 99999999999999999999".split(),
]
INSTRUMENTS = [
    lambda log: versus(log, item="round"),
    lambda log: split(log, where="plan=b"),
    lambda log: audit(log, unit="plan", period="round"),
    lambda log: recovery(log, baseline="score", policy="rescore", oracle="found"),
]


def damaged(content, chance):
    for _ in range(chance.choice([1, 1, 2, 5])):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice([0, 0, 1, 1, 4, 30, len(content)])
        piece = chance.choice([b"", chance.choice(PIECES), content[start // 2 :][:20]])
        content = content[:start] + piece + content[end:]
    return content


def workbook(chance):
    """Its XML is damaged, and the archive around it is whole."""
    LOG.to_excel(saved := io.BytesIO(), index=False, engine="openpyxl")
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = chance.choice([*parts, *["xl/worksheets/sheet1.xml"] * 10])
    return zipped(parts | {name: damaged(parts[name], chance)})


def parquet(chance):
    """The note that pandas leaves is damaged, or else the file."""
    index = {"kind": "range", "name": "row", "start": 0, "stop": 12, "step": 1}
    note = json.dumps({"index_columns": [index], "columns": [{"name": "plan", "metadata": None}]})
    in_note = chance.random() < 0.5
    written = damaged(note.encode(), chance) if in_note else note.encode()
    options = f"FORMAT parquet, KV_METADATA {{pandas: unhex('{written.hex()}')}}"
    LOG.to_csv("whole.csv", index=False)
    duckdb.sql(f"COPY (FROM 'whole.csv') TO 'whole' ({options})")
    content = Path("whole").read_bytes()
    return content if in_note else damaged(content, chance)


def damaging(content):
    return lambda chance: damaged(content, chance)


TEXT = LOG.to_csv(index=False)
KINDS = {
    "commas": damaging(TEXT.encode()),
    "a title and decimal commas": damaging(f"Log\n\n{LOG.to_csv(sep=';', decimal=',')}".encode()),
    "tabs in UTF-16": damaging(LOG.to_csv(sep="\t").encode("utf-16")),
    "JSON Lines": damaging(LOG.to_json(orient="records", lines=True).encode()),
    "JSON array": damaging(LOG.to_json(orient="records").encode()),
    "JSON by column": damaging(LOG.to_json().encode()),
    "JSON split": damaging(LOG.to_json(orient="split").encode()),
    "JSON table": damaging(LOG.to_json(orient="table").encode()),
    "gzip": damaging(gzip.compress(TEXT.encode(), mtime=0)),
    "zip": damaging(zipped({zipfile.ZipInfo("a.csv"): TEXT, zipfile.ZipInfo("b.csv"): TEXT})),
    "xlsx": workbook,
    "Parquet": parquet,
}


def message_or_none(read, content):
    try:
        read(put("log", content))
    except InputError as error:
        return str(error)
    return None


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_log_gives_a_result_or_a_message(kind):
    chance = random.Random(kind)
    said = [message_or_none(INSTRUMENTS[at % 4], KINDS[kind](chance)) for at in range(FILES)]
    assert any(said)
    assert not [message for message in said if message and "Traceback" in message]


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.json*")), ids=lambda path: path.name)
def test_a_damaged_result_or_ledger_gives_a_result_or_a_message(path):
    chance = random.Random(path.name)
    read = split if path.suffix == ".jsonl" else load
    said = [message_or_none(read, damaged(path.read_bytes(), chance)) for _ in range(FILES)]
    assert any(said)


WORDS = st.lists(
    st.sampled_from(
        [*"0129.,-/:+%e =<~'T", "24", "2024", "Jan", "pm", "IST", "GMT", "v", "²", "٣"]
    ),
    max_size=12,
).map("".join)


@given(st.lists(WORDS, min_size=1, max_size=3), st.sampled_from(["auto", "year-first", "none"]))
def test_any_labels_are_put_in_order_or_refused(labels, dates):
    with suppress(order.UnorderedError):
        assert len(sorted(order.places(labels, dates))) == len(labels)


@given(WORDS, WORDS)
def test_any_cell_is_a_number_or_not_and_meets_a_condition_or_not(cell, value):
    assert all(isinstance(numbers.parse(cell, mark), float | None) for mark in ".,")
    assert conditions.equal([cell], cell, keep_case=False) == [True]
    assert all(name for name, _, _ in conditions.parses(cell + value))

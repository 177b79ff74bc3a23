"""Follows docs/extending.md in a copy of the source, as a newcomer would."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]
CATALOG = "core/drift_explorer/catalog.py"


def blocks(language):
    page = (ROOT / "docs/extending.md").read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def copy_with_examples(folder):
    """Gives the PYTHONPATH of a copy of the core that has the examples built in."""
    shutil.copytree(ROOT / "core", folder / "core")
    for block in blocks("sh"):
        for example, place in re.findall(r"^cp -r (\S+) (\S+)$", block, re.MULTILINE):
            shutil.copytree(ROOT / example, folder / place, dirs_exist_ok=True)
    for block in blocks("diff"):
        old, new = (line[1:] for line in block.splitlines(keepends=True))
        catalog = (folder / CATALOG).read_text("utf-8")
        assert old in catalog
        (folder / CATALOG).write_text(catalog.replace(old, old + new), "utf-8")
    return str(folder / "core")


def commands_and_outputs():
    """Each command of the page, with the lines that it is shown to print."""
    for block in blocks("console"):
        for exchange in block.split("$ drift-explorer ")[1:]:
            command, *shown = exchange.splitlines()
            yield command, [line for line in shown if line != "…"]

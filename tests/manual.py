"""Rewrites the outputs that the manual shows. Words pick pages: split audit.

A `text` block right after a `python` block shows what that prints, and after a `sh` block what its
last command prints. The words after the backticks, which a reader does not see, say more:

    ```csv weekly.csv        Save this block under that name, for the commands below it.
    ```sh slow               Too slow for the tests, which run it small and compare nothing.
    ```text top; Checks:3    Show the first paragraph, and 3 lines of the one that starts with
                             "Checks". With no words, show everything.

A command that ends in `# exits with 3` must do so. For the code 2, its error is the output.
Only Python blocks and commands with an output are run here, so put set-up in those.
"""

import io
import os
import re
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*) ?([^\n]*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
STUDY = re.compile(r"^drift-explorer (drift|inspection|controller|reproduce|tour)\b")
BAD_INPUT = 2
CUT = "…"


class Block(NamedTuple):
    language: str
    words: str
    body: str
    start: int  # of the body, in the page
    end: int


def blocks(text):
    """Each block of a page, with the block that shows its output, or None."""
    found = [Block(*match.groups(), *match.span(3)) for match in FENCED.finditer(text)]
    for block, following in zip(found, [*found[1:], None], strict=False):
        output = None
        if block.language in ("sh", "python") and following and following.language == "text":
            between = text[block.end : following.start]
            if re.fullmatch(r"```\s+```[^\n]*\n", between):
                output = following
        yield block, output


def prepare(block, names):
    """Saves a block that is a file, and runs one that is Python. Gives what that printed."""
    printed = io.StringIO()
    if block.language == "csv" and block.words:
        Path(block.words).write_text(block.body, "utf-8")
    if block.language == "python":
        if saved := re.match(r"# (\w+\.py)\n", block.body):
            Path(saved[1]).write_text(block.body, "utf-8")
        with redirect_stdout(printed):
            exec(block.body, names)
    return printed.getvalue()


def stated_code(line):
    stated = re.search(r"# exits with (\d+)", line)
    return int(stated[1]) if stated else 0


def on_one_worker(line):
    """Workers never change a result."""
    return STUDY.sub(r"\g<0> --workers 1", line)


def excerpt(printed, words):
    """The paragraphs that `words` name, with a mark for each cut."""
    if not words:
        return printed
    paragraphs = [each.splitlines() for each in printed.split("\n\n")]
    shown, last = [], -1
    for part in words.split("; "):
        title, _, most = part.partition(":")
        place = _place_of(title, paragraphs)
        if place > last + 1:
            _mark_cut(shown)
        elif shown and shown[-1] != CUT:
            shown.append("")
        lines = paragraphs[place]
        if most and len(lines) > int(most):
            lines = [*lines[: int(most)], CUT]
        shown += lines
        last = place
    if last < len(paragraphs) - 1:
        _mark_cut(shown)
    return "\n".join(shown) + "\n"


def _mark_cut(shown):
    if not shown or shown[-1] != CUT:
        shown.append(CUT)


def _place_of(title, paragraphs):
    if title == "top":
        return 0
    for place, lines in enumerate(paragraphs):
        if place > 0 and lines[0].startswith(title):
            return place
    raise LookupError(f"No paragraph of the output starts with {title!r}.")


def printed_by(line):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "COLUMNS": "100",
        "XDG_CACHE_HOME": str(Path.cwd() / "cache"),
    }
    done = subprocess.run(
        on_one_worker(line), shell=True, env=environment, capture_output=True, encoding="utf-8"
    )
    if done.returncode != stated_code(line):
        sys.exit(f"{line}\nexited with {done.returncode}.\n{done.stderr}")
    return done.stderr if done.returncode == BAD_INPUT else done.stdout


def refreshed(text):
    pieces, copied, names = [], 0, {}
    for block, output in blocks(text):
        printed = prepare(block, names)
        if output:
            if block.language == "sh":
                *_, printed = [printed_by(line) for line in block.body.splitlines()]
            pieces += [text[copied : output.start], excerpt(printed, output.words)]
            copied = output.end
    return "".join(pieces) + text[copied:]


def main(words):
    for page in PAGES:
        text = page.read_text("utf-8")
        is_wanted = not words or page.stem in words
        if is_wanted and any(output for _, output in blocks(text)):
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                new = refreshed(text)
            page.write_text(new, "utf-8")
            print(f"{page.name}: {'unchanged' if new == text else 'rewritten'}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import drift_explorer
from drift_explorer import catalog

HEAVY = {
    "duckdb",
    "matplotlib",
    "openpyxl",
    "pandas",
    "scipy",
    "distributed",
    "textual",
    "dateutil",
}


def loaded_by(code):
    script = f"{code}\nimport sys\nprint(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stderr.split()
    )


def test_a_headless_study_loads_no_heavy_library():
    modules = loaded_by(
        "from drift_explorer_tui.cli.commands import run; run('--runs 2 --workers 1'.split())"
    )
    assert "drift_explorer.studies.drift.model" in modules
    assert not modules & HEAVY


def test_to_read_a_file_loads_no_pandas(write):
    """DuckDB 1 would swallow a Ctrl-C during that import."""
    write("it's,found\na,1\nb,0\nit's,found\na,0\n", "log.csv")
    code = "import drift_explorer\nresult = drift_explorer.audit('log.csv', unit=\"it's\")\n"
    modules = loaded_by(code + "assert len(result.cells) == 2")
    assert "duckdb" in modules
    assert "pandas" not in modules


def test_track_loads_no_heavy_library():
    line = "track --plan {} --noise 0 -- echo {{plan}}"
    calls = "; ".join(f"run({line.format(plan)!r}.split())" for plan in (1, 2))
    assert not loaded_by(f"from drift_explorer_tui.cli.commands import run; {calls}") & HEAVY


def test_the_app_loads_no_table_library_even_for_logs():
    code = "import drift_explorer_tui.app, drift_explorer_tui.screens.logs\n"
    code += "import drift_explorer.questions.audit.instrument"
    assert loaded_by(code) & HEAVY == {"textual"}


def test_the_public_names_are_these():
    functions = {"run", "stream", "split", "audit", "recovery", "versus", "load", "go_online"}
    assert set(drift_explorer.__all__) == functions | {
        "Ledger",
        "Result",
        "InputError",
        "WorkerError",
        "__version__",
    }


def test_no_module_leads_back_to_itself():
    """The contract compares siblings. This also finds a circle through an `__init__.py`."""
    graph = grimp.build_graph("drift_explorer", "drift_explorer_tui", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 200


def test_the_front_end_names_no_subject():
    """The contracts keep it from importing one. This keeps it from asking for one by name."""
    subjects = {*catalog.COMMANDS, "compare"}
    paths = sorted((Path(__file__).parents[2] / "tui").rglob("*.py"))
    assert paths
    for path in paths:
        nodes = set(ast.walk(ast.parse(path.read_text("utf-8"))))
        for hints in [node for node in nodes if getattr(node, "name", "") == "hints"]:
            nodes -= set(ast.walk(hints))  # words for the user, such as the verb "compare"
        assert not subjects & {node.value for node in nodes if isinstance(node, ast.Constant)}, path

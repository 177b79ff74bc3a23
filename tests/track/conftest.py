import json
import shlex
import tempfile

import pytest

from drift_explorer_tui.cli import commands
from tests.core.test_sources import put
from tests.track.helpers import git


@pytest.fixture(autouse=True)
def _own_git_and_temporary_folder(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    settings = "[user]\nname=a\nemail=a@example.org\n[init]\ndefaultBranch=main\n"
    settings += '[protocol "file"]\nallow=always\n'
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(put(home / "gitconfig", settings)))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("temporary")))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture
def track(capsys):
    """Gives the result, or where there is none, the message."""

    def tracked(flags, command, code=0):
        words = shlex.split(command) if isinstance(command, str) else command
        ended = commands.run(["track", "--export", "json", *shlex.split(flags), "--", *words])
        printed = capsys.readouterr()
        assert ended == code, printed
        return json.loads(printed.out) if printed.out else printed.err

    return tracked


@pytest.fixture
def empty_repository(monkeypatch, tmp_path):
    (root := tmp_path / "my project").mkdir()
    monkeypatch.chdir(root)
    git("init")
    put(".gitignore", "ignored\n")
    return root


@pytest.fixture
def repository(empty_repository):
    """Its committed score is 1, and its working tree's is 5."""
    put("sub dir/score", "0")
    git("add", ".")
    git("commit", "-m", "first")
    put("sub dir/score", "1")
    git("commit", "-am", "second")
    put("sub dir/score", "5")
    return empty_repository

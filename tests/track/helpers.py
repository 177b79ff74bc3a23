import os
import stat
import subprocess
import time
from pathlib import Path

import psutil

from tests.core.test_sources import put

ROOT = Path(__file__).parents[2]
GATE = "--against HEAD --noise 0 --tolerance 5% --check"


def git(*words):
    return os.fsdecode(subprocess.check_output(["git", *words], stderr=subprocess.PIPE))


def commit(subject="change"):
    git("add", "-A")
    git("commit", "--allow-empty", "-m", subject)


def put_program(name, script):
    Path(put(name, f"#!/bin/sh\n{script}\n")).chmod(0o755)


def terms(result):
    names = ("environment", "learning", "ruler")
    return [result["cells"][-1]["metrics"][name]["value"] for name in names]


def gain(result):
    return result["summary"]["best_gain"]["value"]


def codes(result):
    return [each["code"] for each in result["warnings"]]


def everything(root):
    """Each path's mode and content, and a file's time, but for the ledger's own."""
    found = {}
    for parent, folders, files in os.walk(root):
        for path in (Path(parent, name) for name in (*folders, *files)):
            status = path.lstat()
            if "drift-ledger" in str(path):
                continue
            if stat.S_ISREG(status.st_mode):
                found[path] = status.st_mode, path.read_bytes(), status.st_mtime_ns
            else:
                found[path] = status.st_mode, path.is_symlink() and path.readlink()
    return found


def has_ended(pid):
    for _ in range(200):
        if not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie":
            return True
        time.sleep(0.02)
    return False

"""What the public functions do. Their signatures are in the two files beside this one."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from typing import Any

from drift_explorer import catalog
from drift_explorer.engine.loop import Work, finish, updates
from drift_explorer.engine.workers import executor_for
from drift_explorer.result import CONVERTERS, Result

STREAM_SECONDS = 0.05
# A path, or else a data frame of any library, or a list of these.
LogSource = str | os.PathLike[str] | Any


def run_study(
    study: str, preset: str | None, workers: int | Executor, settings: Mapping[str, Any]
) -> Result:
    """The Result of a study, once all its runs are in."""
    work = _work(study, preset, settings)
    with executor_for(workers) as executor:
        return finish(work, executor)


def stream_study(
    study: str, preset: str | None, workers: int | Executor, settings: Mapping[str, Any]
) -> Iterator[Result]:
    """Ever more precise Results of a study, as its runs come in."""
    work = _work(study, preset, settings)  # bad settings raise now, not at the first `next`

    def results() -> Iterator[Result]:
        with executor_for(workers) as executor:
            yield from (update.result for update in updates(work, executor, STREAM_SECONDS))

    return results()


def measure_log(instrument: str, arguments: Mapping[str, Any]) -> Result:
    """An instrument's Result. `arguments` are those of its public function, by name."""
    settings = dict(arguments)
    return catalog.compute_result(instrument, {"file": settings.pop("log"), **settings})


def load(path: str | os.PathLike[str], /) -> Result:
    """Open a Result that was saved as JSON, by this version or an earlier one.

    Args:
        path: A file that `--output FILE.json` or `Result.to_json` wrote.

    Raises:
        InputError: The file cannot be read, is damaged, or comes from a later format.
    """
    from drift_explorer.export.saved import read

    return read(path)


def _work(study: str, preset: str | None, settings: Mapping[str, Any]) -> Work:
    subject = catalog.subject(study, settings)
    return subject.work(subject.request(settings, preset), None)


def _as_frame(result: Result) -> Any:
    from drift_explorer.export.long_table import frame

    return frame(result)


def _as_html(result: Result) -> str:
    from drift_explorer.export.html import fragment

    return fragment(result)


CONVERTERS.update(frame=_as_frame, html=_as_html)

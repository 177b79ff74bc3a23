"""A function of the day is called before the runs, and a Result keeps what it gave.

So the model needs no user's code for its rates, and nor does the page of a saved result.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from drift_explorer.display.view import View
from drift_explorer.engine.loop import Work
from drift_explorer.engine.prepared import Prepared
from drift_explorer.result import Result
from drift_explorer.settings.code import Code
from drift_explorer.settings.request import Request
from drift_explorer.studies.inspection.daily import DailyRates
from drift_explorer.studies.inspection.model import times
from drift_explorer.studies.inspection.settings import InspectionSettings

InspectionRequest = Request[InspectionSettings]


def after_rates(request: InspectionRequest, work: Callable[[InspectionRequest], Work]) -> Work:
    """The work for a request, once its functions have given their rates."""
    functions = _functions(request)
    if not functions:
        return work(request)
    return Prepared(
        request,
        partial(_asked, functions, max(request.values["days"])),
        lambda known: work(_knowing(request, known)),
        partial(_keeping, sorted({day for cell in request.cells for day in times(cell)})),
        "asking for the rates",
    )


def with_rates(view: View[InspectionSettings]) -> View[InspectionSettings] | None:
    """The view, whose settings know the rates that its Result kept. None until there are any."""
    if not _functions(view.request):
        return view
    if not view.result.input:
        return None
    kept = view.result.input["rates"]
    known = [
        DailyRates.given(name, np.array(kept[name]["days"]), np.array(kept[name]["rates"], float))
        for name in _functions(view.request)
    ]
    choice = dict(view.choice)
    if choice.get("rates") in known:  # it has the same name, but not the rates
        choice["rates"] = known[known.index(choice["rates"])]
    knowing = View.of(view.result, _knowing(view.request, known), choice)
    return replace(knowing, position=view.position)


def _functions(request: InspectionRequest) -> list[Code]:
    return [rates for rates in request.values["rates"] if isinstance(rates, Code)]


def _asked(functions: list[Code], days: int) -> list[DailyRates]:
    return [DailyRates.asked_of(function, days) for function in functions]


def _knowing(request: InspectionRequest, known: list[DailyRates]) -> InspectionRequest:
    by_name = {str(rates): rates for rates in known}
    all_rates = [by_name.get(rates, rates) for rates in request.values["rates"]]
    return request.with_settings(rates=all_rates)


def _keeping(days: list[int], known: list[DailyRates], result: Result) -> Result:
    kept = {
        str(rates): {"days": days, "rates": [rates.on(day).tolist() for day in days]}
        for rates in known
    }
    return msgspec.structs.replace(result, input={"rates": kept})

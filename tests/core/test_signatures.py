"""The public functions show their arguments. After a change to a setting, run: make signatures"""

import ast
import inspect
import typing

import pytest

import drift_explorer
from drift_explorer import Ledger, Result, catalog, examples
from drift_explorer.api import instruments, studies
from drift_explorer.ledger.writer import Round
from tests import signatures

STALE = "The settings have changed. Run: make signatures"


def explains(function, spec):
    return f"{spec.name}: {signatures.in_keywords(spec.help)}" in " ".join(function.__doc__.split())


@pytest.mark.parametrize("name", catalog.INSTRUMENTS)
def test_an_instrument_names_each_setting_with_its_default(name):
    function, specs = getattr(instruments, name, None), signatures.keywords(name)
    assert function, STALE
    assert function.__kwdefaults__ == {spec.name: spec.default for spec in specs}, STALE
    assert all(explains(function, spec) for spec in specs), STALE


@pytest.mark.parametrize("function", [studies.run, studies.stream])
def test_each_study_has_an_overload_with_its_settings(function):
    typed = {}
    for overload in typing.get_overloads(function)[:-1]:
        (name,) = typing.get_args(overload.__annotations__["study"])
        (keywords,) = typing.get_args(overload.__annotations__["settings"])
        typed[name] = list(keywords.__annotations__)
    specs = {name: signatures.keywords(name) for name in catalog.STUDIES}
    assert typed == {name: [spec.name for spec in own] for name, own in specs.items()}, STALE
    assert all(explains(function, spec) for own in specs.values() for spec in own), STALE


@pytest.mark.parametrize("module", [instruments, studies])
def test_the_types_are_those_of_the_settings_too(module):
    written = getattr(signatures, module.__name__.rpartition(".")[2])()
    assert ast.dump(ast.parse(inspect.getsource(module))) == ast.dump(ast.parse(written)), STALE


def public_functions():
    named = [getattr(drift_explorer, name) for name in drift_explorer.__all__]
    for each in (Ledger, Round, Result):
        named += [member for name, member in vars(each).items() if not name.startswith("_")]
    return [Ledger, *filter(inspect.isfunction, named)]


@pytest.mark.parametrize("function", public_functions(), ids=lambda function: function.__name__)
def test_every_public_argument_is_typed_and_explained(function):
    help = function.__doc__
    if inspect.isclass(function):
        help += function.__init__.__doc__ or ""
    assert help
    for name, parameter in inspect.signature(function).parameters.items():
        if name != "self":
            assert parameter.annotation is not parameter.empty
            assert f"{name}:" in help or f"`{name}`" in help, name


def test_a_results_settings_never_lead_to_its_own_file_in_silence(write):
    result = drift_explorer.split(write(examples.log("split")), last="3")
    with pytest.raises(TypeError, match="file"):
        drift_explorer.split("elsewhere.csv", **result.settings)

"""Reading the log of a rehearsal, as `audit` does. Only the process that does so imports this."""

from drift_explorer.errors import InputError
from drift_explorer.questions.audit.basis import basis_of, prospects_of
from drift_explorer.questions.audit.doubts import cautions, label_with_kind
from drift_explorer.questions.audit.kinds import read_kinds
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.questions.audit.units import Units
from drift_explorer.rehearsal.outset import Outset
from drift_explorer.result import Caution
from drift_explorer.sources.columns.header import MissingColumnError

# These speak of the audit's own table and check.
NOT_OF_THE_WORLD = ("rankings_differ", "rates_shrunk", "not_seen_lately", "few_visits")
OF_RATES = ("no_overlap", "heavy_weight", "pending_outcomes", "not_compared")
STILL_PLAYED = "{units} had no visits lately, and is played as open. If not, say so in a --roster."


def read_outset(settings: AuditSettings) -> Outset:
    """What a rehearsal starts from. Its errors name the rehearsal's flags, and not audit's."""
    try:
        return outset_of(read_kinds(settings))
    except MissingColumnError as error:
        message = str(error)
        if error.setting == "visits" and str(settings.visits).replace(",", "").isdecimal():
            message = "With --from, --visits names a column. For a number, give --next-visits."
        raise InputError(message, error.setting) from None
    except InputError as error:
        if error.setting != "file":
            raise
        raise InputError(str(error), "from_log") from None


def outset_of(kinds: list[Units]) -> Outset:
    with_open_units, warnings = [], []
    for units in kinds:
        basis = basis_of(units)
        if prospects := prospects_of(units, basis):
            with_open_units.append(prospects)
        own = [_as_warning(units, caution) for caution in cautions(units, basis.first)]
        warnings += label_with_kind(
            units, [warning for warning in own if warning.code not in NOT_OF_THE_WORLD]
        )
    return Outset.of(with_open_units, list(dict.fromkeys(warnings)), kinds[0].log.account)


def _as_warning(units: Units, caution: Caution) -> Caution:
    """An audit's caution without its remedy. It stays a doubt only if it is about the rates."""
    if caution.code == "turnover" and units.lock_in:
        return Caution(
            "turnover", STILL_PLAYED.format(units=units.quoted_names(units.lock_in.closed))
        )
    return Caution(
        caution.code, caution.message, caution.doubts if caution.code in OF_RATES else ""
    )

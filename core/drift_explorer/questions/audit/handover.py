"""From an audit to the rehearsal of its log."""

from typing import Any

from drift_explorer.questions.audit.settings import AuditSettings, VisitSettings
from drift_explorer.result import Result
from drift_explorer.settings.declaring import settings_of


def rehearsal_settings(audit: Result) -> tuple[dict[str, Any], str]:
    """The settings that read the same log in the same way, and make the same plans."""
    specs = settings_of(AuditSettings)
    settings = {
        name: audit.settings[name]
        for name in (*settings_of(VisitSettings), "floor", "next_visits")
        if audit.settings[name] != specs[name].default
    }
    if settings.get("next_visits") == 0:  # an audit may ask for no plan
        del settings["next_visits"]
    settings["from_log"] = settings.pop("file")
    return settings, "This rehearses your log. Press r for the published study."

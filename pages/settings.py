"""Settings: what runs are graded and gated by."""

from casewise.i18n import _
from casewise.ui.settings.agents import agent_settings
from casewise.ui.settings.evaluators import evaluators
from casewise.ui.settings.policy import policy
from casewise.ui.widgets import tabs, workspace

parts = {
    "agents": (_("Agents"), agent_settings),
    "evaluators": (_("Evaluators"), evaluators),
    "policy": (_("Gate policy"), policy),
}
tab = tabs({key: title for key, (title, _draw) in parts.items()}, clears=["name"])
parts[tab][1](workspace())

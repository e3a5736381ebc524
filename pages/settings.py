"""Settings: what runs are graded and gated by, and who may do what."""

from casewise.i18n import _
from casewise.ui.settings.agents import agent_settings
from casewise.ui.settings.business import policy_versions
from casewise.ui.settings.evaluators import evaluators
from casewise.ui.settings.masking import masking_settings
from casewise.ui.settings.people import audit_log, people_settings, token_settings
from casewise.ui.settings.policy import policy
from casewise.ui.widgets import tabs, workspace

parts = {
    "agents": (_("Agents"), agent_settings),
    "evaluators": (_("Evaluators"), evaluators),
    "policy": (_("Gate policy"), policy),
    "versions": (_("Policy versions"), policy_versions),
    "masking": (_("Masking"), masking_settings),
    "tokens": (_("API tokens"), token_settings),
}
ws = workspace()
if ws.user.may("lead"):
    parts |= {"people": (_("People"), people_settings), "audit": (_("Audit log"), audit_log)}
tab = tabs({key: title for key, (title, _draw) in parts.items()}, clears=["name", "search"])
parts[tab][1](ws)

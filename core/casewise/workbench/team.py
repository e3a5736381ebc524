"""The settings that turn sign-in on. Each is the variable CASEWISE_ and its name."""

import os
from dataclasses import dataclass, fields

from casewise.errors import CasewiseError
from casewise.i18n import _

SHORTEST_SECRET = 32


@dataclass(frozen=True, repr=False)
class Team:
    oidc_issuer: str
    oidc_client_id: str
    oidc_client_secret: str
    cookie_secret: str
    public_url: str
    lead: str

    @classmethod
    def from_environment(cls) -> Team | None:
        """Half a set-up is an error, never a server without sign-in."""
        names = [f"CASEWISE_{field.name.upper()}" for field in fields(cls)]
        values = {name: os.environ.get(name, "").strip() for name in names}
        if not any(value for name, value in values.items() if "OIDC" in name):
            return None
        if missing := [name for name, value in values.items() if not value]:
            raise CasewiseError(_("Sign-in also needs: {names}.", names=", ".join(missing)))
        issuer, client, secret, cookie, url, lead = values.values()
        if len(cookie) < SHORTEST_SECRET:
            raise CasewiseError(
                _("CASEWISE_COOKIE_SECRET needs at least {count} random characters.", count=SHORTEST_SECRET)
            )
        return cls(issuer.rstrip("/"), client, secret, cookie, url.rstrip("/"), lead.lower())

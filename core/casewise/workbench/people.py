"""Sign-in, roles and tokens."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any, get_args

from casewise.errors import CasewiseError, ConflictError, NotFoundError, NotSignedInError
from casewise.i18n import _
from casewise.model.people import Role, User
from casewise.store import people as stored
from casewise.store.database import Session
from casewise.store.tables import PersonRow, TokenRow
from casewise.wording import unknown
from casewise.workbench import audit
from casewise.workbench.naming import checked_name
from casewise.workbench.team import Team
from casewise.workbench.workspace import Workspace, local_workspace

ROLES = [role for role in get_args(Role) if role != "application"]


def _user(db: Session, name: str) -> User:
    """The first lead is one whatever is stored, so that a team cannot lock itself out."""
    team, row = Team.from_environment(), db.get(PersonRow, name)
    is_lead = name == (team.lead if team else local_workspace().user.name)
    return User(name=name, roles=tuple(dict.fromkeys([*(row.roles if row else []), *["lead"] * is_lead])))


def for_claims(claims: dict[str, Any]) -> Workspace:
    """For whoever is in a browser. With no sign-in, that is this machine's user. A new person has no role."""
    ws = replace(local_workspace(), remote=True)
    if not Team.from_environment():
        return ws
    if not claims.get("is_logged_in"):
        raise NotSignedInError(_("Sign in first."))
    if not claims.get("email") or str(claims.get("email_verified")).lower() == "false":
        raise NotSignedInError(
            _("Your account has no verified e-mail address, which casewise knows people by.")
        )
    name = claims["email"].lower()
    with ws.database.reading() as db:
        user, known = _user(db, name), db.get(PersonRow, name)
    if not known:
        with ws.database.writing() as db:
            db.merge(db.get(PersonRow, name) or PersonRow(name=name))
    return replace(ws, user=user)


def for_token(token: str | None) -> Workspace:
    """A token has the rights that its owner has now, or of those only the sending of traces."""
    ws = replace(local_workspace(), remote=True)
    if not token and not Team.from_environment():
        return ws
    with ws.database.reading() as db:
        if not (row := stored.token_with(db, _hashed(token or ""))):
            raise NotSignedInError(
                _("This needs a valid token, as “Authorization: Bearer TOKEN”. Make one in Settings.")
            )
        user = _user(db, row.owner)
    limited = User(name=user.name, roles=("application",) if user.may("send_traces") else ())
    return replace(ws, user=limited if row.traces_only else user)


def everyone(ws: Workspace) -> list[User]:
    with ws.reading() as db:
        return [_user(db, name) for name in stored.names(db)]


def set_roles(ws: Workspace, name: str, roles: Sequence[str]) -> None:
    """Also of someone who has yet to sign in."""
    name, team = checked_name(name).lower(), Team.from_environment()
    for role in (role for role in roles if role not in ROLES):
        raise CasewiseError(unknown(role, ROLES))
    with ws.writing("lead") as db:
        if team and name == team.lead and "lead" not in roles:
            raise ConflictError(_("{who} is the lead named in CASEWISE_LEAD, and stays one.", who=name))
        db.merge(PersonRow(name=name, roles=list(roles)))
        audit.record(ws, db, "set roles", name, ", ".join(roles))


def _hashed(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def make_token(ws: Workspace, label: str, traces_only: bool = False, owner: str | None = None) -> str:
    """This is the only time that it can be read. Only a lead makes one for someone else."""
    token, owner = f"cw_{secrets.token_urlsafe(32)}", owner.lower() if owner else ws.user.name
    with ws.writing("lead" if owner != ws.user.name else "read") as db:
        if traces_only:
            ws.require("send_traces")
        db.add(TokenRow(hash=_hashed(token), label=checked_name(label), owner=owner, traces_only=traces_only))
        audit.record(ws, db, "made token", checked_name(label), owner)
    return token


def tokens(ws: Workspace) -> list[TokenRow]:
    """One's own; or all, for a lead."""
    with ws.reading() as db:
        return [row for row in stored.tokens(db) if row.owner == ws.user.name or ws.user.may("lead")]


def revoke_token(ws: Workspace, token_id: int) -> None:
    if not (found := [row for row in tokens(ws) if row.id == token_id]):
        raise NotFoundError(_("There is no token {number}.", number=token_id))
    with ws.writing("read") as db:
        stored.delete_token(db, token_id)
        audit.record(ws, db, "revoked token", found[0].label, found[0].owner)

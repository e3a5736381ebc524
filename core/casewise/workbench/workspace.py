"""The stored work, as one user may see and change it."""

import getpass
import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from casewise.errors import ForbiddenError
from casewise.formats.source import Source, read_file
from casewise.i18n import N_, _
from casewise.model.people import Right, User
from casewise.store.database import Database, Session, database_at

NEEDS = {
    "read": N_("You have no role here yet. Ask a lead for one."),
    "send_traces": N_("This takes the reviewer, analyst or lead role."),
    "review": N_("This takes the reviewer or lead role."),
    "analyse": N_("This takes the analyst or lead role."),
    "lead": N_("This takes the lead role."),
}


@dataclass(frozen=True)
class Workspace:
    database: Database
    user: User
    remote: bool = False  # acting from a browser or by API, and so never naming the server's files or code

    def require(self, right: Right) -> None:
        if not self.user.may(right):
            raise ForbiddenError(_(NEEDS[right]))

    def own_file(self, path: Path) -> Source | None:
        """The file, if there is one and this is the machine's own command line."""
        return read_file(path) if not self.remote and path.is_file() else None

    def reading(self, right: Right = "read") -> AbstractContextManager[Session]:
        self.require(right)
        return self.database.reading()

    def writing(self, right: Right) -> AbstractContextManager[Session]:
        self.require(right)
        return self.database.writing()


def local_workspace(url: str | None = None) -> Workspace:
    """Whoever can open the database itself is its lead."""
    try:
        name = os.environ.get("CASEWISE_USER") or getpass.getuser()
    except KeyError, OSError:  # a container's user may have no name
        name = "local"
    url = url or os.environ.get("CASEWISE_DB") or f"sqlite:///{user_data_path('casewise') / 'casewise.db'}"
    return Workspace(database_at(url), User(name=name, roles=("lead",)))

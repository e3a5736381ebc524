"""Finding stored things by name, with a helpful refusal."""

from casewise.errors import NotFoundError
from casewise.i18n import _
from casewise.model.base import plain
from casewise.store import runs as stored
from casewise.store.database import Session
from casewise.store.tables import RunRow
from casewise.wording import suggestion


def find_run(db: Session, name: str) -> RunRow:
    if row := stored.run_named(db, plain(name)):
        return row
    hint = suggestion(name, stored.run_names(db))
    raise NotFoundError(_("There is no run or file named “{name}”. {hint}", name=name, hint=hint).strip())

"""Names: which are allowed, and choosing one that is free."""

from itertools import count

from casewise.errors import CasewiseError, ConflictError
from casewise.i18n import _
from casewise.model.base import plain
from casewise.store import runs as stored
from casewise.store.database import Session

NAME_LENGTH = 200


def checked_name(name: str) -> str:
    if not 0 < len(plain(name)) <= NAME_LENGTH or not plain(name).isprintable():
        raise CasewiseError(_("A name takes 1 to {most} printable characters.", most=NAME_LENGTH))
    return plain(name)


def free_name(db: Session, wanted: str, insist: bool) -> str:
    if not stored.run_named(db, wanted):
        return wanted
    if insist:
        raise ConflictError(
            _("Another run is named “{name}”. Choose another name, or delete that run.", name=wanted)
        )
    taken = set(stored.run_names(db))
    return next(name for n in count(2) if (name := f"{wanted}-{n}") not in taken)

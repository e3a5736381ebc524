"""What can go wrong in a way that the user can mend. Each message says where, what, and what to try."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from casewise.i18n import _, n_

FAULTS_SHOWN = 20
EXIT_CODES = {"pass": 0, "block": 1, "hold": 3}  # by verdict; any error ends in 2


class CasewiseError(Exception):
    """Bad input or usage."""


class NotFoundError(CasewiseError):
    """Nothing that this user may see has that name."""


class ConflictError(CasewiseError):
    """The request is sound, but the state of things does not allow it."""


class ForbiddenError(CasewiseError):
    """The user lacks the right."""


class LimitError(CasewiseError):
    """The user has as much under way as they may."""


class FileError(CasewiseError):
    """A file was refused whole, for the faults listed."""

    def __init__(self, file: str, faults: Sequence[str]) -> None:
        lines = [f"{file}: {fault}" for fault in faults[:FAULTS_SHOWN]]
        if len(faults) > FAULTS_SHOWN:
            lines.append(n_("… and {n} more fault.", "… and {n} more faults.", len(faults) - FAULTS_SHOWN))
        super().__init__("\n".join(lines))


@contextmanager
def writing_to(file: Path) -> Iterator[None]:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise FileError(str(file), [_("This cannot be written: {cause}.", cause=error.strerror)]) from error


class CallError(CasewiseError):
    """One call of an agent or a grader went wrong. Its result is unusable, and the run goes on."""


class NotSignedInError(ForbiddenError):
    """It is not known who is asking."""


class TooLargeError(CasewiseError):
    """A request is past its size limit."""

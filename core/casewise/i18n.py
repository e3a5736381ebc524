"""Every sentence that a person reads goes through here."""

import gettext
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LOCALES = Path(__file__).parent / "locales"
language: ContextVar[str] = ContextVar("language", default="en")


@cache
def _catalog(code: str) -> gettext.NullTranslations:
    return gettext.translation("casewise", LOCALES, [code], fallback=True)


def _(message: str, /, **values: object) -> str:
    """The message in the current language, with its `{placeholders}` filled."""
    return _catalog(language.get()).gettext(message).format(**values)


def n_(one: str, many: str, count: int, /, **values: object) -> str:
    """As `_`, in the form that fits `count`, which fills `{n}`."""
    return _catalog(language.get()).ngettext(one, many, count).format(n=f"{count:,}", **values)


def N_(message: str) -> str:
    """Mark a message in a table, to be translated by `_` where it is shown."""
    return message

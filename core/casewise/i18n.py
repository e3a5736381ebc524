"""The reader's language and time zone. Every sentence that a person reads goes through here."""

import gettext
import locale
import os
import re
from contextvars import ContextVar
from datetime import UTC, tzinfo
from functools import cache
from pathlib import Path

LOCALES = Path(__file__).parent / "locales"
language: ContextVar[str] = ContextVar("language", default="en")
zone: ContextVar[tzinfo | None] = ContextVar("zone", default=UTC)  # None is this machine's


def known_language(tag: str | None) -> str:
    """From `ko-KR`, `ko_KR.UTF-8`, `ko:en` or Windows' `Korean_Korea`."""
    return "ko" if re.match(r"ko(rean)?(?![a-z])", (tag or "").lower()) else "en"


def process_language() -> str:
    variables = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return known_language(next(filter(None, variables), None) or locale.setlocale(locale.LC_CTYPE))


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

"""Telling people of a verdict or a conflict. A message holds names, statuses and a link, never a case's text."""

import os
import re
from collections.abc import Sequence
from urllib.parse import urlencode

from casewise.i18n import _
from casewise.wording import clip

PREFIX = "CASEWISE_NOTIFY_"


def variable_of(name: str) -> str:
    """`on-call` is CASEWISE_NOTIFY_ON_CALL."""
    return PREFIX + re.sub(r"\W", "_", name).upper()


def link_to(screen: str = "", **parameters: str | None) -> str:
    base = (os.environ.get("CASEWISE_PUBLIC_URL") or "http://localhost:8501").rstrip("/")
    return f"{base}/{screen}?{urlencode({name: value for name, value in parameters.items() if value})}"


def inert(name: str) -> str:
    """A name that mentions nobody and links nowhere, in any chat."""
    return re.sub(r"([@<\[]|:(?=//))", "\\1\u200b", clip(name, 200))


def notify(names: Sequence[str], title: str, body: str) -> list[str]:
    """Returns what went wrong, which must never stop the work that it tells of. A URL holds secrets, and is not shown."""
    faults = []
    for name in dict.fromkeys(names):
        if cause := _deliver(variable_of(name), title, body):
            faults.append(_("{who} was not notified: {cause}", who=name, cause=cause))
    return faults


def _deliver(variable: str, title: str, body: str) -> str | None:
    if not (urls := os.environ.get(variable)):
        return _("{name} is not set.", name=variable)
    try:
        from apprise import Apprise, AppriseAsset, NotifyFormat
    except ImportError:
        return _("Install casewise with its “notify” extra.")
    sender = Apprise(
        asset=AppriseAsset(app_id="casewise", app_desc="casewise", image_url_mask="", image_url_logo="")
    )
    if not sender.add(urls):
        return _("{name} does not hold an Apprise URL.", name=variable)
    return None if sender.notify(body, title, body_format=NotifyFormat.TEXT) else _("The delivery failed.")

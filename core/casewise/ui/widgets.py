"""What the screens share. Users' text reaches the page through `view`, which escapes it, never as Markdown."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Any, NoReturn
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import streamlit as st
from pydantic_core import to_json
from streamlit.components.v2 import component

from casewise.analysis.words import has_masked_amounts
from casewise.errors import CasewiseError
from casewise.i18n import _, known_language, language, zone
from casewise.model.case import Dataset
from casewise.reports.html import environment
from casewise.reports.html import link as link_attribute
from casewise.ui import link
from casewise.workbench import people
from casewise.workbench.runs import started_at
from casewise.workbench.workspace import Workspace

PAGE_SIZE = 50
_SCRIPT = (Path(__file__).parent / "static" / "view.js").read_text("utf-8")
_FLASH, _FORMS, _FORMS_BEFORE = "flash", "forms", "forms before"


def workspace() -> Workspace:
    return people.for_claims(st.user.to_dict())


def speak() -> None:
    """Use the language that was chosen with the switch, or else the browser's; and the browser's time zone."""
    language.set(known_language(st.context.cookies.get("casewise_language") or st.context.locale))
    with suppress(ZoneInfoNotFoundError, ValueError):
        zone.set(ZoneInfo(st.context.timezone or "UTC"))


TEMPLATES = environment("casewise.ui")
TEMPLATES.globals |= {
    "assertions_of": Dataset().assertions_for,
    "as_typed": lambda value: to_json(value).decode(),
    "has_masked_amounts": has_masked_amounts,
    "started_at": started_at,
    "act": partial(link_attribute, act=True),
}


def view(
    template: str, key: str | None = None, act: Callable[[dict[str, Any]], None] | None = None, **values: Any
) -> None:
    """Draw a template. A click on an element with `data-link` changes the address, and so the view.

    One made with `act(…)` calls `act` instead, with those values and what was typed into the template's inputs.
    A click names ids, never row numbers, so it means the same whatever was sorted, filtered or added meanwhile.
    """
    key, drawn_for = key or template.removesuffix(".html"), act and workspace().user
    turn = f"{key} turn"  # tells the browser that its last action has been dealt with

    def follow() -> None:
        speak()
        st.session_state.pop(_FORMS, None)
        changes = dict(st.session_state[key]["link"] or {})
        st.session_state[turn] = st.session_state.get(turn, 0) + 1
        if act and changes.pop("act", None):
            try:
                if workspace().user == drawn_for:  # `act` has the rights of when the page was drawn
                    act(changes)
            except CasewiseError as error:
                flash(str(error), "block")
        elif screen := changes.pop("screen", None):
            link.go(screen, changes)
        else:
            link.update(changes)

    mount = component("casewise_view", js=_SCRIPT, isolate_styles=False)
    mount(
        key=key,
        data={
            "html": TEMPLATES.get_template(template).render(**values),
            "turn": st.session_state.get(turn, 0),
        },
        on_link_change=follow,
    )


def tabs(titles: dict[str, str], clears: Sequence[str] = ()) -> str:
    """Draw the tabs, and return the open one. Only that one's content is then drawn."""
    chosen = link.get("tab") if link.get("tab") in titles else next(iter(titles))
    view("tabs.html", titles=titles, chosen=chosen, clears=clears)
    return chosen


def empty(title: str, advice: str, action: str = "", screen: str = "") -> None:
    """What a screen with nothing to show says to do next."""
    view("empty.html", title=title, advice=advice, action=action, screen=screen)


def pick(label: str, titles: Mapping[Any, str], where: Any = st, **options: Any) -> Any:
    """One of these keys, chosen by its title."""
    return where.selectbox(label, list(titles), format_func=titles.__getitem__, **options)


def kept(key: str) -> dict[str, Any]:
    """The arguments that make what is entered in a widget outlast a look at another tab or screen."""
    return {"key": key, "persist_state": "session"}


def download(label: str, file_name: str, make: Callable[[], str | bytes], **options: Any) -> None:
    """A button whose file is made only when it is asked for, in this viewer's language."""
    context = copy_context()
    st.download_button(label, lambda: context.copy().run(make), file_name, on_click="ignore", **options)


def downloads(name: str, kinds: Sequence[str], make: Callable[[str], bytes]) -> None:
    """A button for each kind of file. `make` gets the file's name."""
    with st.container(horizontal=True):
        for kind in kinds:
            download(kind.upper(), f"{name}.{kind}", partial(make, f"{name}.{kind}"))


def progress(label: str) -> Callable[[int, int], None]:
    bar, drawn = st.progress(0.0, label), 0.0

    def advance(count: int, total: int) -> None:
        nonlocal drawn
        if time.monotonic() > drawn + 0.2:
            bar.progress(count / total, f"{label} {count:,} / {total:,}")
            drawn = time.monotonic()

    return advance


def show(template: str, **values: Any) -> None:
    """Draw a template in which there is nothing to click."""
    st.html(TEMPLATES.get_template(template).render(**values))


def note(message: str | Sequence[str], tone: str = "info") -> None:
    """A message in a box. The tone is `info`, `ok`, `hold` or `block`."""
    if lines := message.splitlines() if isinstance(message, str) else message:
        show("note.html", lines=lines, tone=tone)


def text(words: str, style: str = "muted") -> None:
    show("text.html", words=words, style=style)


@contextmanager
def attempt() -> Iterator[None]:
    """Show a refusal where it happened, and go on drawing."""
    try:
        yield
    except CasewiseError as error:
        note(str(error), "block")


@contextmanager
def card(name: str) -> Iterator[None]:
    """A box, in which a refusal is shown."""
    with st.container(border=True, key=f"card {name}"), attempt():
        yield


def live[**P](draw: Callable[P, None]) -> Callable[P, None]:
    """Draw this part again every second, and the rest of the screen not at all."""

    @wraps(draw)
    def drawn(*args: P.args, **kwargs: P.kwargs) -> None:
        speak()
        with attempt():
            draw(*args, **kwargs)

    return st.fragment(drawn, run_every=1)


def flash(message: str, tone: str = "ok") -> None:
    st.session_state[_FLASH] = (message, tone)


def done(*lines: str) -> NoReturn:
    """Draw the screen again after a write, and say what happened."""
    flash("\n".join(lines))
    st.session_state.pop(_FORMS, None)
    st.rerun()


def form_key(name: str, seen: object) -> str:
    """For a form about what others can change, so that a click lands only on what was seen. A lost one is told of."""
    if st.session_state.get(_FORMS_BEFORE, {}).get(name, seen) != seen:
        note(_("This changed while it was open, so nothing was saved. Look at it, and try again."), "hold")
    st.session_state.setdefault(_FORMS, {})[name] = seen
    return f"{name} {seen}"


def begin_drawing() -> None:
    """With what the last action had to say."""
    st.session_state[_FORMS_BEFORE] = st.session_state.pop(_FORMS, {})
    fresh = time.monotonic() if _FLASH in st.session_state else 0  # so that a repeated message shows again
    with st.container(key="flash"), st.container(key=f"told {fresh}"):
        note(*st.session_state.pop(_FLASH, ("", "ok")))


@dataclass(frozen=True)
class Page:
    """The part of a list that is on screen."""

    total: int

    @classmethod
    def read[T](cls, fetch: Callable[[slice], tuple[Sequence[T], int]]) -> tuple[Sequence[T], Page]:
        """For a list whose length is known only once a page of it has been read."""
        rows, total = fetch(cls(sys.maxsize).rows)
        return rows or fetch(cls(total).rows)[0], cls(total)

    @property
    def number(self) -> int:
        return min(link.number("page"), max(0, self.total - 1) // PAGE_SIZE)

    @property
    def rows(self) -> slice:
        return slice(self.number * PAGE_SIZE, min(self.total, (self.number + 1) * PAGE_SIZE))

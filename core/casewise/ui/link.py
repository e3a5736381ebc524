"""The address bar holds the view: every choice on a screen is a parameter there, so a link reopens it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import streamlit as st

Changes = Mapping[str, Any]
_PENDING = "link.pending"


def get(name: str, default: str = "") -> str:
    return st.query_params.get(name, default)


def number(name: str) -> int:
    return int(value) if (value := get(name)).isdecimal() and len(value) < 10 else 0


def update(changes: Changes) -> None:
    """Set these parameters. An empty value removes one."""
    merged = {name: str(value) for name, value in {**st.query_params, **changes}.items() if value}
    if merged != st.query_params.to_dict():
        st.query_params.from_dict(merged)


def go(screen: str, parameters: Changes) -> None:
    """Open another screen on the next rerun."""
    st.session_state[_PENDING] = (screen, {name: str(value) for name, value in parameters.items() if value})


def pending() -> tuple[str, dict[str, str]] | None:
    return st.session_state.pop(_PENDING, None)


def bound(name: str, value: Any, clears: Sequence[str] = ()) -> dict[str, Any]:
    """The arguments that tie a widget to a parameter. Changing it removes the parameters in `clears`."""
    key = f"link.{name}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: update(dict.fromkeys(clears) | {name: st.session_state[key]})}


def choice(
    label: str,
    name: str,
    options: Collection[str],
    show: Callable[[str], str] = str,
    clears: Sequence[str] = (),
    width: int = 150,
) -> str | None:
    """A filter that is off until something is chosen."""
    chosen = get(name) if get(name) in options else None
    tied = bound(name, chosen, clears)
    st.selectbox(
        label, list(options), None, show, placeholder=label, label_visibility="collapsed", width=width, **tied
    )
    return chosen


def search(label: str, clears: Sequence[str] = ()) -> str:
    arguments = bound("search", get("search"), clears)
    st.text_input(label, type="search", placeholder=label, label_visibility="collapsed", **arguments)
    return get("search").strip()

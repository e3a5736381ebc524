"""What the settings of agents, evaluators and policies share."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from casewise.i18n import _
from casewise.model.base import Runnable
from casewise.ui import link
from casewise.ui.forms import model_fields
from casewise.ui.widgets import done, form_key, pick, view
from casewise.workbench import library
from casewise.workbench.library import Version
from casewise.workbench.workspace import Workspace


def listed(ws: Workspace, kind: str, new: str, names: list[str] | None = None, history: bool = True) -> str:
    """Draw the list, with the chosen one's versions. Returns its name, or nothing for a new one."""
    names = library.names(ws, kind) if names is None else names
    chosen = link.get("name") if link.get("name") in names else ""
    view(
        "library.html",
        names=names,
        chosen=chosen,
        new=new,
        changes=library.history(ws, kind, chosen) * history,
    )
    return chosen


class Editor:
    """A name, a type, and that type's settings. `tag` is the key that names the type."""

    def __init__(self, stored: Version[Any] | None, tag: str, types: Mapping[str, type[Runnable]]) -> None:
        self.stored, self.tag, self.types = stored, tag, types
        self.key = form_key(f"{tag} {stored and stored.name}", stored and stored.number)
        was = [getattr(stored.value, tag)] if stored else []
        # Python code is named only on the command line, so that type is shown and never offered.
        titles = {name: _(types[name].title) for name in [*was, *types] if name != "python" or name in was}
        grid = st.grid(2)
        self.name = (
            grid.text_input(_("Name"), stored and stored.name, disabled=bool(stored), key=self.key) or ""
        )
        self.type = pick(_("Type"), titles, grid, key=f"{self.key} type")
        self.values = stored.value.stated if stored and [self.type] == was else {}

    def fields(self) -> dict[str, Any]:
        key, skip = f"{self.key} {self.type}", (self.tag, "name")
        return model_fields(self.types[self.type], self.values, key, 3, skip) | {self.tag: self.type}

    def save(self, ws: Workspace, store: Callable[..., int], value: Runnable, reason: str) -> None:
        number = store(ws, self.name, value, reason, self.stored.number if self.stored else 0)
        link.update({"name": self.name})
        done(_("Saved as {name}, version {number}.", name=self.name, number=number))

"""What surrounds every screen: the theme, the navigation, and errors in plain words."""

from importlib import import_module
from pathlib import Path
from typing import Any

import streamlit as st

from casewise.errors import CasewiseError, NotSignedInError
from casewise.i18n import N_, _, language
from casewise.model.people import Right
from casewise.reports import html
from casewise.ui import link, widgets
from casewise.ui.server import ROOT
from casewise.workbench.workspace import Workspace

STATIC = Path(__file__).parent / "static"
STYLE = f"<style>{html.STYLE}{(STATIC / 'shell.css').read_text('utf-8')}</style>"
LOGO, ICON = ((STATIC / name).read_text("utf-8") for name in ("logo.svg", "icon.svg"))
SCREENS = {
    "compare": N_("Compare"),
    "runs": N_("Runs"),
    "triage": N_("Triage"),
    "labels": N_("Labels"),
    "datasets": N_("Datasets"),
    "dashboard": N_("Dashboard"),
    "settings": N_("Settings"),
}
NEEDS: dict[str, Right] = {"triage": "send_traces", "labels": "review"}


def main() -> None:
    widgets.speak()
    st.set_page_config(page_icon=ICON, layout="wide")
    st.html(STYLE)
    button, hint = _("Choose files"), _("or drop them here")
    st.html(f"<style>:root {{ --upload: '{button}'; --drop: '{hint}' }}</style>")
    st.logo(LOGO)
    try:
        ws, refusal = widgets.workspace(), None
        ws.require("read")
    except CasewiseError as error:
        ws, refusal = None, error
    pages = {name: _page(name, ws) for name in SCREENS}
    page = st.navigation(list(pages.values()), position="top")
    st.set_page_config(page_title=f"{page.title} · casewise")
    if destination := link.pending():
        st.switch_page(pages[destination[0]], query_params=destination[1])
    with st.container(key="corner"):
        widgets.view("corner.html", "switch", language=language.get(), name=st.user.get("email"))
    widgets.begin_drawing()
    if refusal:
        _door(refusal)
        return
    with widgets.attempt():
        page.run()


def _page(name: str, ws: Workspace | None) -> Any:
    """A screen that is not for this person is left out of the menu. The core refuses it either way."""
    shown = ws and ws.user.may(NEEDS.get(name, "read"))
    file, title = ROOT / "pages" / f"{name}.py", _(SCREENS[name])
    return st.Page(
        file,
        title=title,
        url_path=name,
        default=name == "compare",
        visibility="visible" if shown else "hidden",
    )


def _door(refusal: CasewiseError) -> None:
    widgets.empty("casewise", str(refusal))
    if isinstance(refusal, NotSignedInError):
        with st.container(horizontal_alignment="center"):
            st.button(_("Sign in"), type="primary", on_click=st.login)


def warm_up() -> None:
    for module in ("compare.verdict", "compare.checklist", "runs.listing", "dashboard.tabs"):
        import_module(f"casewise.ui.{module}")
    for name in widgets.TEMPLATES.list_templates(["html"]):
        widgets.TEMPLATES.get_template(name)

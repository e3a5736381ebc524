"""What surrounds every screen: the theme, the navigation, and errors in plain words."""

from importlib import import_module
from pathlib import Path

import streamlit as st

from casewise.i18n import N_, _, language
from casewise.reports import html
from casewise.ui import link, widgets
from casewise.ui.server import ROOT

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


def main() -> None:
    widgets.speak()
    st.set_page_config(page_icon=ICON, layout="wide")
    st.html(STYLE)
    st.logo(LOGO)
    pages = {
        name: st.Page(ROOT / "pages" / f"{name}.py", title=_(title), url_path=name, default=name == "compare")
        for name, title in SCREENS.items()
    }
    page = st.navigation(list(pages.values()), position="top")
    st.set_page_config(page_title=f"{page.title} · casewise")
    if destination := link.pending():
        st.switch_page(pages[destination[0]], query_params=destination[1])
    with st.container(key="corner"):
        widgets.view("corner.html", "switch", language=language.get())
    widgets.show_flash()
    with widgets.attempt():
        page.run()


def warm_up() -> None:
    for module in ("compare.verdict", "compare.cases", "compare.checklist", "runs.importing", "runs.listing"):
        import_module(f"casewise.ui.{module}")
    for name in widgets.TEMPLATES.list_templates(["html"]):
        widgets.TEMPLATES.get_template(name)

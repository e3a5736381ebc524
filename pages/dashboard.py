"""Dashboard: is each agent getting better, what waits for me, and are old failures coming back?"""

import streamlit as st

from casewise.i18n import _
from casewise.ui.dashboard.scope import board_in_scope
from casewise.ui.dashboard.tabs import decisions, loop_health, overview
from casewise.ui.widgets import tabs, view, workspace

parts = {
    "overview": (_("Overview"), overview),
    "loop": (_("Loop health"), loop_health),
    "decisions": (_("Decisions"), decisions),
}
with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
    tab = tabs({key: title for key, (title, _draw) in parts.items()}, clears=["behind"])
    board = board_in_scope(workspace())
view("scope.html", board=board)
parts[tab][1](board)

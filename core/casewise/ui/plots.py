"""One look for every Plotly chart."""

from html import escape

import plotly.graph_objects as go
import streamlit as st

from casewise.ui.widgets import text
from casewise.wording import clip

BASELINE, CANDIDATE, RED, GREEN = "#98a1b0", "#4a70e4", "#d64550", "#2c9c62"


def label(words: str, length: int = 40) -> str:
    """Plotly reads HTML and LaTeX in its labels, so users' text is escaped first."""
    return escape(clip(words, length), quote=False).replace("$", "&#36;")


def plot(title: str, figure: go.Figure, height: int = 250, key: str = "", about: str = "") -> None:
    """The title is Markdown; users' text goes in `about`."""
    figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 8, "b": 8} | figure.layout.margin.to_plotly_json(),
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 1, "xanchor": "right"},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        dragmode=False,
    )
    with st.container(border=True, key=f"card {key or title}"):
        st.subheader(title, anchor=False)
        if about:
            text(about, "small muted cut")
        st.plotly_chart(
            figure, config={"displayModeBar": False}, key=f"plot {key or title}", height=height, alt=title
        )

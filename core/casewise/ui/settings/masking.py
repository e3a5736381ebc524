"""How each kind of personal data is masked."""

import streamlit as st

from casewise.formats.written import from_yaml, to_yaml, validate
from casewise.i18n import _
from casewise.model.masking import KINDS, Masking
from casewise.ui.widgets import attempt, done, form_key, pick, text
from casewise.workbench import masking
from casewise.workbench.workspace import Workspace


def masking_settings(ws: Workspace) -> None:
    stored = masking.masking_settings(ws)
    titles = {
        "placeholder": _("A placeholder"),
        "hash": _("A keyed hash"),
        "delete": _("Delete it"),
        "keep": _("Keep it"),
    }
    with (
        st.form(form_key("masking", stored.model_dump_json(exclude={"redacted"})), enter_to_submit=False),
        attempt(),
    ):
        text(
            _(
                "Traces and corrections are masked before they are stored. A change applies to what comes after it: "
                "to redo a trace, delete it and import it again."
            )
        )
        grid, modes = st.grid(4), {}
        for kind, title in KINDS.items():
            options = {mode: name for mode, name in titles.items() if (kind, mode) != ("secret", "keep")}
            modes[kind] = pick(_(title), options, grid, index=list(options).index(stored.mode(kind)))
        own = to_yaml(stored.patterns) if stored.patterns else ""
        left, right = st.columns(2)
        public = right.text_area(
            _("Never mask these product names and list prices, one a line"),
            "\n".join(stored.public),
            placeholder="설화수\n29,900원",
        )
        patterns = left.text_area(
            _("Your own patterns: a name and a regular expression, one a line"),
            own,
            placeholder=r"employee: 'E-\d{6}'",
        )
        if st.form_submit_button(_("Save"), type="primary", disabled=not ws.user.may("lead")):
            settings = {"modes": modes, "patterns": from_yaml(patterns, _("Pattern"))}
            settings["public"] = [line.strip() for line in public.splitlines() if line.strip()]
            masking.save_masking(ws, validate(Masking, settings, _("Masking")))
            done(_("Saved as a new version."))

"""Proposing a change for a dataset's failing cases, and promoting the cases that it fixed."""

import streamlit as st

from casewise.errors import CasewiseError
from casewise.formats.written import validate
from casewise.grading.judge import Judge
from casewise.i18n import _
from casewise.model.case import Dataset
from casewise.model.triage import Proposal
from casewise.reports.lines import title_and_rest
from casewise.ui.forms import parsed
from casewise.ui.widgets import card, done, kept, note, pick, view
from casewise.workbench import datasets, grading, proposals, trail
from casewise.workbench.library import Version
from casewise.workbench.workspace import Workspace


def changes(ws: Workspace, dataset: Version[Dataset]) -> None:
    left, right = st.columns(2)
    ready = trail.promotions(ws, dataset.name)
    with left:
        view(
            "proposals.html",
            act=lambda action: trail.promote(ws, dataset, *action["promote"]),
            dataset=dataset,
            ready=ready,
            histories=datasets.case_histories(
                ws, dataset.name, [c for c in dataset.value.cases if c.id in ready]
            ),
            proposals=trail.proposals_for(ws, dataset.name),
            editable=ws.user.may("analyse"),
        )
    if ws.user.may("analyse"):
        with right, card("proposal"):
            _propose(ws, dataset)


def _propose(ws: Workspace, dataset: Version[Dataset]) -> None:
    st.subheader(_("Propose a change"), anchor=False)
    cases, key = dataset.value.cases, f"proposal {dataset.label} {len(proposals.all_proposals(ws))}"
    goals = [case.id for case in cases if case.tier == "negative" and case.suite == "capability"]
    others = [case.id for case in cases[:2000] if not case.holdout and not case.control]
    grid, asked = st.grid(2), {case.id: case.question for case in cases}
    targets = grid.multiselect(
        _("Target cases"),
        list(dict.fromkeys(goals + others)),
        goals[-1:],
        lambda case_id: " ".join(title_and_rest(case_id, asked[case_id])).strip(),
        select_all=False,
        **kept(f"{key} targets"),
    )
    tag = grid.selectbox(_("Or a slice"), dataset.value.tags, None, placeholder="–", **kept(f"{key} slice"))
    note(proposals.look_first(ws, dataset.name, targets))
    if grading.stored_graders(ws, Judge) and st.button(_("Have the judge's model draft it")):
        drafted = proposals.draft_proposal(ws, dataset.name, targets)
        st.session_state.update(
            {f"{key} {name}": words for name, words in drafted.items()} | {f"{key} drafted": True}
        )
    grid, ways = st.grid(2), {"loop": _("From a correction"), "ad_hoc": _("Ad hoc")}
    entered = {
        "name": grid.text_input(_("Name"), **kept(f"{key} name")),
        "component": grid.text_input(
            _("The one component to change"), placeholder=_("Such as the prompt"), **kept(f"{key} component")
        ),
        "minutes": grid.text_input(_("Minutes spent"), **kept(f"{key} minutes")),
        "found_by": pick(_("How the fix was found"), ways, grid, **kept(f"{key} way")),
        "reason": st.text_area(_("Why that should fix them"), **kept(f"{key} reason")),
    }
    if st.button(_("Save the proposal"), type="primary"):
        needed = {
            "name": _("Name"),
            "component": _("The one component to change"),
            "reason": _("Why that should fix them"),
        }
        if empty := [title for name, title in needed.items() if not entered[name].strip()]:
            raise CasewiseError(_("Fill in: {names}.", names=", ".join(empty)))
        more = {
            "dataset": dataset.name,
            "targets": targets,
            "slice": tag,
            "model_drafted": f"{key} drafted" in st.session_state,
        }
        proposals.save_proposal(ws, validate(Proposal, parsed(entered | more), _("The proposal")), based_on=0)
        done(_("Saved. Make the change in your agent, then run it with this proposal."))

"""Starting, resuming, cancelling and following runs."""

import asyncio
import os
import threading
import time
import uuid
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path
from typing import Any

from casewise.agents.agent import Agent
from casewise.agents.http import Http
from casewise.analysis.counting import summarize
from casewise.analysis.outcomes import Outcomes
from casewise.errors import CasewiseError, ConflictError, ForbiddenError, LimitError
from casewise.formats.source import read_file
from casewise.formats.written import read_document, validate
from casewise.grading.evaluators import graded_by
from casewise.grading.grader import Grader
from casewise.i18n import _
from casewise.model.base import known, now
from casewise.model.case import Dataset
from casewise.model.plan import Evaluation, Limits
from casewise.model.run import ACTIVE, Run
from casewise.model.triage import TARGET_TRIALS, Fix
from casewise.privacy.things import without_secrets
from casewise.store import jobs as stored_jobs
from casewise.store import runs as stored
from casewise.store.database import DatabaseError, Session
from casewise.store.tables import JobRow, RunRow, run_row
from casewise.wording import term
from casewise.workbench import agents, datasets, grading, jobs, proposals
from casewise.workbench.library import Version
from casewise.workbench.naming import checked_name, free_name
from casewise.workbench.shards import Shard
from casewise.workbench.sharing import check_may_run, find_run
from casewise.workbench.trials import OUTAGE_SECONDS, Setup, add_plan
from casewise.workbench.workspace import Workspace

LIMIT_VARIABLE = "EVALUATION_MAX_CONCURRENT_RUNS"


def evaluation_in(path: Path, **given: Any) -> Evaluation:
    """What is given wins over the file."""
    document = read_document(read_file(path))
    if isinstance(document, dict):
        document |= known(**given)
    return validate(Evaluation, document, path.name)


def start(
    ws: Workspace,
    evaluation: Evaluation,
    key: str | None = None,
    folder: Path | None = None,
    detach: bool = False,
    only: Collection[str] | None = None,
    tell: Callable[[list[str]], None] = lambda _notices: None,
) -> RunRow:
    """A pending run. The same `key` gives the same run again. Unless detached, a command must then `follow` it."""
    ws.require("analyse")
    dataset = datasets.dataset_to_use(ws, evaluation.dataset, folder or Path(), tell)
    total_cases = len(dataset.value.cases)  # a run of only some is no complete one
    if only is not None:
        cases = [case for case in dataset.value.cases if case.id in only]
        dataset = replace(dataset, value=dataset.value.model_copy(update={"cases": cases}))
    if isinstance(evaluation.agent, str):
        agent = agents.open_agent(ws, evaluation.agent).value
    else:
        ws.require("lead")
        agent = agents.agent_from(ws, evaluation.agent, "agent", folder)
    if isinstance(evaluation.evaluator, str):
        evaluator = grading.open_evaluator(ws, evaluation.evaluator, folder or Path())
    else:
        ws.require("lead")
        evaluator = Version("", None, grading.evaluator_from(ws, evaluation.evaluator, "evaluator", folder))
    if not dataset.value.cases:
        raise CasewiseError(_("“{name}” has no cases.", name=dataset.label))
    limits = Limits(**evaluation.model_dump(include=set(Limits.model_fields)))
    proposal = proposals.open_proposal(ws, evaluation.proposal) if evaluation.proposal else None
    targets = Fix.of(proposal, {case.id: case for case in dataset.value.cases}).targets if proposal else []
    for target in targets:
        datasets.case_of(dataset, target)
    setup = Setup(agent, evaluator.value, dataset.value, limits, targets)
    if not ws.remote:
        setup.prepare()
    if proposal:
        proposals.save_proposal(ws, proposal)
    jobs.end_stalled(ws.database)
    with ws.writing("analyse") as db:
        if key and (job := stored_jobs.job_with_key(db, ws.user.name, key)):
            return db.get_one(RunRow, job.run_id)
        run = new_run(agent, evaluator, dataset)
        run.proposal, run.total_cases = proposal.name if proposal else None, total_cases
        check_may_run(ws, run.stored_dataset)
        _check_limit(ws, db)
        name = checked_name(evaluation.name or run.agent or "run")
        _set_aside_if_failed(ws, db, name)
        run.name = free_name(db, name, insist=bool(evaluation.name))
        row = run_row(run, summarize(Outcomes.of([]), run.evaluator), uuid.uuid4().hex, ws.user.name)
        db.add(row)
        db.flush()
        job = add_plan(db, row, setup)
        job.idempotency_key = f"{ws.user.name} {key}" if key else None
        _hand_over(ws, db, job, detach)
        return row


def limits_after(ws: Workspace, last: RunRow | None) -> dict[str, Any]:
    """For an agent's next run. Its first gets more trials, as the baseline of every later one."""
    if not last:
        return {"trials": TARGET_TRIALS}
    with ws.reading() as db:
        plan = stored_jobs.plan_of(db, last.id)
    return plan.limits.model_dump(exclude={"trials"}) if plan else {}


def new_run(agent: Agent, evaluator: Version[Grader], dataset: Version[Dataset]) -> Run:
    return Run(
        agent=agent.name,
        model=agent.model,
        config=without_secrets(agent.config),
        dataset=dataset.name,
        dataset_version=dataset.number,
        evaluator=graded_by(evaluator.value, evaluator.name, evaluator.number),
        total_cases=len(dataset.value.cases),
        created_at=now(),
        metadata={"agent_address": agent.address.partition("?")[0]} if isinstance(agent, Http) else {},
        simulated=(agent.address or "").startswith("casewise.example."),
    )


def _hand_over(ws: Workspace, db: Session, job: JobRow, detach: bool = False) -> None:
    """To the workers; or to this process, if it is a command and no queue is being served."""
    jobs.set_status(db, job, "pending")
    job.holder = job.seen_at = job.deadline = None
    job.attempt += 1
    if not (ws.remote or detach) and (ws.database.is_sqlite or not jobs.live_workers(db)):
        jobs.claim(job, jobs.this_process())


def _set_aside_if_failed(ws: Workspace, db: Session, name: str) -> None:
    """The user's own attempt that gave nothing but errors, as with a wrong URL or key, makes way for the next."""
    row = stored.run_named(db, name)
    if (
        row
        and row.owner == ws.user.name
        and row.run.status not in ACTIVE
        and not row.summary.usable
        and stored_jobs.plan_of(db, row.id)
    ):
        row.name = free_name(db, name, insist=False)
        row.run = row.run.model_copy(update={"name": row.name})
        db.flush()


def _check_limit(ws: Workspace, db: Session) -> None:
    if not (most := os.environ.get(LIMIT_VARIABLE, "2").strip()).isdecimal():
        raise CasewiseError(f"{LIMIT_VARIABLE}: " + _("“{value}” is not a whole number.", value=most))
    own = (job for job in stored_jobs.active_jobs(db) if job.creator == ws.user.name)
    if len(names := [db.get_one(RunRow, job.run_id).name for job in own]) >= int(most):
        values = {"most": most, "names": ", ".join(names)}
        raise LimitError(
            _("You may have {most} runs active at once, and have: {names}. Wait, or cancel one.", **values)
        )


def _job(db: Session, row: RunRow) -> JobRow:
    if job := db.get(JobRow, row.id):
        return job
    raise ConflictError(_("casewise did not run “{name}”, so it cannot call its agent.", name=row.name))


def resume(ws: Workspace, name: str, errors_only: bool = False) -> RunRow:
    """Run what is missing, and the errors again. Earlier errors stay on record."""
    jobs.end_stalled(ws.database)
    with ws.writing("analyse") as db:
        row = find_run(ws, db, name)
        job = _job(db, row)
        unserved = job.seen_at is None and not ws.remote and not jobs.live_workers(db)
        if job.active and not unserved:
            raise ConflictError(_("“{name}” is still running.", name=row.name))
        job.active = False
        check_may_run(ws, row.run.stored_dataset)
        _check_limit(ws, db)
        setup = Setup.of(db, row)
        planned = {(trial.case.id, trial.number) for trial in setup.planned()} if setup else set()
        first = [trial for trial in stored.first_trials(db, row.id) if trial[:2] in planned]
        job.redo = [[case_id, trial] for case_id, trial, usable in first if not usable]
        job.errors_only, job.creator = errors_only and len(first) < job.total, ws.user.name
        job.left = len(job.redo) + (0 if errors_only else job.total - len(first))
        if not job.left:
            raise ConflictError(_("“{name}” has nothing left to run.", name=row.name))
        _hand_over(ws, db, job)
        return row


def cancel(ws: Workspace, name: str) -> RunRow:
    """A row in the database, so it cannot be lost. No result is added after it."""
    with ws.writing("read") as db:
        row = find_run(ws, db, name)
        job = db.get(JobRow, row.id)
        if job and job.creator != ws.user.name:
            raise ForbiddenError(_("Only {who}, who started this run, can cancel it.", who=job.creator))
        if not job or not job.active:
            raise ConflictError(
                _("“{name}” is not active: {status}.", name=row.name, status=term(row.run.status))
            )
        jobs.set_status(db, job, "cancelled")
        return row


def progress(ws: Workspace, name: str) -> tuple[RunRow, jobs.Progress | None]:
    jobs.end_stalled(ws.database)
    with ws.reading() as db:
        row = find_run(ws, db, name)
        return row, jobs.progress_of(db, row)


def _patiently(ws: Workspace, name: str) -> jobs.Progress | None:
    """The database may be restarting."""
    for _second in range(OUTAGE_SECONDS):
        with suppress(DatabaseError):
            return progress(ws, name)[1]
        time.sleep(1)
    return progress(ws, name)[1]


def follow(
    ws: Workspace,
    name: str,
    tell: Callable[[int, int], None] = lambda _done, _total: None,
    draining: threading.Event | None = None,
) -> RunRow:
    """Wait for the run to end, and carry it out here if this process holds it. An interrupt cancels it."""
    draining, interrupted = draining or threading.Event(), threading.Event()
    with ws.reading() as db:
        job = _job(db, find_run(ws, db, name))
    shard = Shard(ws.database, job.run_id, job.attempt, abandoned=interrupted)
    held = job.holder == jobs.this_process()
    with ThreadPoolExecutor(1) as thread:
        work = thread.submit(copy_context().run, asyncio.run, shard.run(draining)) if held else None
        try:
            while (state := _patiently(ws, name)) and state.status in ACTIVE:
                tell(state.done, state.total)
                if state.unserved and not ws.remote:  # its workers left before they took it
                    return follow(ws, resume(ws, name).name, tell, draining)
                if work and wait([work], 0.5).done:
                    work.result()
                    shard.end("drained")
                    work = None
                elif not work and draining.wait(0.5):
                    break
        except KeyboardInterrupt:
            interrupted.set()
            wait([work] if work else [])
            with ws.writing("read") as db:
                if (last := db.get(JobRow, job.run_id)) and last.active and last.creator == ws.user.name:
                    jobs.set_status(db, last, "cancelled")
    return progress(ws, name)[0]

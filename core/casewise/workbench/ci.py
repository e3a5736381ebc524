"""From a run to the files that gate pull requests on the same cases."""

import re
from importlib.resources import files

from casewise.formats.datasets import write_dataset
from casewise.formats.run_export import write_run
from casewise.formats.source import zipped
from casewise.formats.written import to_yaml
from casewise.model.plan import Plan
from casewise.privacy.things import without_secrets
from casewise.store import jobs
from casewise.workbench.assembling import assemble
from casewise.workbench.policies import stored_policy
from casewise.workbench.runs import OpenRun
from casewise.workbench.sharing import find_run


def plan_for_ci(run: OpenRun) -> Plan | None:
    """None unless casewise ran it to its end."""
    if run.run.status != "success":
        return None
    with run.ws.reading("analyse") as db:
        return jobs.plan_of(db, find_run(run.ws, db, run.run.name).id)


def archive_for_ci(run: OpenRun, plan: Plan) -> bytes:
    """To unpack at the top of a repository. The run is the baseline until a merge records the next."""
    with run.ws.reading("analyse") as db:
        dataset = assemble(db, plan.dataset)
    results = [result for result in run.results() if result.question]  # a holdout may be kept from this user
    seen = {result.case_id for result in results}
    dataset = dataset.model_copy(update={"cases": [case for case in dataset.cases if case.id in seen]})
    baseline = run.run.model_copy(update=dict.fromkeys(["total_cases", "completed_cases"], len(seen)))
    agent, evaluator = (
        {k: v for k, v in part.items() if k != "folder"} for part in (plan.agent, plan.evaluator)
    )
    stated = {"dataset": "cases.yaml", "agent": without_secrets(agent), "evaluator": evaluator}
    evaluation = to_yaml(stated | plan.limits.model_dump(exclude_none=True))
    keys = dict.fromkeys(re.findall(r"api_key_env: ([A-Z_\d]+)\b", evaluation))
    secrets = "".join(f"      {key}: ${{{{ secrets.{key} }}}}\n" for key in keys)
    workflow = files("casewise.example").joinpath("workflow.yaml").read_text("utf-8")
    policy = stored_policy(run.ws, run.run.agent or "").value
    members: dict[str, str | bytes] = {
        ".github/workflows/casewise.yaml": re.sub(r" +AGENT_KEY: .*\n", secrets, workflow),
        "eval.yaml": evaluation,
        "cases.yaml": write_dataset(dataset, "cases.yaml"),
        "policy.yaml": to_yaml({"evaluation": policy.model_dump(exclude_none=True)}),
        "baseline.json": write_run(baseline, results, "baseline.json", lambda result: result.passed),
    }
    return zipped(members)

"""The files that `casewise init` writes. They run at once, against the simulated agent."""

from casewise.example import daily_report
from casewise.formats.written import to_yaml

EVALUATION = """\
# Run with: casewise run {file} --name {name}
dataset: cases.yaml
agent:
  name: daily-report
  # This agent is simulated. For one of your own, use `kind: http` with its `url`, or name your function.
  kind: python
  function: casewise.example.daily_report:agent
  config: {{model: {model}}}
evaluator: {{type: contains}}
trials: {trials}  # {why}
"""
POLICY = """\
# Gate with: casewise gate before after --policy policy.yaml
evaluation:
  triggers: [pull_request, merge_to_main, canary_deployment]
  conditions:
    pass_rate: 0.9  # a floor, with no allowance for chance: set it well under today's rate, or remove it
    golden_set: 1.0
    no_regression: true
    margin: 0.10
    undecided: hold
    budget: {}  # such as {latency_p95: +20%, estimated_cost: 5.0}
"""


def files() -> dict[str, str]:
    dataset = daily_report.dataset(checked=True)
    dataset.cases = [case for case in dataset.cases if case.id.startswith(("seoul", "busan", "daejeon"))]
    well_measured = "a baseline is measured well once, for every later comparison"
    return {
        "cases.yaml": "# Simulated cases. Replace them with your own.\n" + to_yaml(dataset.stated),
        "eval.yaml": EVALUATION.format(
            file="eval.yaml", name="before", model="m-1", trials=5, why=well_measured
        ),
        "candidate.yaml": EVALUATION.format(
            file="candidate.yaml", name="after", model="m-2", trials=1, why="confirm adds more where needed"
        ),
        "policy.yaml": POLICY,
    }

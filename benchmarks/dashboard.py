"""Time the dashboard in a browser. Usage: python benchmarks/dashboard.py [RUNS] [RESULTS_A_RUN]

Ten agents share the runs. Each third run is kept, and each agent's last waits for a decision.
"""

import random
import sys
from datetime import timedelta
from functools import partial

from common import browsing, scratch, seconds

from casewise.model.base import now
from casewise.model.result import Result
from casewise.model.run import Run
from casewise.workbench import comparing, deciding, runs
from casewise.workbench.importing import import_runs
from casewise.workbench.reading import ReadRun
from casewise.workbench.workspace import Workspace, local_workspace

AGENTS = 10


def fill(ws: Workspace, count: int, size: int) -> None:
    rng, kept = random.Random(1), {}
    for i in range(count):
        agent = f"agent-{i % AGENTS}"
        results = [
            Result(
                case_id=f"c{n}",
                score=int(rng.random() < 0.9),
                latency_seconds=rng.random(),
                estimated_cost=0.01,
            )
            for n in range(size)
        ]
        run = Run(
            name=f"run-{i}", agent=agent, model=f"m-{i // 300}", created_at=now() - timedelta(hours=count - i)
        )
        import_runs(ws, [ReadRun(run, results)])
        if kept.setdefault(agent, run.name) != run.name and i // AGENTS % 3 == 1:
            compared = comparing.compare(ws, runs.open_run(ws, kept[agent]), runs.open_run(ws, run.name))
            deciding.decide(
                ws, compared, "keep", "simulated", [item.id for item in compared.comparison.items]
            )
            kept[agent] = run.name


if __name__ == "__main__":
    count, size = map(int, sys.argv[1:] or (1000, 1000))
    with scratch() as folder:
        url = f"sqlite:///{folder}/a.db"
        fill(local_workspace(url), count, size)
        with browsing(url) as show:
            print(
                f"the first visit: {seconds(partial(show, 'dashboard', '.chart .kept'), 1, rest=1.5):.2f} s"
            )
            for link, drawn in (
                ("dashboard", ".chart .kept"),
                ("dashboard?tab=loop", "tr[data-link], td button"),
                ("dashboard?tab=decisions", "tr[data-link]"),
                ("runs", "tr[data-link]"),
                ("", "tr[data-link]"),
            ):
                print(f"/{link}, to {drawn}: {seconds(partial(show, link, drawn), 9, rest=1.5):.2f} s")

"""Time import and compare, in process. Usage: python benchmarks/compare.py [RESULTS_A_RUN]..."""

import sys
from itertools import count

from common import scratch, seconds, write_run

from casewise.memory import remembered
from casewise.workbench import comparing, runs
from casewise.workbench.importing import import_runs
from casewise.workbench.reading import read_files
from casewise.workbench.workspace import local_workspace


def measure(size: int) -> None:
    with scratch() as folder:
        files = [write_run(folder / f"{name}.jsonl", size) for name in ("old", "new")]
        spaces = [local_workspace(f"sqlite:///{folder}/{n}.db") for n in range(5)]
        turns = count()
        for ws in spaces:
            runs.list_runs(ws)

        def store() -> None:
            ws = spaces[next(turns)]
            for file in files:
                import_runs(ws, read_files(ws, file))

        def compare() -> None:
            """From the database to the verdict and every case's row, with nothing cached."""
            remembered.clear()
            compared = comparing.compare(ws, runs.open_run(ws, "old"), runs.open_run(ws, "new"))
            assert len(compared.comparison.cases()) == size and compared.comparison.sentence

        stored = seconds(store)
        print(
            f"{size:>9,} a run: import {2 * size / stored:,.0f} results/s, compare {seconds(compare):.3f} s"
        )


for size in sys.argv[1:] or (1_000, 10_000):
    measure(int(size))

"""Time commands, and their peak memory, by the size of a run. Usage: python benchmarks/sizes.py [RESULTS_A_RUN]..."""

import os
import subprocess
import sys
import time
from pathlib import Path

from common import scratch, write_run


def command(folder: Path, line: str) -> None:
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    words = [sys.executable, "-m", "casewise", *line.split()]
    _pid, status, usage = os.wait4(subprocess.Popen(words, cwd=folder, stdout=quiet, stderr=quiet).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
        sys.exit(f"failed: {line}")
    print(f"{time.perf_counter() - start:7.1f} s {usage.ru_maxrss >> 10:5} MiB  {line}", flush=True)


for size in map(int, sys.argv[1:] or (10_000, 100_000)):
    with scratch() as folder:
        print(f"{size:,} results a run")
        os.environ["CASEWISE_DB"] = f"sqlite:///{folder}/a.db"
        for name in "ab":
            write_run(folder / f"{name}.jsonl", size)
        for line in ("import a.jsonl", "import b.jsonl", "gate a b", "gate a.jsonl b.jsonl"):
            command(folder, line)

"""Break the verdict on purpose, one way at a time, and see that a test catches each. Usage: python tests/mutations.py"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
TESTS = [
    "tests/analysis",
    "tests/workbench/test_deciding.py",
    "tests/grading",
    "tests/workbench/test_triage.py",
]
MUTATIONS = {
    "outcome.py": [
        (">= graded_by.pass_mark - 1e-9", "> graded_by.pass_mark"),
        ("if result.violations:", "if False:"),
        ('("partial", "failed")', '("failed",)'),
    ],
    "counting.py": [
        ("self.trials = self.count(outcomes.counted)", "self.trials = self.count(outcomes.planned)"),
        ("self.count(outcomes.planned & passed)", "self.count(passed)"),
    ],
    "pairs.py": [
        ("direction < 0", "direction > 0"),
        ("& new.present & ~self.edited", "& new.present"),
        ("relaxed[0] & relaxed[1]", "relaxed[0] | relaxed[1]"),
        ('old.has("tier", t) | new.has("tier", t)', 'new.has("tier", t)'),
        ("self.comparable & ~self.regraded", "self.comparable"),
        ("HALF_RANGE = 0.5", "HALF_RANGE = 0.9"),
    ],
    "statistics.py": [
        ("total[: observed + 1]", "total[:observed]"),
        ("Z_95 = 1.96", "Z_95 = 1.0"),
        ("sqrt(variance) / len(a)", "sqrt(variance / len(a))"),
    ],
    "noise.py": [
        ("pairs.tested & ~pairs.capability", "pairs.tested"),
        ("shift.low <= -self.margin", "shift.high <= -self.margin"),
        ("LATER_LOOKS = 0.1", "LATER_LOOKS = 1"),
        ("self._look / max(1, tests)", "self._look"),
        ("max(1, int(pairs.tested.sum())) / CASES_LEVEL", "1 / CASES_LEVEL"),
        ("SMALLEST_SLICE = 10", "SMALLEST_SLICE = 1"),
    ],
    "comparison.py": [
        (" if not check.provisional}", "}"),
        (
            '"block" if "block" in firm else "hold" if "hold" in firm',
            '"hold" if "hold" in firm else "block" if "block" in firm',
        ),
    ],
    "evidence.py": [(" if remark.evidence == self.pairs.evidence(case)", "")],
    "checks/__init__.py": [
        ('DECISIVE = ("golden", "safety")', 'DECISIVE = ("golden",)'),
        (" if r.evidence == evidence_of(check, e)", ""),
    ],
    "checks/basis.py": [
        ("USABLE_SHARE = 0.95", "USABLE_SHARE = 0.5"),
        ("after - before >= ERROR_RISE", "before - after >= ERROR_RISE"),
        ("done < total", "False"),
        ("NEW_CASES_SHARE = 0.2", "NEW_CASES_SHARE = 0.6"),
    ],
    "checks/breakage.py": [
        ("rate < floor - 1e-9", "rate <= floor"),
        ("pairs.new.share[~pairs.capability]", "pairs.new.share"),
        ("cases & (pairs.new.all_trials == 0)", "cases & False"),
    ],
    "checks/differences.py": [
        ("agreement.interval[1]", "agreement.interval[0]"),
        ("elif after < before:", "elif after > before:"),
        ("max(TOOL_CASES,", "min(TOOL_CASES,"),
    ],
    "assertions.py": [("key not in old and ", "False and ")],
    "checks/budget.py": [("value > bound + 1e-9", "value < bound"), (" or not figure.whole", "")],
    "checks/fix.py": [
        ("e.pairs.new.steady", "~e.pairs.new.fails"),
        ("_outside(e, e.fix.controls, sound)", "[]"),
    ],
}


def is_caught(folder, file, old, new):
    path = Path(folder, "casewise", "analysis", file)
    text = path.read_text()
    assert old in text, f"{file} no longer holds: {old}"
    path.write_text(text.replace(old, new, 1))
    settings = {"PYTHONPATH": folder, "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", "pytest", "-xq", "-k", "not postgresql", *TESTS]
    ran = subprocess.run(command, cwd=ROOT, env=os.environ | settings, capture_output=True)
    path.write_text(text)
    return ran.returncode == 1


if __name__ == "__main__":
    every = [(file, *change) for file, changes in MUTATIONS.items() for change in changes]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "core" / "casewise", Path(folder, "casewise"))
        assert not is_caught(folder, "pairs.py", "", ""), "the tests fail as it is"
        missed = [mutation for mutation in every if not is_caught(folder, *mutation)]
    print(f"{len(every) - len(missed)} of {len(every)} were caught.", *missed, sep="\n")
    sys.exit(bool(missed))

"""Seeds Hypothesis, and skips tests whose system programs are missing, except in CI."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent
os.environ["PATH"] = os.pathsep.join(
    [str(ROOT / ".venv/bin"), str(ROOT / ".tools/bin"), os.environ["PATH"]]
)

# `npm test` tries the same inputs every time. `npm run fuzz` tries many more, and new ones.
runs = os.environ.get("FUZZ_RUNS")
settings.register_profile(
    "clipaha",
    max_examples=int(runs or 100),
    derandomize=not runs,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("clipaha")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                stop = pytest.fail if os.environ.get("CI") else pytest.skip
                stop(f"{program} is not installed")

"""What Clipaha saves a Django site and costs its tests, and whether timing gives away an account.

Each site is a copy of an example in one gunicorn worker, asked over loopback one request at a
time. Every login starts a new session.
"""

import math
import os
import random
import secrets
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations, product
from pathlib import Path
from urllib.parse import urlencode

from clipaha import Site
from clipaha.testing import stand_in
from report import QUICK, print_table, verdict
from server_rig import PASSWORD, T_LIMIT, gunicorn, request

ROOT = Path(__file__).parent.parent
ROUNDS, LOGINS_PER_ROUND = (1, 5) if QUICK else (7, 50)
FAILURES_OF_EACH_KIND = 5 if QUICK else 60
CSRF_SECRET = "a" * 32
KINDS = ("unknown", "moved", "unmoved", "no-password")

#: A browser that takes its user for moved sends no plaintext. A stranger's does.
SITE = Site("localhost")
STRANGERS_SITE = Site("localhost", legacy=lambda *_: False, decoy="unused")


@contextmanager
def copy_of(project: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        hidden = shutil.ignore_patterns(".*")
        shutil.copytree(ROOT / project, folder, ignore=hidden, dirs_exist_ok=True)
        yield folder


@contextmanager
def serve(example: str, variant: str) -> Iterator[int]:
    with (
        copy_of(f"examples/{example}") as folder,
        gunicorn(f"django_variants:serve{(folder, variant)!r}") as port,
    ):
        yield port


def login_seconds(port: int, path: str, name: str, password: str, succeeds: bool) -> float:
    fields = {"csrfmiddlewaretoken": CSRF_SECRET, "username": name, "login": name}
    # The Django example would answer the same bytes from its cache.
    form = urlencode(fields | {"password": password, "page": secrets.token_hex()})
    start = time.perf_counter()
    response, _ = request(port, path, {"Cookie": f"csrftoken={CSRF_SECRET}"}, form)
    elapsed = time.perf_counter() - start
    assert response.status < 400, f"{path} answered {response.status}"
    assert (response.getheader("Location") == "/") == succeeds
    return elapsed


def logins(example: str, variant: str) -> list[str]:
    credential = stand_in(SITE, "moved", PASSWORD, new=False).fields["hash"]
    with serve(example, "without") as plain_port, serve(example, variant) as port:
        plain = (plain_port, "/login/", "moved", PASSWORD, True)
        ours = (port, "/accounts/login/", "moved", credential, True)
        times: dict[object, list[float]] = {plain: [], ours: []}
        for login in [plain, ours, *[plain, *[ours] * LOGINS_PER_ROUND] * ROUNDS]:
            times[login].append(login_seconds(*login))
    slow, fast = (1 / statistics.median(taken[1:]) for taken in times.values())
    return [
        f"{example}, {variant}",
        f"{slow:.1f}",
        f"{fast:.0f}",
        f"{fast / slow:.0f}, {verdict(fast / slow >= 50)}",
    ]


def welch(first: list[float], second: list[float]) -> float:
    error = math.sqrt(sum(statistics.variance(each) / len(each) for each in (first, second)))
    return abs(statistics.fmean(first) - statistics.fmean(second)) / error


def failures(example: str, variant: str) -> list[str]:
    times: dict[str, list[float]] = {kind: [] for kind in KINDS}
    order = random.sample(KINDS * FAILURES_OF_EACH_KIND, len(KINDS) * FAILURES_OF_EACH_KIND)
    with serve(example, variant) as port:
        for kind in [*KINDS, *order]:
            name = f"{kind}@example.com" if example == "allauth" else kind
            wrong = stand_in(STRANGERS_SITE, name, "a wrong password", new=False).fields["hash"]
            times[kind].append(login_seconds(port, "/accounts/login/", name, wrong, False))
    samples = [taken[1:] for taken in times.values()]
    t = max(welch(*pair) for pair in combinations(samples, 2))
    means = [f"{statistics.fmean(taken) * 1000:.1f}" for taken in samples]
    return [f"{example}, {variant}", *means, f"{t:.1f}, {verdict(t < T_LIMIT)}"]


def suite_times() -> list[str]:
    with copy_of("tests/apps/shop") as plain, copy_of("tests/apps/shop") as ours:
        subprocess.run(["git", "apply", ROOT / "tests/apps/shop.diff"], cwd=ours, check=True)
        env = os.environ | ({"QUICK_HASHER": "1"} if QUICK else {})
        times: dict[str, list[float]] = {plain: [], ours: []}
        for folder in [plain, ours] if QUICK else [plain, ours] * 3:
            start = time.perf_counter()
            command = [sys.executable, "manage.py", "test"]
            subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
            times[folder].append(time.perf_counter() - start)
    before, after = map(statistics.median, times.values())
    return [
        f"{before:.1f}",
        f"{after:.1f}",
        f"{after / before:.2f}, {verdict(after / before <= 1.1)}",
    ]


def main() -> None:
    print_table(
        "Logins a second of a moved user, by the median time",
        ["Example", "Without Clipaha", "With", "Ratio (50)"],
        [logins(*pair) for pair in product(("django", "allauth"), ("default", "legacy"))],
    )
    print_table(
        f"Failed logins, in ms, {FAILURES_OF_EACH_KIND} of each kind",
        ["Example", *KINDS, f"Welch's largest t (under {T_LIMIT})"],
        [
            failures("django", "default"),
            failures("django", "cheap legacy"),
            failures("allauth", "default"),
            failures("allauth", "cheap legacy"),
        ],
    )
    print_table(
        "An application's own tests, in seconds",
        ["Without Clipaha", "With", "Ratio (1.1)"],
        [suite_times()],
    )


if __name__ == "__main__":
    main()

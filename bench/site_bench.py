"""What `Site.check` costs, what it saves a Django site, and whether timing gives away a user.

Django is a copy of examples/django in one gunicorn worker, asked over loopback one request at a
time. Every login starts a new session.
"""

import random
import shutil
import statistics
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from clipaha import Site
from clipaha.testing import stand_in
from report import QUICK, print_table, verdict
from server_rig import (
    FEW,
    PASSWORD,
    T_LIMIT,
    TIMED_REQUESTS,
    gunicorn,
    known_minus_unknown,
    name,
    request,
)

CALLS = 1_000 if QUICK else 50_000
ROUNDS, LOGINS_PER_ROUND = (1, 20) if QUICK else (10, 100)
EXAMPLE = Path(__file__).parent.parent / "examples/django"
LOGIN = "/accounts/login/"
CSRF_SECRET = "a" * 32

SITE = Site("localhost")
FIELDS, RECORD = stand_in(SITE, name(0), PASSWORD)
WRONG_FIELDS = stand_in(SITE, name(0), "a wrong password").fields


def check_costs() -> None:
    cases = [
        ("The right hash", FIELDS, RECORD),
        ("A wrong hash", WRONG_FIELDS, RECORD),
        ("An unknown user", WRONG_FIELDS, None),
    ]
    rows = []
    for title, fields, record in cases:
        runs = timeit.repeat(partial(SITE.check, fields, record), number=CALLS, repeat=3)
        microseconds = statistics.median(runs) / CALLS * 1e6
        rows.append([title, f"{microseconds:.1f}, {verdict(microseconds < 50)}"])
    print_table("Python: `Site.check`", ["Login", "µs (under 50)"], rows)


@contextmanager
def serve_django(variant: str) -> Iterator[int]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
        with gunicorn(f"django_variants:{variant}{(folder, RECORD)!r}") as port:
            yield port


def login_seconds(port: int, path: str, password: str, status: int, username: str) -> float:
    form = urlencode(
        {"csrfmiddlewaretoken": CSRF_SECRET, "username": username, "password": password}
    )
    start = time.perf_counter()
    response, _ = request(port, path, {"Cookie": f"csrftoken={CSRF_SECRET}"}, form)
    elapsed = time.perf_counter() - start
    assert response.status == status, f"{path} answered {response.status}"
    return elapsed


def django_logins(port: int) -> None:
    with serve_django("default_hasher") as plain_port:
        plain = partial(login_seconds, plain_port, "/login/", PASSWORD, 302)
        ours = partial(login_seconds, port, LOGIN, FIELDS["hash"], 302)
        times: dict[Callable[[str], float], list[float]] = {plain: [], ours: []}
        for login in times:
            login(name(0))
        for login in [plain, *[ours] * LOGINS_PER_ROUND] * ROUNDS:
            times[login].append(login(name(2 * random.randrange(FEW))))
    slow, fast = (1 / statistics.fmean(taken) for taken in times.values())
    print_table(
        "Django: successful logins on one worker",
        ["Project", "Logins per second", "Ratio (30)"],
        [
            ["Django's default hasher", f"{slow:.1f}", ""],
            ["Clipaha", f"{fast:.0f}", f"{fast / slow:.0f}, {verdict(fast / slow >= 30)}"],
        ],
    )


def enumeration(port: int) -> None:
    records = {name(2 * number): RECORD for number in range(FEW)}

    def check_seconds(username: str, *, leaky: bool = False) -> float:
        record = records.get(username)
        start = time.perf_counter()
        if not leaky or record:
            SITE.check(WRONG_FIELDS, record)
        return time.perf_counter() - start

    def row(title: str, real: Callable[[str], float], leaky: Callable[[str], float]) -> list[str]:
        cells = [title]
        for seconds in (real, leaky):
            microseconds, t = known_minus_unknown(seconds)
            as_expected = (abs(t) < T_LIMIT) == (seconds is real)
            cells += [f"{microseconds:+.2f}", f"{abs(t):.1f}, {verdict(as_expected)}"]
        return cells

    rows = [row("`Site.check`", check_seconds, partial(check_seconds, leaky=True))]
    with serve_django("leaky_example") as leaky_port:
        real, leaky = (
            partial(login_seconds, each, LOGIN, WRONG_FIELDS["hash"], 200)
            for each in (port, leaky_port)
        )
        rows.append(row("Django's login", real, leaky))
    print_table(
        f"Python: known minus unknown users, {TIMED_REQUESTS:,} wrong logins each",
        ["Through", "µs", f"Welch's t (under {T_LIMIT})", "Leaky, µs", "Welch's t (over it)"],
        rows,
    )


def main() -> None:
    check_costs()
    with serve_django("example") as port:
        django_logins(port)
        enumeration(port)


if __name__ == "__main__":
    main()

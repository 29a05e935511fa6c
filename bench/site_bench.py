"""What `Site.check` costs, what the worst input costs, and whether timing gives away a user.

The requests go to a plain server in a Flask test client, so that each pays for what any
request pays for. Timing is measured from the process's first failed login on.
"""

import statistics
import time
import timeit
from collections.abc import Callable
from functools import partial

import bcrypt
from flask import Flask, request

from clipaha import ClipahaError, Site
from clipaha.testing import stand_in
from report import QUICK, print_table, verdict
from server_rig import FEW, PASSWORD, T_LIMIT, TIMED_REQUESTS, known_minus_unknown, name

CALLS = 100 if QUICK else 20_000
# The cheapest cost keeps the run short, and makes any other difference stand out the more.
DECOY, OLD_RECORD = (bcrypt.hashpw(each, bcrypt.gensalt(4)).decode() for each in (b"a", b"b"))
SITE, MOVING = Site("localhost"), Site("localhost", legacy=True, decoy=DECOY)
NAMES = [name(0), "ann", "bea", "cat"]
RECORD, FOUR_NAMES = (stand_in(SITE, name(0), PASSWORD, aliases=a).record for a in ([], NAMES))


def login(site: Site, password: str = PASSWORD) -> dict[str, str]:
    return stand_in(site, name(0), password, new=False).fields


def microseconds(call: Callable[[], object], calls: int = CALLS) -> float:
    return statistics.median(timeit.repeat(call, number=calls, repeat=5)) / calls * 1e6


def enumeration() -> None:
    def seconds(site: Site, fields: dict[str, str], own: str, leaky: bool, username: str) -> float:
        record = own if username in known else None
        start = time.perf_counter()
        if record or not leaky:
            site.check(fields, record)
        return time.perf_counter() - start

    known = {name(2 * number) for number in range(FEW)}
    rows = []
    for title, site, record in (
        ("An old record", MOVING, OLD_RECORD),
        ("A moved user, while `legacy` is on", MOVING, RECORD),
        ("One name", SITE, RECORD),
        ("Four names", SITE, FOUR_NAMES),
        ("A record of a bare hash", SITE, SITE.new_record({"hash": "ab" * 32})),
    ):
        rows.append([title])
        for leaky in (False, True):
            timed = partial(seconds, site, login(site, "wrong"), record, leaky)
            difference, t = known_minus_unknown(timed)
            rows[-1] += [
                f"{difference:+.2f}",
                f"{abs(t):.1f}, {verdict((abs(t) > T_LIMIT) == leaky)}",
            ]
    print_table(
        f"`Site.check`: known minus unknown users, {TIMED_REQUESTS:,} wrong logins each",
        ["Account", "µs", f"Welch's t (under {T_LIMIT})", "Leaky, µs", "Welch's t (over it)"],
        rows,
    )


def check_costs() -> None:
    rows = []
    for title, site, password, record, names in (
        ("The right password", SITE, PASSWORD, RECORD, NAMES[:1]),
        ("The same, for four names", SITE, PASSWORD, FOUR_NAMES, NAMES),
        ("A moved user, while `legacy` is on", MOVING, PASSWORD, RECORD, NAMES[:1]),
        ("A wrong password", SITE, "wrong", RECORD, NAMES[:1]),
        ("An unknown user", SITE, "wrong", None, []),
    ):
        cost = microseconds(partial(site.check, login(site, password), record, names=names))
        rows.append([title, f"{cost:.1f}, {verdict(cost < 50)}"])
    print_table("`Site.check`", ["Login", "µs (under 50)"], rows)


def worst_inputs() -> None:
    app = Flask(__name__)

    @app.post("/")
    def sign_in() -> str:
        try:
            username = SITE.username(request.form["username"])
        except ClipahaError as error:
            return str(error)
        return SITE.check(request.form, RECORD, names=[username]) or ""

    post = partial(app.test_client().post, "/")
    ordinary, run = login(SITE), "a" + "\u0344" * 16 + "\u0f73" * 16
    longest = stand_in(MOVING, name(0), "x" * 4096, aliases=NAMES).fields["hash"]
    costs = {
        title: microseconds(partial(post, data=ordinary | fields), CALLS // 100)
        for title, fields in {
            "An ordinary login": {},
            "The longest name": {"username": "\u00c9" * 512},
            "A name of 2,048 marks": {"username": "\u0344" * 1024 + "\u0f73" * 1024},
            "A name of 62 runs of 32 marks": {"username": run * 62},
            "A name that normalises to 18 times its length": {"username": "\ufdfa" * 2048},
            "Four names and a plaintext of 4 KB": {"hash": longest},
        }.items()
    }
    rows = []
    for title, cost in costs.items():
        ratio = cost / costs["An ordinary login"]
        rows.append([title, f"{cost:.0f}", f"{ratio:.1f}, {verdict(ratio <= 10)}"])
    print_table("A login request with the costliest input", ["Input", "µs", "Ratio (10)"], rows)


if __name__ == "__main__":
    enumeration()
    check_costs()
    worst_inputs()

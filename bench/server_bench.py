"""Logins per second, memory, a large import, and whether timing tells known users from unknown.

Each site is one gunicorn worker on SQLite, asked over loopback HTTP, one request at a time.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse
from pathlib import Path
from urllib.parse import urlencode

from sqlalchemy import text

import clipaha
from clipaha._internal.server.records import make_record
from clipaha_demo.settings import Settings
from clipaha_demo.storage.database import open_database
from report import QUICK, print_table, verdict
from server_rig import (
    FEW,
    FIRST_USER,
    PASSWORD,
    T_LIMIT,
    TIMED_REQUESTS,
    gunicorn,
    known_minus_unknown,
    name,
    request,
)

MANY = 10_000 if QUICK else 1_000_000
ROUNDS, LOGINS_PER_ROUND = (1, 50) if QUICK else (5, 300)
PARTS = ("import", "logins", "enumeration")


def fill(data: Path, count: int, hash: str) -> str:
    """Every user gets the first one's record; the server cannot tell."""
    engine, _ = open_database(Settings(data, level="low"))
    statement = """
        WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT :count)
        INSERT INTO users (username, record, kind, version, totp_step)
        SELECT 'user' || (:first + 2 * n) || '@example.com', :record, 'low', 1, 0 FROM numbers"""
    values = {"count": count, "first": FIRST_USER, "record": make_record(hash, "low")}
    with engine.connect() as db:
        db.exec_driver_sql("BEGIN")
        db.execute(text(statement), values)
        db.commit()
    engine.dispose()
    return str(data)


class Client:
    def __init__(self, port: int) -> None:
        self._port, self._headers = port, dict[str, str]()
        response, page = self._request("/login")
        self._headers["Cookie"] = response.headers["Set-Cookie"].split(";")[0]
        self._csrf_token = re.findall('name="csrf_token"[^>]* value="([^"]+)"', page)[0]

    def _request(self, path: str, form: str | None = None) -> tuple[HTTPResponse, str]:
        return request(self._port, path, self._headers, form)

    def seconds(self, path: str, status: int, **fields: str) -> float:
        body = urlencode({"csrf_token": self._csrf_token, **fields})
        start = time.perf_counter()
        response, _ = self._request(path, body)
        elapsed = time.perf_counter() - start
        assert response.status == status, f"{path} answered {response.status}"
        return elapsed

    def peak_megabytes(self) -> float:
        return int(self._request("/peak-bytes")[1]) / 1e6


@contextmanager
def serve(variant: str, *arguments: object) -> Iterator[Client]:
    with gunicorn(f"server_variants:{variant}{arguments!r}") as port:
        yield Client(port)


def logins(few: str, many: str, hash: str) -> None:
    with ExitStack() as stack:
        classic = stack.enter_context(serve("hashing_on_the_server", few))
        small, large = (stack.enter_context(serve("demo", data)) for data in (few, many))
        times: dict[Client, list[float]] = {classic: [], small: [], large: []}
        for _ in range(ROUNDS):
            times[classic].append(
                classic.seconds("/login", 303, username=name(0), password=PASSWORD)
            )
            for client, users in [(small, FEW), (large, MANY)] * LOGINS_PER_ROUND:
                username = name(2 * random.randrange(users))
                times[client].append(client.seconds("/login", 303, username=username, hash=hash))
        rate = {client: 1 / statistics.median(taken) for client, taken in times.items()}
        memory = {client: client.peak_megabytes() for client in times}

    titles = {
        classic: "Argon2id `low` on the server",
        small: f"Clipaha, {FEW:,} users",
        large: f"Clipaha, {MANY:,} users",
    }
    print_table(
        "Server: successful logins on one worker",
        ["Site", "Logins per second", "Peak MB"],
        [[title, f"{rate[each]:.2f}", f"{memory[each]:.0f}"] for each, title in titles.items()],
    )


def large_import(data: str, hash: str) -> None:
    """Signs in again and again while another process imports a table into the same site."""
    table, record = Path(data, "users.csv"), make_record(hash, "low")
    with table.open("w") as file:
        file.write("username,password\n")
        file.writelines(f"{name(2 * number + 1)},{record}\n" for number in range(MANY))
    command = [sys.executable, "-m", "clipaha_demo", f"--data={data}", "import", str(table)]
    with serve("demo", data) as client:
        start, longest = time.perf_counter(), 0.0
        importer = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        while not (ended := os.wait4(importer.pid, os.WNOHANG))[0]:
            longest = max(longest, client.seconds("/login", 303, username=name(0), hash=hash))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
    _, importer.returncode, usage = ended
    assert importer.returncode == 0
    mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    figures = [f"{mib:.0f}, {verdict(mib < 300)}", f"{longest:.2f}, {verdict(longest < 1)}"]
    print_table(
        f"Server: importing {MANY:,} users beside the running site",
        ["Seconds", "Peak MiB (under 300)", "Longest login, seconds (under 1)"],
        [[f"{seconds:.0f}", *figures]],
    )


def compare(client: Client, path: str, status: int, **fields: str) -> tuple[float, float]:
    return known_minus_unknown(lambda user: client.seconds(path, status, username=user, **fields))


def enumeration(data: str) -> None:
    rows = []
    routes = [
        ("/login", 401, {"hash": "ab" * 32, "code": "123456"}),
        ("/register", 303, {"hash": "ab" * 32}),
        ("/reset", 303, {}),
    ]
    with serve("demo", data, False) as real, serve("leaky", data) as leaky:
        for path, status, fields in routes:
            row = [f"`{path}`"]
            for client in (real, leaky):
                microseconds, t = compare(client, path, status, **fields)
                as_expected = (abs(t) < T_LIMIT) == (client is real)
                row += [f"{microseconds:+.0f}", f"{abs(t):.1f}, {verdict(as_expected)}"]
            rows.append(row)
    print_table(
        f"Server: known minus unknown users, {TIMED_REQUESTS:,} requests each",
        ["Route", "Demo, µs", f"Welch's t (under {T_LIMIT})", "Leaky, µs", "Welch's t (over it)"],
        rows,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="run only these")
    parser.add_argument("--quick", action="store_true", help="a smoke run")
    # `npm run bench` hands the same flags to every benchmark.
    parts = parser.parse_known_args()[0].parts
    with tempfile.TemporaryDirectory() as folder:
        if "import" in parts:
            # A child inherits its parent's peak memory, so this comes before any real hash.
            large_import(fill(Path(folder, "import"), FEW, "ab" * 32), "ab" * 32)
        hash = clipaha.hash(id="localhost", username=name(0), password=PASSWORD, level="low")
        few = fill(Path(folder, "few"), FEW, hash)
        if "logins" in parts:
            logins(few, fill(Path(folder, "many"), MANY, hash), hash)
        if "enumeration" in parts:
            enumeration(few)


if __name__ == "__main__":
    main()

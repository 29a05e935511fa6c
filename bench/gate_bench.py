"""The gate beside Caddy's own basic_auth at its default cost, both asked through one Caddy.

Each wrong password comes under a new name and from a new address, so the throttle refuses none and
every one is checked. The clients run on the same cores as the servers.
"""

import itertools
import multiprocessing
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from ipaddress import IPv4Address
from pathlib import Path
from random import randrange
from urllib.parse import urlencode

from sqlalchemy import insert

from clipaha import Site
from clipaha.testing import stand_in
from clipaha_demo.settings import Settings
from clipaha_demo.storage import tables, users
from clipaha_demo.storage.database import open_database
from report import QUICK, print_table, verdict
from server_rig import PASSWORD, request

SECONDS, SAMPLES, MANY = (1, 20, 1_000) if QUICK else (10, 500, 100_000)
FLOODERS = 4
SITE, APP = Site("auth.test"), "http://app.test"
Ask = Callable[[int], object]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(command: list[str], port: int, folder: Path) -> Iterator[int]:
    """Yields the process's id once it listens."""
    quiet, env = subprocess.DEVNULL, {**os.environ, "XDG_CONFIG_HOME": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=quiet, stderr=quiet) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield process.pid
        finally:
            process.terminate()


def add_sessions(data: Path, count: int) -> None:
    """One user with `count` sessions, whose passes are the numbers from 0."""
    engine, _ = open_database(Settings(data, url="http://auth.test"))
    digests = [tables.digest(str(number)) for number in range(count)]
    with engine.begin() as db:
        users.add(db, "ann", stand_in(SITE, "ann", PASSWORD).record)
        sessions = [{"digest": each, "user_id": 1, "expires": 2**40} for each in digests]
        db.execute(insert(tables.sessions), sessions)
        passes = [{"digest": each, "session": each, "origin": APP} for each in digests]
        db.execute(insert(tables.passes), passes)
    engine.dispose()


def gate(folder: Path, port: int, sessions: int) -> AbstractContextManager[int]:
    add_sessions(folder / str(port), sessions)
    flags = ["--url=http://auth.test", f"--protect={APP}", "--proxies=2"]
    command = [sys.executable, "-m", "clipaha_gate", f"--data={port}", f"--port={port}", *flags]
    return running(command, port, folder)


def caddy(folder: Path, port: int, gate_port: int) -> AbstractContextManager[int]:
    record = subprocess.check_output(["caddy", "hash-password", "-p", PASSWORD], text=True).strip()
    Path(folder, "Caddyfile").write_text(f"""{{
        admin off
        default_bind 127.0.0.1
        http_port {port}
        servers {{
            trusted_proxies static 127.0.0.1
        }}
    }}
    http://auth.test {{
        reverse_proxy 127.0.0.1:{gate_port}
    }}
    http://app.test {{
        forward_auth 127.0.0.1:{gate_port} {{
            uri /verify
        }}
        respond ok
    }}
    http://basic.test {{
        basic_auth {{
            ann {record}
        }}
        respond ok
    }}""")
    return running(["caddy", "run"], port, folder)


def expect(status: int, port: int, path: str, headers: dict[str, str], form: str | None) -> None:
    response, _ = request(port, path, headers, form)
    assert response.status == status, f"{path} answered {response.status}"


def basic(port: int, password: str, status: int) -> None:
    header = f"Basic {b64encode(f'ann:{password}'.encode()).decode()}"
    expect(status, port, "/", {"Host": "basic.test", "Authorization": header}, None)


def guesses_at_gate(port: int) -> Ask:
    response, page = request(port, "/login", {"Host": "auth.test"})
    headers = {"Host": "auth.test", "Cookie": response.headers["Set-Cookie"].split(";")[0]}
    token = re.findall('name="csrf_token" value="([^"]+)"', page)[0]

    def guess(number: int) -> None:
        fields = {"csrf_token": token, **stand_in(SITE, f"u{number}", "wrong", new=False).fields}
        address = {"X-Forwarded-For": str(IPv4Address("10.0.0.0") + number)}
        expect(401, port, "/login", headers | address, urlencode(fields))

    return guess


def milliseconds(ask: Ask, number: int) -> float:
    start = time.perf_counter()
    ask(number)
    return 1000 * (time.perf_counter() - start)


def under_flood(guess: Ask, signed_in: Ask, pid: int) -> tuple[float, float, float]:
    """Returns guesses a second, a signed-in request's slow-down, and the server's peak MiB."""
    signed_in(0)
    quiet = statistics.median(milliseconds(signed_in, 0) for _ in range(SAMPLES))
    processes = multiprocessing.get_context("fork")
    done, began = processes.Value("i", 0), time.monotonic()

    def flood(first: int) -> None:
        for number in itertools.count(first, FLOODERS):
            if time.monotonic() > began + SECONDS:
                return
            guess(number)
            with done.get_lock():
                done.value += 1

    flooders = [processes.Process(target=flood, args=[first]) for first in range(FLOODERS)]
    for flooder in flooders:
        flooder.start()
    times = []
    while time.monotonic() < began + SECONDS:
        time.sleep(0.02)
        times.append(milliseconds(signed_in, 0))
    for flooder in flooders:
        flooder.join()
        assert flooder.exitcode == 0
    peak = int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024
    return done.value / (time.monotonic() - began), statistics.median(times) / quiet, peak


def verify(port: int, number: int) -> None:
    named = {"X-Forwarded-Proto": "http", "X-Forwarded-Host": "app.test", "X-Forwarded-Uri": "/"}
    expect(200, port, "/verify", {**named, "Cookie": f"clipaha_pass_80={number}"}, None)


def main() -> None:
    port, few_port, many_port = free_port(), free_port(), free_port()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        gate_pid = stack.enter_context(gate(folder, few_port, 10))
        stack.enter_context(gate(folder, many_port, MANY))
        caddy_pid = stack.enter_context(caddy(folder, port, few_port))

        asks = {10: partial(verify, few_port), MANY: partial(verify, many_port)}
        rounds = [
            [milliseconds(ask, randrange(count)) for count, ask in asks.items()]
            for _ in range(SAMPLES)
        ]
        few, many = map(statistics.median, zip(*rounds, strict=True))

        with_pass = {"Host": "app.test", "Cookie": "clipaha_pass_80=0"}
        rate, slower, peak = under_flood(
            guesses_at_gate(port), lambda _: expect(200, port, "/", with_pass, None), gate_pid
        )
        theirs = under_flood(
            lambda number: basic(port, str(number), 401),
            lambda _: basic(port, PASSWORD, 200),
            caddy_pid,
        )

    ratio = rate / theirs[0]
    targets = {
        "Logins a second": f"{ratio:.0f} times (100): {verdict(ratio >= 100)}",
        "A signed-in request's time, against quiet": f"3: {verdict(slower <= 3)}",
        "Peak memory, MiB": f"120: {verdict(peak < 120)}",
    }
    columns = zip(targets, (rate, slower, peak), theirs, targets.values(), strict=True)
    print_table(
        f"A flood of wrong passwords from {FLOODERS} clients, for {SECONDS} s",
        ["Measure", "The gate", "basic_auth", "Target"],
        [[title, f"{ours:.1f}", f"{other:.1f}", target] for title, ours, other, target in columns],
    )
    print_table(
        "`/verify`",
        ["10 sessions, ms", f"{MANY:,} sessions, ms", "Ratio (1)"],
        [[f"{few:.2f}", f"{many:.2f}", f"{many / few:.2f}"]],
    )


if __name__ == "__main__":
    main()

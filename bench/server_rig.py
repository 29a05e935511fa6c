"""What the servers' benchmarks share: users' names, a gunicorn worker, and Welch's test."""

import http.client
import math
import random
import socket
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from report import QUICK

FEW = 1_000
FIRST_USER = 10_000_000
PASSWORD = "correct horse battery staple"
TIMED_REQUESTS = 100 if QUICK else 10_000
T_LIMIT = 4.5


def name(number: int) -> str:
    """Even numbers have accounts. Odd ones are as long, and fall between them in the index."""
    return f"user{FIRST_USER + number}@example.com"


@contextmanager
def gunicorn(app: str) -> Iterator[int]:
    """Runs one worker of an app in this folder, and yields its port on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, descriptor = listener.getsockname()[1], listener.fileno()
        flags = [f"--bind=fd://{descriptor}", "--log-level=error", "--no-control-socket"]
        command = [sys.executable, "-m", "gunicorn", *flags, app]
        server = subprocess.Popen(command, cwd=Path(__file__).parent, pass_fds=[descriptor])
    try:
        yield port
    finally:
        server.terminate()
        server.wait()


def request(
    port: int, path: str, headers: dict[str, str], form: str | None = None
) -> tuple[http.client.HTTPResponse, str]:
    """Posts the form, or gets the page if there is none, on a connection of its own."""
    headers = {"Content-Type": "application/x-www-form-urlencoded", **headers}
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET" if form is None else "POST", path, form, headers)
        response = connection.getresponse()
        return response, response.read().decode()


def known_minus_unknown(seconds: Callable[[str], float]) -> tuple[float, float]:
    """Times a shuffle of known and unknown names. Returns the difference in µs, and Welch's t."""
    order = [0, 1] * (TIMED_REQUESTS // 2)
    random.shuffle(order)
    seconds(name(0))
    known, unknown = samples = (list[float](), list[float]())
    for odd in order:
        samples[odd].append(seconds(name(2 * random.randrange(FEW) + odd)))
    difference = statistics.fmean(known) - statistics.fmean(unknown)
    error = math.sqrt(sum(statistics.variance(sample) / len(sample) for sample in samples))
    return difference * 1e6, difference / error

"""The ESP8266 port on MicroPython's unix port: heap, flash, logins a second, the hash's share."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from report import QUICK, print_table, verdict

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "server-demo/esp8266"), str(ROOT / "tests/device")]

from deploy.accounts import ACCOUNTS_FILE  # noqa: E402
from device_support import (  # noqa: E402
    HASH,
    OTHER_HASH,
    Device,
    board_files,
    flash_bytes,
    read_reply,
    run_micropython,
    sample_accounts,
)

KIB = 1024
LOGINS = 400 if QUICK else 10_000
# The same program as the example, with one more route.
REPORT_HEAP = b"    import gc\n    gc.collect()\n    return text(str(gc.mem_alloc()))"

TIME_CRYPTOGRAPHY = """
import time
from clipaha_device import sha256, verify
secret, nonce = bytes(32), bytes(16)
for work in (lambda: sha256(secret), lambda: verify(secret, nonce, b"admin", secret, b"")):
    began = time.ticks_us()
    for _ in range(5000):
        work()
    print(time.ticks_diff(time.ticks_us(), began) / 5000)
"""


def start(folder: Path, heap: int = 32 * KIB, main: bytes | None = None) -> Device:
    files = {ACCOUNTS_FILE: bytes(sample_accounts()), "main.py": main or board_files()["main.py"]}
    return Device(folder, heap, files)


def five_at_once(device: Device, messages: list[bytes]) -> list[int]:
    """Holds five requests open, each a byte short, before letting any finish."""
    with ExitStack() as stack:
        connections = [stack.enter_context(device.connect()) for _ in messages]
        for part in (slice(-1), slice(-1, None)):
            for connection, message in zip(connections, messages, strict=True):
                connection.sendall(message[part])
            time.sleep(0.005)
        replies = [read_reply(connection) for connection in connections]
    assert all(reply.status == 303 or len(reply.body) > KIB for reply in replies)
    return [reply.status for reply in replies]


def works(folder: Path, heap: int) -> bool:
    """Every route, with all eight sessions in use and five connections at a time."""
    with start(folder, heap) as device:
        try:
            assert device.register().status == 200
            for _ in range(3 if QUICK else 20):
                logins = [device.message("/login", device.proof()) for _ in range(5)]
                assert five_at_once(device, logins) == [303] * 5
                cookie = device.login().cookie
                paths = ("/status", "/clipaha.js", "/login", "/register", "/password")
                pages = [device.message(path, Cookie=cookie) for path in paths]
                assert five_at_once(device, pages) == [200] * 5
            assert device.login(secret=OTHER_HASH).status == 401
            assert device.ask("/password", device.proof(new_secret=HASH)).status == 303
        except (AssertionError, OSError, KeyError, ValueError):
            return False
        return "Error" not in device.log


def smallest_heap(folder: Path) -> int:
    """In KiB. It steps down, because luck with fragmentation can make one smaller size work."""
    kib = 33
    while works(folder, (kib - 1) * KIB):
        kib -= 1
    assert kib <= 32, "It does not work in 32 KiB."
    return kib


def heap_in_use(device: Device) -> int:
    return int(device.ask("/heap", Cookie=device.login().cookie).text)


def login_milliseconds(device: Device) -> float:
    """The POST alone, from connecting to the end of the answer."""
    message = device.message("/login", device.proof())
    began = time.perf_counter()
    assert device.send(message).status == 303
    return 1000 * (time.perf_counter() - began)


def logins_per_second(device: Device, clients: int) -> float:
    count = LOGINS // 5
    began = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        assert set(pool.map(lambda _: device.login().status, range(count))) == {303}
    return count / (time.perf_counter() - began)


def measure(folder: Path) -> list[tuple[str, str, str]]:
    heap = smallest_heap(folder)
    flash = flash_bytes(folder)
    with start(folder) as device:
        alone, together = logins_per_second(device, 1), logins_per_second(device, 5)
        login = median(login_milliseconds(device) for _ in range(LOGINS // 10))
        with device.connect(), device.connect(), device.connect(), device.connect():
            beside_idle = median(login_milliseconds(device) for _ in range(LOGINS // 10))
    digest, proof = map(float, run_micropython(folder, TIME_CRYPTOGRAPHY).split())

    reporting = board_files()["main.py"].replace(b"    return None", REPORT_HEAP)
    with start(folder, main=reporting) as device:
        samples = []
        for _ in range(10):
            assert all(device.login().status == 303 for _ in range(LOGINS // 10))
            samples.append(heap_in_use(device))
    growth = median(samples[-3:]) - median(samples[:3])

    return [
        ("Smallest heap, 5 connections", f"{heap} KiB", f"24 KiB: {verdict(heap <= 24)}"),
        ("Left of 32 KiB for an app, beside the example", f"{32 - heap} KiB", ""),
        (
            f"Heap in use, at ten points of {LOGINS:,} logins",
            f"{min(samples):,} to {max(samples):,} bytes, {growth:+,.0f} from first to last",
            f"flat: {verdict(growth <= 256)}",
        ),
        ("Flash on littlefs, 16 accounts", f"{flash:,} bytes", f"160 KB: {verdict(flash <= 16e4)}"),
        ("Logins a second (nonce and POST), 1 client", f"{alone:,.0f}", ""),
        ("Logins a second, 5 clients", f"{together:,.0f}", ""),
        ("A login's POST, median", f"{login:.2f} ms", ""),
        ("The same beside 4 idle clients", f"{beside_idle / login:.2f} times as long", ""),
        ("The verifier's SHA-256, share of the POST", f"{digest / login / 10:.1f}%", "paper: 3.7%"),
        ("The whole proof, share of the POST", f"{proof / login / 10:.1f}%", ""),
    ]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        rows = measure(Path(scratch))
    title = "The device's code on MicroPython's unix port, not on a board"
    print_table(title, ("Measure", "Result", "Target"), rows)

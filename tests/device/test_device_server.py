"""The HTTP server under slow, idle, greedy and malformed clients."""

import gzip
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from deploy.accounts import ACCOUNTS_FILE, PASSWORD
from deploy.firmware import DIST, PORT
from device_support import (
    HASH,
    HEAP,
    OTHER_HASH,
    ROOMY_HEAP,
    board_files,
    read_reply,
    run_micropython,
    sample_accounts,
    until,
)

pytestmark = pytest.mark.needs("micropython")
roomy = pytest.mark.parametrize("device", [ROOMY_HEAP], indirect=True, ids=["roomy"])


def is_open(connection):
    connection.setblocking(False)
    try:
        return connection.recv(1) != b""
    except BlockingIOError:
        return True
    except ConnectionError:
        return False
    finally:
        connection.settimeout(60)


def test_the_script_comes_gzipped_and_whole(device):
    reply = device.ask("/clipaha.js")
    assert reply.headers["Content-Encoding"] == "gzip"
    assert gzip.decompress(reply.body) == (DIST / "clipaha.js").read_bytes()


@pytest.mark.parametrize(
    "path",
    [
        "/clipaha-accounts",
        "/../clipaha-settings.json",
        "/../www/clipaha.js",
        "/status.html",
        "/log.csv",
    ],
)
def test_no_other_file_is_served(device, path):
    (device.folder / "www/log.csv.gz").write_bytes(gzip.compress(b"private"))
    assert device.ask(path).status == 401
    assert device.ask(path, Cookie=device.login().cookie).status == 404


@roomy
def test_a_login_goes_through_between_the_bytes_of_a_slow_one(device):
    message = device.message("/login", device.proof())
    with device.connect() as idle:
        slow = device.connect()
        slow.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for index, byte in enumerate(message):
            slow.send(bytes([byte]))
            if index % 40 == 0:
                assert device.login().status == 303
        assert read_reply(slow).status == 303
        assert is_open(idle)


@roomy
@pytest.mark.parametrize("opening", [b"", b"GET / HT"], ids=["idle", "slow"])
def test_a_newcomer_takes_the_place_of_the_stalest_client(device, opening):
    with ExitStack() as stack:
        crowd = [stack.enter_context(device.connect()) for _ in range(12)]
        for connection in crowd:
            with suppress(ConnectionError):
                connection.send(opening)
        assert device.login().status == 303
        # The newest of the crowd has not run out of time, so the login did not wait for that.
        assert not is_open(crowd[0])
        assert is_open(crowd[-1])


def test_a_client_that_never_finishes_is_dropped(rigged):
    cookie = rigged.login().cookie
    with rigged.connect() as idle:
        rigged.ask("/skip?seconds=11", Cookie=cookie)
        assert idle.recv(1) == b""


@pytest.mark.parametrize("device", [HEAP, ROOMY_HEAP], indirect=True)
def test_five_clients_at_once_all_sign_in(device):
    with ThreadPoolExecutor(5) as pool:
        # A place is given up only for a sixth client, which this pool never has.
        replies = pool.map(lambda _: device.login().status, range(40))
        assert list(replies) == [303] * 40


def test_full_tables_and_a_crowd_of_the_largest_requests_keep_nobody_out(start_device):
    device = start_device(heap=ROOMY_HEAP)
    for _ in range(8):
        cookie = device.login().cookie
    for number in range(19):
        device.login(f"user{number}")
    form = {f"field{number}": "x" * 55 for number in range(8)}
    host = "lamp:" + "8" * 105
    message = device.message(
        "/" + "p" * 110, form, Host=host, Origin=f"http://{host}", Cookie=cookie, Padding="x" * 7000
    )
    assert device.send(message).status == 404
    for _ in range(5):
        with ExitStack() as stack:
            for connection in [stack.enter_context(device.connect()) for _ in range(5)]:
                connection.sendall(message[:-1])
            assert device.login().status == 303


@pytest.mark.parametrize("heap", range(HEAP, ROOMY_HEAP + 1, 1024))
def test_five_of_the_largest_requests_are_all_answered_whatever_room_there_is(start_device, heap):
    accounts, names = sample_accounts(), [f"{number}".ljust(64, '"') for number in range(8)]
    for name in names:
        accounts.put(name, PASSWORD, HASH)
    echo = board_files()["main.py"].replace(b"return None", b"return page('status.html', values)")
    device = start_device(heap=heap, files={ACCOUNTS_FILE: bytes(accounts), "main.py": echo})
    cookie = [device.login(name).cookie for name in names][-1]
    host = "lamp:" + "8" * 105
    headers = {"Host": host, "Origin": f"http://{host}", "Cookie": cookie}

    for secret, status in (HASH, 303), (OTHER_HASH, 401):
        form = device.proof(names[0], secret, HASH) | {f"f{n}": "x" * 24 for n in range(4)}
        assert device.ask("/password?" + "q" * 100, form, **headers).status == status
    form = {f"field{number}": "x" * 55 for number in range(8)}
    message = device.message("/" + "p" * 110, form, **headers)
    for _ in range(4):
        crowd = [device.connect() for _ in range(5)]
        for part in slice(0), slice(-1), slice(-1, None):
            for connection in crowd:
                connection.sendall(message[part])
            time.sleep(0.02)
        assert [read_reply(connection).status for connection in crowd] == [200] * 5
    assert "Error" not in device.log


def test_sessions_take_no_more_heap_as_they_come(tmp_path):
    code = """
from clipaha_device import start_session
def used():
    gc.collect()
    return gc.mem_alloc()
before = used()
for number in range(20):
    start_session(b"cookie", b"peer", b"%64d" % number, 1, False)
print(used() - before)
"""
    assert int(run_micropython(tmp_path, code)) < 300


def test_clients_that_hang_up_leak_nothing(device):
    for _ in range(200):
        with device.connect() as connection:
            connection.sendall(device.message("/clipaha.js"))
            connection.recv(1)
    assert device.login().status == 303


@pytest.mark.parametrize(
    "template",
    ["{big}; {ours}", "{ours}; {big}", "a=1; {big};{ours}; {big}", "x=\xff\xfe; {ours}"],
)
def test_other_apps_cookies_do_not_matter(device, template):
    cookie = template.format(big="other=" + "x" * 1100, ours=device.login().cookie)
    assert device.ask("/status", Cookie=cookie).status == 200


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (b"GET /" + b"x" * 200 + b" HTTP/1.1\r\n", "128 bytes"),
        (b"GET / HTTP/1.1\r\n" + b"X: y\r\n" * 2000, "8192 bytes"),
        (b"x" * 50_000, "8192 bytes"),
        (b"POST / HTTP/1.1\r\nContent-Length: 513\r\n\r\n", "512 bytes"),
        (b"POST / HTTP/1.1\r\nContent-Length: " + b"9" * 40 + b"\r\n\r\n", "512 bytes"),
        (b"POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", "malformed"),
        (b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n", "Content-Length"),
        (b"POST / HTTP/1.1\r\nContent-Type: application/json\r\n", "URL-encoded"),
        (b"GET / HTTP/1.1\r\nHost: lamp\r\nHost: evil.test\r\n", "malformed"),
        (b"GET / HTTP/1.1\r\nHost: lamp" + b" " * 200 + b".evil.test\r\n", "malformed"),
        (b"GET /?a=1&a=2 HTTP/1.1\r\n\r\n", "each once"),
        (b"GET /?a&b&c&d&e&f&g&h&i HTTP/1.1\r\n\r\n", "8 fields"),
        (b"GET /?a=%4 HTTP/1.1\r\n\r\n", "malformed"),
        (b"GET /?a=% HTTP/1.1\r\n\r\n", "malformed"),
        (b"GET /?a=%ff HTTP/1.1\r\n\r\n", "not UTF-8"),
        (b"\x16\x03\x01\x02\x00\x01\xfc\n", "malformed"),
        (b"DELETE / HTTP/1.1\r\n", "GET or POST"),
    ],
    ids=lambda value: repr(value[:40]),
)
def test_a_bad_request_is_refused_before_it_ends(device, message, cause):
    reply = device.send(message)
    assert reply.status == (405 if message.startswith(b"DELETE") else 400)
    assert cause in reply.text


def test_a_run_of_separators_takes_no_more_heap_than_other_text(device):
    cookie = [device.login().cookie for _ in range(8)][-1]
    for run in ";" * 1500, ";x" * 750:
        assert device.ask("/status", Cookie=f"{run};{cookie};{run}").status == 200
    assert device.ask("/status", Host=":x" * 55).status == 403
    assert device.ask("/" + " x" * 50).status == 400


FULL_FORMS = {
    "escapes": ("state=" + "%D1%8F" * 84, "я" * 84),
    "pluses": ("state=" + "+" * 506, " " * 506),
    "markup": ("state=" + '"' * 506, "&#34;" * 506),
    "equals": ("state=" + "=" * 506, "=" * 506),
    "letters": ("state=" + "я" * 253, "я" * 253),
    "separators": ("&" * 505 + "state=x", "x"),
    "fields": ("".join(f"{n}={'%41' * 21}&" for n in range(7)) + "state=x", "x"),
}


def test_every_full_form_is_read_and_shown_with_the_tables_full(start_device):
    echo = board_files()["main.py"].replace(
        b"return None", b"return page('status.html', {'led': request.fields['state']})"
    )
    device = start_device(files={"main.py": echo})
    cookie = [device.login().cookie for _ in range(8)][-1]
    for form, shown in [*FULL_FORMS.values()] * 5:
        head = device.message("/echo", {}, Cookie=cookie)
        body = form.encode()
        reply = device.send(head.replace(b"Length: 0", b"Length: %d" % len(body)) + body)
        assert f"The LED is {shown}</h1>" in reply.text
    assert "Error" not in device.log


def test_a_lack_of_memory_in_the_app_or_the_parser_is_a_503(rigged):
    cookie = rigged.login().cookie
    in_app = rigged.ask("/greedy", Cookie=cookie)
    assert rigged.ask("/starve", Cookie=cookie).status == 200
    for reply in in_app, rigged.ask("/led", {"state": "on"}, Cookie=cookie):
        assert reply.status == 503 and "short of memory" in reply.text


def test_a_client_that_pauses_as_long_as_the_chips_tcp_keeps_its_place_in_a_crowd(rigged):
    cookie = rigged.login().cookie
    rigged.ask("/freeze", Cookie=cookie)
    with ExitStack() as stack:
        paused = stack.enter_context(rigged.connect())
        rigged.ask("/skip?seconds=0.4", Cookie=cookie)
        crowd = [stack.enter_context(rigged.connect()) for _ in range(5)]
        turns = rigged.log.count("turn")
        until(lambda: rigged.log.count("turn") > turns + 10)
        assert is_open(paused) and all(map(is_open, crowd))


def test_every_message_that_the_code_names_has_a_text():
    source = "".join(path.read_text() for path in (PORT / "clipaha_device").glob("*.py"))
    used = set(re.findall(r'(?:Refusal\(\w+, |message\()"([\w-]+)"', source))
    lines = (PORT / "pages/messages.txt").read_text().splitlines()
    assert used == {line.split(":")[0] for line in lines}


def test_a_fault_of_the_app_is_a_500_and_the_device_lives_on(rigged):
    cookie = rigged.login().cookie
    assert rigged.ask("/fail", Cookie=cookie).status == 500
    assert "the app's own fault" in rigged.log
    assert cookie.split("=")[1] not in rigged.log
    for path, cause in ("/typo", "ENOENT"), ("/number", "'encode'"), ("/bare", "iterator"):
        assert rigged.ask(path, Cookie=cookie).status == 500
        assert cause in rigged.log
    rigged.ask("/sensor", Cookie=cookie)
    until(lambda: "the sensor's own fault" in rigged.log)
    assert rigged.ask("/redirect?to=/%0d%0aSet-Cookie:+x", Cookie=cookie).status == 500
    assert rigged.ask("/redirect?to=/x", Cookie=cookie).status == 303


def test_the_app_gets_its_turn_while_nobody_calls(rigged):
    cookie = rigged.login().cookie
    assert int(rigged.ask("/", Cookie=cookie).text) < int(rigged.ask("/", Cookie=cookie).text)


def test_it_follows_its_address_when_that_changes(rigged):
    rigged.connect(peer=2).close()  # Skips the test where there is no such address.
    rigged.ask("/move", Cookie=rigged.login().cookie)
    until(lambda: "127.0.0.2" in rigged.log)
    for host, status in (("127.0.0.2", 200), ("127.0.0.1", 403)):
        connection = socket.create_connection(("127.0.0.2", rigged.port))
        connection.sendall(rigged.message("/", Host=host))
        assert read_reply(connection).status == status

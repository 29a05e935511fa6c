"""The installed host's standard streams, under good and bad input."""

import json
import struct
from pathlib import Path
from typing import get_args

import pytest
from host_home import Home, Host, Refused, frame, split_frames

from clipaha_host.errors import Code
from clipaha_host.protocol import ACTIONS
from clipaha_host.server import answer

LIST = {"version": 2, "serial": 7, "action": "list", "origin": "https://a.com"}
LIST |= {"managers": ["keepassxc", "pass", "bitwarden"]}
EMPTY = {"version": 2, "serial": 7, "result": {"entries": [], "managers": []}}
GET = {**LIST, "action": "get", "manager": "pass", "key": "a.com", "id": "a.com"}
GET |= {"text": "standard", "level": "low", "previousLevels": [], "otherNames": False}
GET |= {"username": "", "confirmed": False, "masterPassword": ""}
STORE = {**LIST, "action": "store", "ticket": "0" * 32, "hash": None, "withdraw": False}


@pytest.fixture(scope="module")
def home():
    home = Home()
    home.install("--manager=pass")
    yield home
    home.close()


def replies(home, stream):
    done = home.run(home.launcher, stdin=stream)
    assert done.stderr == b""
    return split_frames(done.stdout)


def test_a_request_may_arrive_byte_by_byte(home):
    with Host(home) as host:
        # Once it has answered, the host is waiting for each byte rather than still starting.
        host.call("status")
        for byte in frame(LIST):
            host.process.stdin.write(bytes([byte]))
            host.process.stdin.flush()
        assert host.receive() == EMPTY["result"]


def test_requests_may_arrive_run_together(home):
    answers = replies(home, b"".join(frame({**LIST, "serial": n}) for n in range(50)))
    assert sorted(reply["serial"] for reply in answers) == list(range(50))


@pytest.mark.parametrize(
    ("stream", "code"),
    [
        (b"\1\0", "bad-frame"),
        (frame(LIST)[:-1], "bad-frame"),
        (struct.pack("=I", 256 * 1024 + 1), "too-large"),
        (b"GET / HTTP/1.1\r\n\r\n", "too-large"),
    ],
)
def test_a_broken_stream_gets_one_named_error(home, stream, code):
    (reply,) = replies(home, stream)
    assert (reply["serial"], reply["error"]["code"]) == (None, code)


def test_a_bad_request_does_not_spoil_the_next(home):
    largest = json.dumps(LIST).encode().ljust(256 * 1024)
    answers = replies(home, frame(b"") + frame(b"\xff{") + frame(largest))
    assert len(answers) == 3
    assert EMPTY in answers


@pytest.mark.parametrize(
    ("request_", "serial", "code"),
    [
        (b"[" * 100_000, None, "bad-frame"),
        (b'{"serial":' + b"9" * 10_000 + b"}", None, "bad-frame"),
        ([LIST], None, "bad-frame"),
        ({**LIST, "serial": True}, None, "bad-frame"),
        ({**LIST, "version": 1}, 7, "version"),
        ({**LIST, "version": 3}, 7, "version"),
        ({**LIST, "managers": ["another"]}, 7, "bad-frame"),
        ({**LIST, "action": "dump"}, 7, "bad-frame"),
        ({**LIST, "action": ["list"]}, 7, "bad-frame"),
        ({**LIST, "origin": "null"}, 7, "bad-frame"),
        ({**LIST, "origin": "https://a.com/path"}, 7, "bad-frame"),
        ({**LIST, "origin": "https://a.com\n"}, 7, "bad-frame"),
        ({**LIST, "origin": "keepassxc://by-path/Root"}, 7, "bad-frame"),
        ({**GET, "key": "a\0"}, 7, "bad-frame"),
        ({**GET, "key": "k" * 4097}, 7, "bad-frame"),
        ({**GET, "id": "\ud800"}, 7, "bad-frame"),
        ({**GET, "confirmed": "false"}, 7, "bad-frame"),
        ({**GET, "level": None}, 7, "bad-frame"),
        ({**GET, "previousLevels": None}, 7, "bad-frame"),
        ({**STORE, "hash": "x\nlogin: y"}, 7, "bad-frame"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_a_bad_request_is_refused_before_it_is_run(request_, serial, code):
    (reply,) = split_frames(answer(frame(request_)[4:], lambda _: {}))
    assert (reply["serial"], reply["error"]["code"]) == (serial, code)


@pytest.mark.parametrize("request_", [GET, STORE])
def test_no_field_may_be_left_out(request_):
    def reply(fields):
        return split_frames(answer(frame(fields)[4:], lambda _: {}))[0]

    assert "result" in reply(request_)
    for field in ACTIONS[request_["action"]]:
        others = {name: value for name, value in request_.items() if name != field}
        assert field in reply(others)["error"]["message"]


def test_an_answer_too_long_for_a_browser_becomes_an_error():
    (reply,) = split_frames(answer(frame(LIST)[4:], lambda _: {"entries": "x" * 2_000_000}))
    assert reply["error"]["code"] == "too-large"


def test_an_unforeseen_exception_shows_none_of_its_text():
    def fail(_):
        raise KeyError("hunter2")

    (reply,) = split_frames(answer(frame(LIST)[4:], fail))
    assert reply["error"] == {"code": "failed", "message": "The host met an unexpected KeyError."}


def test_the_extension_knows_every_error():
    known = (Path(__file__).parents[2] / "extension/host/errors.ts").read_text()
    assert [code for code in get_args(Code) if f'"{code}",' not in known] == []


def test_a_stray_print_does_not_reach_the_browser(home):
    noisy = (
        "from clipaha_host import server\n"
        "server.Actions.run = lambda *_: print('banner', flush=True) or {}\n"
        "server.main()"
    )
    (reply,) = split_frames(home.run("python", "-c", noisy, stdin=frame(LIST)).stdout)
    assert reply["result"] == {}


def test_a_manager_that_is_turned_off_is_not_asked(home):
    with Host(home) as host, pytest.raises(Refused, match="turned-off: KeePassXC is turned off"):
        host.call("unlock", manager="keepassxc", masterPassword="")


def test_the_advice_for_turning_a_manager_on_turns_no_other_off(home):
    home.settings.write_text('{"version": 1, "managers": ["pass"]}')
    with Host(home) as host, pytest.raises(Refused, match="--manager pass --manager keepassxc"):
        host.call("unlock", manager="keepassxc", masterPassword="")


def test_each_problem_names_its_manager_once(home):
    with Host(home) as host:
        states = host.call("status")["managers"]
    messages = [state["problem"]["message"] for state in states]
    assert [messages[0].count("KeePassXC"), messages[2].count("Bitwarden")] == [1, 1]


def test_a_listing_loads_nothing_that_only_a_sign_in_needs(home):
    listing = (
        "import sys\n"
        "from clipaha_host import server\n"
        "server.main()\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    loaded = home.run("python", "-c", listing, stdin=frame(LIST)).stderr.decode().split()
    assert "clipaha_host.managers.password_store" in loaded
    assert {"dataclasses", "nacl", "yaml", "logging", "http.client"}.isdisjoint(loaded)

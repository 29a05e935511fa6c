"""Nonces, throttling, expiry, and the checks of Host and Origin."""

import pytest
from device_support import OTHER_HASH

pytestmark = pytest.mark.needs("micropython")


def skip(device, seconds):
    cookie = device.login("иван", OTHER_HASH).cookie
    assert device.ask(f"/skip?seconds={seconds}", Cookie=cookie).status == 200


def test_a_nonce_is_spent_by_a_wrong_proof_too(device):
    nonce = device.ask("/nonce").text
    assert device.ask("/login", device.proof(secret=OTHER_HASH, nonce=nonce)).status == 401
    assert device.ask("/login", device.proof(nonce=nonce)).status == 401


@pytest.mark.parametrize("digit", [0, 7, 15, 16, 31])
def test_a_nonce_cannot_be_made_up(device, digit):
    nonce = device.ask("/nonce").text
    forged = f"{nonce[:digit]}{int(nonce[digit], 16) ^ 1:x}{nonce[digit + 1 :]}"
    assert device.ask("/login", device.proof(nonce=forged)).status == 401


def test_thousands_of_nonces_lock_nobody_out(device):
    early = device.proof()
    assert len({device.ask("/nonce").text for _ in range(3000)}) == 3000
    assert device.login().status == 303
    assert device.ask("/login", early).status == 303


def test_a_spent_nonce_stays_spent_when_the_device_has_forgotten_it(device):
    first = device.proof()
    assert device.ask("/login", first).status == 303
    for _ in range(100):
        assert device.login().status == 303
    assert device.ask("/login", first).status == 401


def test_a_nonce_lasts_a_minute(rigged):
    young, old = rigged.proof(), rigged.proof()
    skip(rigged, 20)
    assert rigged.ask("/login", young).status == 303
    skip(rigged, 41)
    reply = rigged.ask("/login", old)
    assert reply.status == 401 and "expired" in reply.text


def test_a_session_expires_however_much_it_is_used(rigged):
    cookie = rigged.login().cookie
    for _ in range(6):
        assert rigged.ask("/skip?seconds=601", Cookie=cookie).status == 200
    assert rigged.ask("/", Cookie=cookie).text.count("<h1>Sign in") == 1
    assert rigged.ask("/anything", Cookie=cookie).status == 401


@pytest.mark.parametrize("name", ["admin", "nobody"])
def test_five_failures_throttle_that_name_from_that_address_for_a_minute(rigged, name):
    assert [rigged.login(name, OTHER_HASH).status for _ in range(6)] == [401] * 5 + [429]
    reply = rigged.login(name)
    assert reply.status == 429 and "rejected" not in reply.text
    assert rigged.ask("/password", rigged.proof(name, new_secret=OTHER_HASH)).status == 429
    assert rigged.login(peer=2).status == 303
    skip(rigged, 61)
    assert rigged.login(name).status == (303 if name == "admin" else 401)


def test_a_throttled_proof_cannot_be_replayed_once_the_throttle_lifts(rigged):
    for _ in range(5):
        rigged.login(secret=OTHER_HASH)
    cookie = rigged.login("иван", OTHER_HASH, peer=2).cookie
    rigged.ask("/skip?seconds=25", Cookie=cookie, peer=2)
    form = rigged.proof()
    assert rigged.ask("/login", form).status == 429
    rigged.ask("/skip?seconds=36", Cookie=cookie, peer=2)
    assert rigged.ask("/login", form).status == 401
    assert rigged.login().status == 303


def test_a_listener_who_delivers_a_proof_first_gains_nothing(device):
    form = device.proof()
    assert device.ask("/login", form, peer=2).status == 401
    assert device.ask("/login", form).status == 303


def test_changing_name_or_address_does_not_escape_the_throttle(device):
    for peer in (2, 3, 4):
        assert device.login(peer=1).status == 303
        statuses = [device.login(f"user{number}", peer=peer).status for number in range(21)]
        assert statuses == [401] * 20 + [429]
    assert device.login("another", peer=5).status == 429


def test_guesses_at_the_setup_code_are_throttled(device):
    statuses = [device.register(f"user{number}", code="guess").status for number in range(6)]
    assert statuses == [403] * 5 + [429]
    assert device.register().status == 429


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("127.0.0.1", 200),
        ("lamp", 200),
        ("LAMP.local:80", 200),
        ("evil.test", 403),
        ("lamp.evil.test", 403),
        ("127.0.0.1.evil.test", 403),
        ("", 403),
        (None, 403),
    ],
)
def test_only_its_own_names_are_accepted_as_host(device, host, status):
    for path in ("/", "/nonce", "/clipaha.js"):
        assert device.ask(path, Host=host).status == status


@pytest.mark.parametrize(
    "origin", ["http://evil.test", "null", "", "http://127.0.0.1:1", "http://127.0.0.1"]
)
def test_a_post_from_another_origin_is_refused(device, origin):
    cookie = device.login().cookie
    for path in ("/led", "/logout", "/login", "/password", "/register"):
        assert device.ask(path, {"state": "on"}, Cookie=cookie, Origin=origin).status == 403
    assert "The LED is off" in device.ask("/status", Cookie=cookie).text
    own = f"http://127.0.0.1:{device.port}"
    assert device.ask("/led", {"state": "on"}, Cookie=cookie, Origin=own).status == 303

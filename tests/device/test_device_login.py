"""Logins, sessions, passwords and registration, over HTTP, on MicroPython with 28 KiB of heap."""

import json
from hashlib import sha256

import pytest
from deploy.accounts import ACCOUNTS_FILE, TOKEN
from device_support import CODE, HASH, HERE, OTHER_HASH, run_micropython, sample_accounts

pytestmark = pytest.mark.needs("micropython")

NEW_HASH = b"n" * 32
ACCEPTED = '<meta name="clipaha-result" content="accepted">'
REJECTED = '<meta name="clipaha-result" content="rejected">'


@pytest.mark.parametrize(
    "vector", json.loads((HERE / "../vectors.json").read_bytes())["challenges"]
)
def test_the_vectors_verify_and_no_changed_bit_does(tmp_path, vector):
    secret, nonce, current, new, new_verifier = (
        bytes.fromhex(vector[key]) for key in ("hash", "nonce", "current", "new", "new_verifier")
    )
    arguments = [sha256(secret).digest(), nonce, vector["username"].encode(), current, new]
    code = f"""
from clipaha_device import verify
good = {arguments}
assert verify(*good) == {new_verifier}
for which, value in enumerate(good):
    for bit in range(8 * len(value)):
        bad = list(good)
        bad[which] = bytearray(value)
        bad[which][bit // 8] ^= 1 << bit % 8
        bad[which] = bytes(bad[which])
        assert verify(*bad) is None
"""
    run_micropython(tmp_path, code)


def test_login_led_and_logout(device):
    assert 'data-clipaha="device:000102030405060708090a0b0c0d0e0f"' in device.ask("/").text
    login = device.login()
    assert (login.status, login.headers["Location"]) == (303, "/status")
    assert "HttpOnly; SameSite=Strict" in login.headers["Set-Cookie"]
    cookie = login.cookie
    assert device.ask("/", Cookie=cookie).headers["Location"] == "/status"
    assert "The LED is off" in device.ask("/status", Cookie=cookie).text
    assert device.ask("/led", {"state": "on"}, Cookie=cookie).status == 303
    assert "The LED is on" in device.ask("/status", Cookie=cookie).text
    assert device.ask("/missing", Cookie=cookie).status == 404
    assert device.ask("/logout", {}, Cookie=cookie).status == 303
    assert device.ask("/status", Cookie=cookie).status == 401


@pytest.mark.parametrize("cookie", [None, "clipaha_device=", "clipaha_device=" + "0" * 32])
def test_the_app_is_out_of_reach_without_a_session(device, cookie):
    session = device.login().cookie
    assert device.ask("/status", Cookie=cookie).status == 401
    assert device.ask("/led", {"state": "on"}, Cookie=cookie).status == 401
    assert "The LED is off" in device.ask("/status", Cookie=session).text


def test_a_result_is_reported_once_and_only_for_a_checked_password(device):
    cookie = device.login().cookie
    assert ACCEPTED in device.ask("/status", Cookie=cookie).text
    assert ACCEPTED not in device.ask("/status", Cookie=cookie).text
    assert REJECTED in device.login(secret=OTHER_HASH).text
    for reply in device.register(), device.ask("/login", device.proof(nonce="00" * 16)):
        assert '<meta name="clipaha-result" content="">' in reply.text


def test_a_refused_registration_is_reported_unless_it_may_repeat_one_that_worked(device):
    assert REJECTED in device.register(code="wrong").text
    assert REJECTED in device.register("a" * 65).text
    replies = [device.register(), device.register()]
    assert [(reply.status, REJECTED in reply.text) for reply in replies] == [
        (200, False),
        (403, False),
    ]


def test_a_replayed_login_fails_even_after_a_restart(device, start_device):
    form = device.proof()
    assert device.ask("/login", form).status == 303
    assert device.ask("/login", form).status == 401
    assert device.ask("/login", {**form, "nonce": form["nonce"].upper()}).status == 401
    assert device.ask("/login", {**form, "nonce": device.ask("/nonce").text}).status == 401
    assert start_device().ask("/login", form).status == 401


@pytest.mark.parametrize("secret", [HASH, sha256(HASH).digest()], ids=["hash", "verifier"])
def test_neither_the_raw_hash_nor_the_verifier_signs_in(device, secret):
    form = {"username": "admin", "hash": secret.hex()}
    assert device.ask("/login", form).status == 401
    assert device.ask("/login", {**form, "nonce": device.ask("/nonce").text}).status == 401
    assert device.login(secret=sha256(HASH).digest()).status == 401


def test_upper_case_hex_and_stray_spaces_sign_in(device):
    form = device.proof("иван", OTHER_HASH)
    typed = {**form, "hash": f" {form['hash'].upper()}\r\n", "nonce": form["nonce"].upper()}
    assert device.ask("/login", typed).status == 303


@pytest.mark.parametrize("dropped", [None, "hash", "nonce"])
@pytest.mark.parametrize("path", ["/login", "/password"])
def test_known_and_unknown_names_get_the_same_answer(device, path, dropped):
    def answer(name):
        form = device.proof(name, NEW_HASH, NEW_HASH)
        form.pop(dropped, None)
        reply = device.ask(path, form)
        return reply.status, reply.headers, reply.text.replace(name, "")

    assert answer("admin") == answer("nimda")
    assert answer("admin")[0] == 401


def test_known_and_unknown_names_cost_the_same_work(tmp_path):
    (tmp_path / ACCOUNTS_FILE).write_bytes(bytes(sample_accounts()))
    code = """
import clipaha_device as device, gc, hashlib
digests = []
device.sha256 = lambda data: digests.append(len(data)) or hashlib.sha256(data).digest()
for name in (b"admin", b"admin", b"nimda"):
    digests.clear()
    gc.collect()
    before = gc.mem_alloc()
    device.verify(device.find_verifier(name), bytes(16), name, bytes(32), b"")
    print(gc.mem_alloc() - before, digests)
"""
    _warm_up, known, unknown = run_micropython(tmp_path, code).splitlines()
    assert known == unknown


def test_a_password_change_lasts_and_ends_that_users_other_sessions(device, start_device):
    overheard, bystander = device.login().cookie, device.login("иван", OTHER_HASH).cookie
    form = device.proof(new_secret=NEW_HASH)
    page = device.ask("/status", Cookie=device.ask("/password", form).cookie).text
    assert ACCEPTED in page and "Your password is changed." in page
    assert device.ask("/status", Cookie=overheard).status == 401
    assert device.ask("/status", Cookie=bystander).status == 200
    restarted = start_device()
    assert restarted.login().status == 401
    assert restarted.login(secret=NEW_HASH).status == 303
    assert restarted.login("иван", OTHER_HASH).status == 303


def test_a_session_cookie_creates_no_lasting_access(device):
    cookie, before = device.login().cookie, device.stored
    verifier = sha256(NEW_HASH).hexdigest()
    for path, form in [
        ("/password", {"username": "admin", "new_hash": verifier}),
        ("/password", device.proof(secret=NEW_HASH, new_secret=NEW_HASH)),
        ("/password", {**device.proof(), "new_hash": verifier}),
        ("/password", {**device.proof(new_secret=OTHER_HASH), "new_hash": verifier}),
        ("/password", device.proof()),
        ("/register", {"username": "eve", "hash": verifier}),
    ]:
        assert device.ask(path, form, Cookie=cookie).status in (400, 401, 403)
    assert device.stored == before


def test_a_token_cannot_replace_itself(start_device):
    accounts = sample_accounts()
    accounts.put("bot", TOKEN, OTHER_HASH)
    device = start_device(files={ACCOUNTS_FILE: bytes(accounts)})
    reply = device.ask("/password", device.proof("bot", OTHER_HASH, NEW_HASH))
    assert reply.status == 403 and "over USB" in reply.text
    assert device.stored == bytes(accounts)


def test_a_cookie_is_no_use_from_another_address(device):
    cookie = device.login().cookie
    assert device.ask("/status", Cookie=cookie, peer=2).status == 401


def test_a_busy_script_does_not_push_out_other_sessions(device):
    person = device.login("иван", OTHER_HASH).cookie
    cookies = [device.login().cookie for _ in range(20)]
    assert device.ask("/status", Cookie=person).status == 200
    live = [device.ask("/status", Cookie=cookie).status == 200 for cookie in cookies]
    assert live == [False] * 13 + [True] * 7


def test_a_setup_code_allows_one_registration(device, start_device):
    before = device.stored
    for code in ("", "wrong", CODE[:-1]):
        assert device.register(code=code).status == 403
    assert device.stored == before
    assert device.register(code=f" {CODE.upper()} ").status == 200
    assert device.login("bob", OTHER_HASH).status == 303
    assert start_device().register("eve").status == 403


def test_registering_a_taken_name_looks_the_same_and_harms_nothing(start_device, tmp_path):
    def answers(name):
        (tmp_path / ACCOUNTS_FILE).write_bytes(bytes(sample_accounts()))
        device = start_device()
        no_hash = device.ask("/register", {"username": name, "code": CODE})
        replies = [no_hash, device.register(name), device.register(name, NEW_HASH)]
        assert device.login().status == 303
        assert device.login(name, NEW_HASH).status == 401
        return [(reply.status, reply.text.replace(name, "")) for reply in replies]

    assert answers("admin") == answers("nimda")
    assert [status for status, _ in answers("admin")] == [400, 200, 403]


def test_a_full_device_registers_nobody(start_device):
    accounts = sample_accounts()
    for number in range(14):
        accounts.put(f"bot{number}", TOKEN, NEW_HASH)
    device = start_device(files={ACCOUNTS_FILE: bytes(accounts)})
    assert device.register().status == 403
    assert device.login("bot13", NEW_HASH).status == 303


@pytest.mark.parametrize("name", ["..", "../main.py", "www/x", "я" * 32, '"><b>{{id}}&', "a+b c%"])
def test_a_username_is_only_text(device, name):
    before = set(device.folder.rglob("*"))
    assert device.register(name).status == 200
    page = device.ask("/status", Cookie=device.login(name, OTHER_HASH).cookie).text
    shown = name.replace("&", "&#38;").replace('"><b>', "&#34;&#62;&#60;b&#62;")
    assert f"Signed in as {shown}." in page
    assert set(device.folder.rglob("*")) == before


@pytest.mark.parametrize("path", ["/login", "/register", "/password"])
def test_impossible_usernames_get_a_clear_400(device, path):
    for name in ("", "x" * 65, "x" * 300, "я" * 150, "admin\0", "a\nb", b"\xff\xfe", b"\xd1"):
        reply = device.ask(path, {**device.proof(), "username": name, "code": CODE})
        assert reply.status == 400
        assert any(cause in reply.text for cause in ("1 to 64 bytes", "512 bytes", "not UTF-8"))


def test_an_ended_session_is_explained_and_a_sign_out_is_not(start_device):
    cookie = start_device().login().cookie
    restarted = start_device()
    for path in "/", "/status":
        assert "Your session has run out" in restarted.ask(path, Cookie=cookie).text
        assert "Your session" not in restarted.ask(path).text
    farewell = restarted.ask("/logout", {}, Cookie=restarted.login().cookie)
    assert farewell.headers["Set-Cookie"].startswith("clipaha_device=; Max-Age=0; Path=/")

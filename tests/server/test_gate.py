import json
import re
import sqlite3
import sys
import time
from contextlib import closing
from functools import partial

import pyotp
import pytest
import servers
from click.testing import CliRunner
from demo_site import (
    ANN,
    FIXTURES,
    HASH,
    KNOWN,
    NEW_HASH,
    WRONG_HASH,
    at_once,
    restore,
    result,
)
from gate_site import GATE, HTML, PHOTOS, WIKI, Gate, Visitor
from werkzeug.test import create_environ

from clipaha_demo.settings import Settings
from clipaha_gate.__main__ import main


@pytest.fixture
def open_gate(tmp_path):
    opened = []

    def open_one(**settings):
        defaults = {"data": tmp_path, "level": "low", "url": GATE}
        opened.append(Gate(Settings(**defaults | settings)))
        # The commands go by the real clock.
        opened[-1].time = int(time.time())
        return opened[-1]

    yield open_one
    for gate in opened:
        gate.close()


@pytest.fixture
def gate(open_gate):
    return open_gate()


def test_a_user_is_invited_reaches_both_applications_and_is_removed(open_gate, database):
    gate = open_gate(database=database)
    link, browser = gate.link("invite", " Ann"), gate.browser()
    assert gate.run("list").stdout == "ann\tinvited\n"
    assert browser.login("ann").status_code == 401
    assert result(browser.follow(browser.choose(link, "ann"))) == "accepted"
    assert gate.browser().choose(link, "ann", NEW_HASH).status_code == 400
    assert gate.run("list").stdout == "ann\tpassword\n"

    assert browser.login("ANN").status_code == 303
    token = browser.make_token(WIKI)
    for origin in (WIKI, PHOTOS):
        assert browser.visit(f"{origin}/").headers["Remote-User"] == "ann"
    assert gate.run("remove", "ann").stdout == "Removed ann.\n"
    assert browser.user_at(WIKI, Authorization=f"Bearer {token}") is None
    assert (browser.user_at(PHOTOS), browser.is_signed_in()) == (None, False)


def test_a_link_expires_and_gives_way_to_the_next(gate):
    first, second = gate.link("invite", "ann"), gate.link("invite", "ann")
    assert [gate.browser().get(link).status_code for link in (first, second)] == [400, 200]
    gate.time += 24 * 3600 + 600
    assert gate.browser().get(second).status_code == 400


def test_a_reset_ends_every_session_once_it_is_used(gate):
    browser = gate.at("ann", WIKI)
    link = gate.link("reset", "ann")
    assert browser.user_at(WIKI) == "ann"
    assert gate.browser().choose(link, "ann", NEW_HASH).status_code == 303
    assert browser.user_at(WIKI) is None
    assert [browser.login("ann", each).status_code for each in (HASH, NEW_HASH)] == [401, 303]


def test_the_next_user_inherits_nothing_from_a_removed_one(gate):
    gate.browser().choose(gate.link("invite", "ann"), "ann")
    before = gate.user("ann")
    gate.run("remove", "ann")
    gate.browser().choose(gate.link("invite", "bob"), "bob")
    assert (before.id, before.version) != (gate.user("bob").id, gate.user("bob").version)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["invite", "ann"], "already has a password"),
        (["reset", "bob"], "no user bob"),
        (["remove", "bob"], "no user bob"),
        (["invite", "a\nb"], "control character"),
        ([], "at least one origin to --protect"),
        (["--protect=wiki.test"], "takes an origin"),
        ([f"--protect={WIKI}/path"], "takes an origin"),
        ([f"--protect={WIKI}="], "names nobody"),
        ([f"--protect={GATE}:8443"], "would see the gate's cookies"),
        ([f"--protect={WIKI}", f"--protect={WIKI}:8443=ann"], "must admit the same users"),
        ([f"--protect={WIKI}", "config", "caddy", "a:1", "b:2"], "one address for each"),
        ([f"--protect={WIKI}", "config", "nginx", "a:1; evil"], "looks like 127.0.0.1:8080"),
    ],
)
def test_a_command_names_what_is_wrong(gate, arguments, cause):
    gate.add_user("ann")
    outcome = gate.run(*arguments)
    assert (outcome.exit_code, outcome.stdout) == (1, "")
    assert cause in outcome.stderr


def test_a_command_makes_no_site_in_a_mistyped_folder(tmp_path):
    outcome = CliRunner().invoke(main, [f"--data={tmp_path}/typo", "invite", "ann"])
    assert "There is no site in" in outcome.stderr
    assert not [*tmp_path.iterdir()]


def test_nobody_can_register_and_no_page_says_demo(gate):
    browser = gate.at()
    for path in ("/register", "/confirm", "/mailbox", "/address", "/levels", "/login/extension"):
        assert browser.get(path).status_code == 404
    assert browser.api_login("00" * 32).status_code == 404
    paths = ("/login", "/account", "/password", "/totp", "/tokens", "/reset", "/sent", "/missing")
    pages = [browser.get(path) for path in (*paths, gate.link("reset", "ann"))]
    assert [page.status_code for page in pages] == [200] * 7 + [404, 200]
    pages.append(browser.login("ann", WRONG_HASH))
    assert "The username, password or code is wrong" in pages[-1].text
    assert "demo" not in "".join(f"{page.headers}{page.text}" for page in pages).lower()


def test_with_smtp_it_mails_resets_to_its_own_users_only(open_gate, smtp):
    gate = open_gate(smtp=smtp.url)
    gate.add_user(ANN)
    for address in ("eve@example.com", ANN):
        assert gate.browser().post("/reset", username=address).status_code == 303
    gate.site.outbox.deliver()
    assert [to for to, _ in smtp.messages] == [[ANN]]
    assert gate.browser().choose(smtp.take_link(), ANN, NEW_HASH).status_code == 303


@pytest.mark.parametrize(
    "path", ["/a%2Fb//c?x=%7e&y=[1]|+&x", "//evil.test/", "/?", "/" + "x" * 6000]
)
def test_a_visitor_returns_to_the_very_address(gate, path):
    gate.add_user("ann")
    browser = gate.browser()
    to_login = browser.get(browser.ask(WIKI + path).location.removeprefix(GATE)).location
    signed_in = browser.post(to_login, username="ann", hash=browser.credential("ann"))
    page = browser.follow(signed_in)
    assert result(page) == "accepted"
    callback = re.search('id="onward"[^>]* href="([^"]+)"', page.text)[1]
    assert browser.ask(callback).headers["Location"] == WIKI + path


@pytest.mark.parametrize("path", ["/verify", "/login", "/static/site.css"])
def test_no_header_that_is_slow_to_parse_is_read(gate, path):
    slow = {"Cookie": f"a={' ' * 2000}x y; b=1", "If-None-Match": f"x{' ' * 2000}y"}
    environ = create_environ(path, headers=slow)
    gate.app(environ, lambda *_: None).close()
    assert (environ["HTTP_COOKIE"], environ.get("HTTP_IF_NONE_MATCH")) == ("b=1", None)


def test_the_applications_own_cookies_and_tokens_hide_no_pass(gate):
    browser = gate.at("ann", WIKI)
    ours = "; ".join(map("=".join, browser.jars[WIKI].items()))
    theirs = {"Cookie": f'a="x; {ours}; b={"y" * 3000}"', "Authorization": "Bearer " + "z" * 3000}
    assert browser.user_at(WIKI, **theirs) == "ann"


def test_a_program_gets_401_and_no_cookie(gate):
    answer = gate.browser().ask(f"{WIKI}/", {"Accept": "*/*", "Remote-User": "ann"})
    assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert not {"Remote-User", "Set-Cookie", "Location"} & {*answer.headers.keys()}


@pytest.mark.parametrize("origin", ["https://evil.test", "http://wiki.test", f"{WIKI}:444", GATE])
def test_an_origin_that_is_not_protected_is_refused(gate, origin):
    browser = gate.at("ann", WIKI)
    browser.jars[origin] = browser.jars[WIKI]
    answer = browser.ask(f"{origin}/")
    assert (answer.status_code, answer.location) == (403, None)
    assert "X-Forwarded-Host" in answer.text


def test_an_errand_cannot_be_altered_or_outlive_its_origin(gate):
    browser = gate.at()
    enter = browser.ask(f"{WIKI}/").location.removeprefix(GATE)
    assert browser.get(enter.replace("=", "=A", 1)).status_code == 400
    gate.protect = [PHOTOS]
    gate.restart()
    assert gate.at().get(enter).status_code == 403


def test_an_origin_admits_only_its_names_and_decides_at_each_request(gate):
    bob, ann = gate.at("bob", WIKI), gate.at("ann", PHOTOS)
    refusal = bob.get(bob.ask(f"{PHOTOS}/").location.removeprefix(GATE))
    assert (refusal.status_code, "code=" in refusal.text) == (403, False)
    assert bob.post("/tokens", name="x", origin=PHOTOS, hash=HASH).status_code == 400
    gate.protect = [f"{PHOTOS}=cy"]
    gate.restart()
    assert ann.ask(f"{PHOTOS}/").status_code == 403


def test_a_pass_opens_its_own_origin_only(gate):
    browser = gate.at("ann", WIKI)
    assert sorted(browser.jars[WIKI]) == ["__Host-clipaha_browser_443", "__Host-clipaha_pass_443"]
    token = browser.jars[WIKI]["__Host-clipaha_pass_443"]
    assert browser.user_at(PHOTOS, Cookie=f"__Host-clipaha_pass_8443={token}") is None
    assert token.encode() not in gate.stored_bytes()


def test_a_code_works_once(open_gate, database):
    gate = open_gate(database=database)
    browser = gate.at()
    use = partial(browser.ask, browser.callback(f"{WIKI}/"))
    assert sorted(answer.status_code for answer in at_once(use, use, use)) == [303, 403, 403]


@pytest.mark.parametrize("how", ["origin", "browser", "no cookie", "late", "signed out"])
def test_a_code_works_for_one_origin_one_browser_and_one_minute(gate, how):
    owner, other = gate.at(), gate.browser()
    callback = owner.callback(f"{WIKI}/")
    user = other if how in ("browser", "no cookie") else owner
    if how == "browser":
        other.ask(f"{WIKI}/")
    if how == "origin":
        (secret,) = owner.jars[WIKI].values()
        owner.jars[PHOTOS] = {"__Host-clipaha_browser_8443": secret}
    if how == "signed out":
        owner.post("/logout")
    gate.time += 60 * (how == "late")
    user.ask(callback.replace(WIKI, PHOTOS) if how == "origin" else callback)
    assert owner.ask(callback).status_code == 403
    assert gate.rows("passes") == []


def test_two_tabs_that_start_together_both_get_in(gate):
    browser = gate.at()
    first = browser.callback(f"{WIKI}/first")
    browser.jars.clear()
    second = browser.callback(f"{WIKI}/second")
    assert browser.ask(first).location == f"{WIKI}/first"
    assert browser.visit(f"{WIKI}/first").status_code == 200
    assert browser.ask(second).location == f"{WIKI}/second"


def test_sessions_end_on_every_origin(gate):
    here, there, third = (gate.at("ann", WIKI, PHOTOS) for _ in range(3))
    third.post("/logout")
    assert [each.user_at(PHOTOS) for each in (here, there, third)] == ["ann", "ann", None]
    here.post("/logout/everywhere")
    assert {each.user_at(origin) for each in (here, there) for origin in (WIKI, PHOTOS)} == {None}
    browser = gate.at("ann", WIKI)
    gate.time += 14 * 24 * 3600
    assert browser.user_at(WIKI) is None


def test_a_second_factor_comes_before_any_pass(gate):
    code, _ = gate.at().turn_on_totp()
    browser = gate.person()
    enter = browser.ask(f"{WIKI}/").location.removeprefix(GATE)
    to_code = browser.post(browser.get(enter).location, username="ann", hash=HASH).location
    assert browser.get(enter).location.startswith("/login?")
    assert browser.post(to_code, code=code(1)).location == enter
    assert browser.visit(f"{WIKI}/").status_code == 200


def test_a_token_opens_one_origin_and_never_the_gate(gate):
    owner, script = gate.at("ann", WIKI), gate.browser()
    bearer = {"Authorization": f"bearer {owner.make_token(WIKI)}"}
    assert [script.user_at(origin, **bearer) for origin in (WIKI, PHOTOS)] == ["ann", None]
    assert script.get("/account", headers=bearer).status_code == 302
    for theirs in ("Basic YTpi", "Bearer " + "0" * 64, "Bearer", "é"):
        assert (owner.user_at(WIKI, Authorization=theirs), theirs) == ("ann", theirs)
        assert script.user_at(WIKI, Authorization=theirs) is None
    owner.post("/tokens/revoke", digest=gate.rows("machine_tokens")[0].digest)
    assert script.user_at(WIKI, **bearer) is None


@pytest.mark.parametrize("name", ["X-Forwarded-Proto", "X-Forwarded-Host", "X-Forwarded-Uri"])
def test_a_header_that_the_proxy_leaves_out_is_named(gate, name):
    answer = gate.at("ann", WIKI).ask(f"{WIKI}/", {**HTML, name: None})
    assert (answer.status_code, answer.text) == (403, f"The proxy did not send the gate {name}.\n")


def test_a_proxy_that_would_loop_is_named(gate):
    browser = gate.at()
    for header, value in (("Cookie", None), ("X-Forwarded-Uri", "/.clipaha/enter")):
        answer = browser.ask(browser.callback(f"{WIKI}/"), {**HTML, header: value})
        assert (answer.status_code, header in answer.text) == (403, True)
    enter = browser.ask(f"{PHOTOS}/").location.removeprefix(GATE)
    pages = [browser.get(enter) for _ in range(17)]
    assert [page.status_code for page in pages] == [200] * 16 + [400]
    assert "X-Forwarded-Uri" in pages[-1].text


@pytest.mark.parametrize("version", ["v1", "v2", "v3", "v4"])
def test_the_data_of_each_version_opens(open_gate, tmp_path, version):
    restore(tmp_path, version)
    gate = open_gate(level=None)
    gate.time = 1_800_000_060
    browser, code = gate.browser(), pyotp.TOTP(KNOWN["totp_secret"]).at(gate.time)
    assert browser.login(ANN, NEW_HASH, previous={"low": HASH}, code=code).status_code == 303
    assert browser.visit(f"{WIKI}/").headers["Remote-User"] == ANN
    assert gate.browser().user_at(WIKI, Authorization=f"Bearer {KNOWN['machine_token']}") is None


def test_a_stored_pass_and_token_still_open_their_origin(open_gate, tmp_path):
    restore(tmp_path, "v4")
    gate = open_gate(level=None)
    gate.time = 1_800_000_060
    for name, value in json.loads((FIXTURES / "site-v4.json").read_text()).items():
        assert gate.browser().user_at(WIKI, **{name: value}) == ANN


def test_a_kill_loses_nothing_that_was_confirmed(open_gate, tmp_path):
    gate = open_gate()
    link = gate.link("invite", "voilà")
    flags = [f"--data={tmp_path}", f"--url={GATE}", f"--protect={WIKI}", "--port=0"]

    def start():
        server = servers.Server([sys.executable, "-m", "clipaha_gate", *flags], r"0\.1:(\d+)\.")
        return server, Visitor(gate, servers.remote_browser(int(server.match[1])).client)

    server, browser = start()
    with closing(server):
        assert browser.choose(link, "voilà").status_code == 303
        assert browser.login("voilà").status_code == 303
        assert browser.visit(f"{WIKI}/").status_code == 200
    cookie = "; ".join(map("=".join, browser.jars[WIKI].items()))
    server, browser = start()
    with closing(server):
        named = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "wiki.test"}
        browser.client._cookies = None
        answer = browser.get("/verify", headers={**named, "X-Forwarded-Uri": "/", "Cookie": cookie})
        assert answer.headers["Remote-User"].encode("latin-1") == "voilà".encode()
        # These would take the server's own parser many minutes.
        assert browser.get("/verify", headers={"X-Tabs": "\t" * 200_000 + "x"}).status_code == 403
        printed = gate.run(f"--protect={PHOTOS}", "config", "caddy").stdout
        assert (PHOTOS in printed, WIKI in printed) == (True, False)
        assert f"forward_auth 127.0.0.1:{server.match[1]} " in printed
        assert server.output().count("\n") == 1
    with closing(sqlite3.connect(tmp_path / "site.sqlite3")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

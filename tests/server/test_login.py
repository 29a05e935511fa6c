import re
import sys
import threading
import time

import pytest
from demo_site import ANN, BOB, HASH, NEW_HASH, WRONG_HASH, result, visible
from flask.sessions import SecureCookieSessionInterface
from sqlalchemy import event

from clipaha import verifier
from clipaha_demo.storage.database import delete_expired
from clipaha_demo.throttle import Throttle, network


def test_a_login_is_reported_once(demo):
    demo.add_user()
    browser = demo.browser()
    assert result(browser.login(hash=WRONG_HASH)) == "rejected"
    assert browser.login("ANN@example.com ", HASH.upper()).location == "/account"
    assert [result(browser.get("/account")) for _ in range(2)] == ["accepted", None]


def test_the_stored_verifier_is_no_password(demo):
    demo.add_user()
    assert demo.browser().login(hash=verifier(HASH)).status_code == 401


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"hash": WRONG_HASH}, 401),
        ({"hash": "0" * 64}, 401),
        ({"hash": WRONG_HASH, "code": "123456"}, 401),
        ({"hash": "abc"}, 400),
        ({}, 400),
    ],
)
def test_known_and_unknown_names_get_the_same_answer_from_the_same_sql(demo, fields, status):
    demo.add_user()
    demo.signed_in(BOB).turn_on_totp()
    statements = []

    # At the driver, because the login's own statements pass SQLAlchemy's events by.
    @event.listens_for(demo.site.db, "checkout", insert=True)
    def trace(connection, *_):
        connection.set_trace_callback(lambda sql: statements.append(re.sub(r"'.*?'|\d+", "?", sql)))

    def observe(name):
        statements.clear()
        return *visible(demo.browser().post("/login", username=name, **fields), name), statements[:]

    assert observe(ANN) == observe(BOB) == observe("eve@example.com")
    assert observe(ANN)[0] == status
    assert status == 400 or any("users.username = ?" in statement for statement in statements)


def test_a_cookie_from_before_the_login_is_not_signed_in(demo):
    demo.add_user()
    browser = demo.browser()
    token = browser.csrf()
    planted = browser.copy()
    browser.login()
    assert not planted.is_signed_in()
    assert browser.client.post("/logout", data={"csrf_token": token}).status_code == 400


@pytest.mark.parametrize("more", [{}, {"refused": ["/login", "long " * 1000, {}]}])
def test_the_cookie_is_still_flasks_own_with_flask_logins_names(demo, more):
    browser = demo.signed_in()
    flasks = SecureCookieSessionInterface().get_signing_serializer(demo.app)
    ours = demo.app.session_interface.get_signing_serializer(demo.app)
    cookie = flasks.loads(browser.client.get_cookie("clipaha_demo").value) | more
    assert flasks.loads(ours.dumps(cookie)) == cookie
    assert len(ours.dumps(cookie)) < 1000
    released = {"_user_id": cookie["_user_id"], "_fresh": True, "_id": "0" * 128, **more}
    browser.client.set_cookie("clipaha_demo", flasks.dumps(released))
    assert browser.is_signed_in()


def test_a_page_for_users_leads_to_the_login_and_back(demo):
    demo.add_user()
    browser = demo.browser()
    response = browser.get("/password?a=b")
    assert (response.status_code, response.location) == (302, "/login?next=%2Fpassword%3Fa%3Db")
    assert browser.post(response.location, username=ANN, hash=HASH).location == "/password?a=b"


def test_a_login_whose_session_cannot_be_stored_says_so(demo):
    demo.add_user()
    with demo.site.db.begin() as db:
        db.exec_driver_sql("DROP TABLE sessions")
    browser = demo.browser()
    assert browser.login().status_code == 503
    assert not browser.is_signed_in()


def test_logout_ends_a_stolen_copy_and_no_other_session(demo):
    browser, other = demo.signed_in(), demo.signed_in()
    thief = browser.copy()
    assert browser.get("/logout").status_code == 405
    assert thief.is_signed_in()
    browser.post("/logout")
    assert [each.is_signed_in() for each in (browser, thief, other)] == [False, False, True]


def test_a_session_expires_and_is_swept(demo):
    browser = demo.signed_in()
    demo.time += 14 * 24 * 3600
    assert not browser.is_signed_in()
    with demo.site.db.begin() as db:
        delete_expired(db, demo.time)
    assert demo.rows("sessions") == []


def test_a_password_change_ends_every_other_session(demo):
    browser, other, bob = demo.signed_in(), demo.signed_in(), demo.signed_in(BOB)
    thief = browser.copy()
    assert browser.post("/password", hash=HASH, new_hash=NEW_HASH).status_code == 303
    assert result(browser.get("/account")) == "accepted"
    assert [each.is_signed_in() for each in (other, thief, bob)] == [False, False, True]
    assert [other.login(hash=hash).status_code for hash in (HASH, NEW_HASH)] == [401, 303]


@pytest.mark.parametrize(
    ("fields", "status", "report"),
    [
        ({"hash": WRONG_HASH, "new_hash": NEW_HASH}, 401, "rejected"),
        ({"new_hash": NEW_HASH}, 400, None),
        ({"hash": HASH}, 400, None),
        ({"hash": HASH, "new_hash": NEW_HASH, "new_hash_plaintext": "12345678"}, 400, None),
        ({"hash": HASH, "new_hash": NEW_HASH, "username": BOB}, 400, None),
    ],
)
def test_a_refused_password_change_changes_nothing(demo, fields, status, report):
    browser = demo.signed_in()
    before = demo.user()
    response = browser.post("/password", **fields)
    assert (response.status_code, result(response)) == (status, report)
    assert demo.user() == before


def test_every_post_but_the_apis_needs_a_csrf_token(demo):
    browser = demo.signed_in()
    paths = {rule.rule for rule in demo.app.url_map.iter_rules() if "POST" in rule.methods}
    foreign = demo.browser().csrf()
    for path in paths - {"/api/login"}:
        for data in ({}, {"csrf_token": foreign}):
            response = browser.client.post(path, data=data)
            assert (response.status_code, "csrf_token is" in response.text) == (400, True), path


@pytest.mark.parametrize("name", [ANN, "eve@example.com"])
def test_guesses_are_throttled_alike_for_known_and_unknown_names(demo, name):
    demo.add_user()
    browser = demo.browser()
    assert {browser.login(name, WRONG_HASH).status_code for _ in range(10)} == {401}
    response = browser.login(name.upper())
    assert (response.status_code, result(response)) == (429, None)
    assert 0 < int(response.headers["Retry-After"]) <= 900


def test_one_client_cannot_lock_a_user_out_but_many_are_stopped(demo):
    demo.add_user()
    guesser = demo.browser("192.0.2.1")
    for _ in range(110):
        guesser.login(hash=WRONG_HASH)
    assert demo.browser().login().status_code == 303
    for number in range(90):
        demo.browser(f"198.51.100.{number}").login(hash=WRONG_HASH)
    assert demo.browser("203.0.113.1").login(hash=WRONG_HASH).status_code == 429


def test_successful_logins_are_not_throttled_and_do_not_reset_the_count(demo):
    demo.add_user()
    browser = demo.browser()
    for _ in range(9):
        browser.login(hash=WRONG_HASH)
    assert {browser.login().status_code for _ in range(12)} == {303}
    assert [browser.login(hash=WRONG_HASH).status_code for _ in range(2)] == [401, 429]


def test_a_session_cannot_guess_its_password_freely(demo):
    browser = demo.signed_in()
    tries = [browser.post("/password", hash=WRONG_HASH, new_hash=NEW_HASH) for _ in range(11)]
    assert tries[-1].status_code == 429


@pytest.mark.parametrize(("proxies", "status"), [(0, 429), (1, 401)])
def test_x_forwarded_for_counts_only_behind_a_declared_proxy(open_demo, proxies, status):
    browser = open_demo(proxies=proxies).browser()
    for number in range(11):
        browser.client.environ_base["HTTP_X_FORWARDED_FOR"] = f"192.0.2.{number}"
        response = browser.login()
    assert response.status_code == status


@pytest.mark.parametrize(
    ("address", "client"),
    [
        ("192.0.2.1", "192.0.2.1"),
        ("::ffff:192.0.2.1", "192.0.2.1"),
        ("2001:db8::1:2:3:4", "2001:db8::/64"),
        ("", "unknown"),
        (None, "unknown"),
    ],
)
def test_what_counts_as_one_client(address, client):
    assert network(address) == client


def test_a_login_does_no_more_work_after_many_wrong_ones():
    """Counts the lines of Python that run, in every thread, since a clock would show the load."""
    throttle = Throttle(None, enabled=True)

    def wait_for_timers():
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.join()

    def lines_run():
        wait_for_timers()
        lines = []

        def trace(*_):
            lines.append(1)
            return trace

        earlier = sys.gettrace()
        threading.settrace(trace)
        sys.settrace(trace)
        throttle.count("password", ANN, "192.0.2.1")
        throttle.forgive("password", ANN, "192.0.2.1")
        sys.settrace(earlier)
        wait_for_timers()
        threading.settrace(None)
        return len(lines)

    counts = []
    for start, stop in ((0, 10), (10, 3000)):
        for number in range(start, stop):
            throttle.count("password", f"user{number}", f"10.0.{number // 256}.{number % 256}")
        counts.append(max(lines_run() for _ in range(3)))
    assert counts[1] < 1.5 * counts[0]


def test_the_throttle_forgets_when_its_time_is_up(demo, monkeypatch):
    demo.add_user()
    browser = demo.browser()
    assert [browser.login(hash=WRONG_HASH).status_code for _ in range(11)][-1] == 429
    later = time.time() + 900
    monkeypatch.setattr(time, "time", lambda: later)
    assert browser.login().status_code == 303


def test_a_reset_lifts_the_throttle_on_that_name_for_every_client(demo):
    demo.add_user()
    clients = [demo.browser(f"198.51.100.{number}") for number in range(10)]
    for name in (ANN, BOB):
        for client in clients[: 10 if name == ANN else 1] * 11:
            client.login(name, WRONG_HASH)
    assert demo.browser().login().status_code == 429
    demo.browser().post(demo.reset_link(), hash=NEW_HASH)
    assert clients[0].login(hash=NEW_HASH).status_code == 303
    assert clients[0].login(BOB).status_code == 429


def test_a_reset_buys_no_more_guesses_at_a_one_time_code(demo):
    code, _ = demo.signed_in().turn_on_totp()
    clients = [demo.browser(f"198.51.100.{number}") for number in range(10)]
    for client in clients[:1] * 11:
        client.login(code="000000")
    demo.browser().post(demo.reset_link(), hash=HASH)
    assert clients[0].login(code=code(1)).status_code == 303
    for client in clients * 10:
        client.login(code="000000")
    demo.browser().post(demo.reset_link(), hash=HASH)
    assert demo.browser().login(code="000000").status_code == 429

from functools import partial

import pytest
from demo_site import ANN, BOB, HASH, NEW_HASH, WRONG_HASH, at_once, result

from clipaha_demo.storage.attempts import DatabaseStorage
from clipaha_demo.storage.database import delete_expired
from clipaha_demo.throttle import Attempt, network
from clipaha_gate import people
from clipaha_gate.origins import Origin

KNOWN = "clipaha_demo_known"


def block(demo, name=ANN):
    """Does what a hundred strangers' wrong passwords would."""
    for number in range(100):
        demo.site.throttle.count(Attempt("password", name, f"198.51.100.{number}"))
    assert demo.browser("203.0.113.1").login(name).status_code == 429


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
    assert {demo.browser().login().status_code for _ in range(12)} == {303}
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


def test_the_throttle_forgets_when_its_time_is_up(demo):
    demo.add_user()
    browser = demo.browser()
    assert [browser.login(hash=WRONG_HASH).status_code for _ in range(11)][-1] == 429
    demo.time += 900
    assert browser.login().status_code == 303
    with demo.site.db.begin() as db:
        delete_expired(db, demo.time + 3600)
    assert demo.rows("attempts") == []


def test_workers_share_one_limit_with_no_redis_and_a_restart_keeps_it(open_demo, database):
    workers = [open_demo(database=database) for _ in range(4)]
    guesses = [worker.browser().login for worker in workers for _ in range(4)]
    assert sorted(answer.status_code for answer in at_once(*guesses)) == [401] * 10 + [429] * 6
    workers[0].restart()
    assert workers[0].browser().login().status_code == 429


def test_the_database_is_a_storage_for_limits(open_demo, database):
    demo = open_demo(database=database)
    storage = DatabaseStorage(demo.site.db, lambda: demo.time)
    assert sorted(at_once(*[partial(storage.incr, "a", 60)] * 4)) == [1, 2, 3, 4]
    demo.time += 59
    assert (storage.incr("a", 60), storage.get_expiry("a")) == (5, demo.time + 1)
    demo.time += 1
    assert (storage.get("a"), storage.incr("a", 60, 2)) == (0, 2)
    assert (storage.check(), storage.reset(), storage.get("a")) == (True, 1, 0)


def test_the_counters_name_nobody_and_a_refused_guess_writes_none(demo):
    browser = demo.browser("192.0.2.1")
    for number in range(200):
        demo.site.throttle.count(Attempt("password", f"typed here {number}", "192.0.2.1"))
    before = demo.rows("attempts")
    assert browser.login(BOB).status_code == 429
    assert demo.rows("attempts") == before
    assert not any(text in demo.stored_bytes() for text in (b"typed here", b"192.0.2.1"))


def test_strangers_cannot_lock_out_a_browser_that_has_signed_in_before(demo):
    own, bobs = demo.signed_in(), demo.signed_in(BOB)
    own.post("/logout")
    own.client.delete_cookie("clipaha_demo")
    block(demo)
    assert bobs.login().status_code == 429
    assert own.login().status_code == 303
    assert own.post("/password", hash=HASH, new_hash=NEW_HASH).status_code == 303


def test_a_browser_is_known_for_each_of_its_users_and_by_no_forged_mark(demo):
    shared, forger = demo.signed_in(), demo.browser()
    demo.add_user(BOB)
    shared.login(BOB)
    marks = shared.client.get_cookie(KNOWN).value
    assert "ann" not in marks
    block(demo)
    for forged in ("0" + marks.replace("~", "~0"), "~.~\xff.\xff", ""):
        forger.client.set_cookie(KNOWN, forged)
        assert forger.login().status_code == 429
    assert shared.login().status_code == 303


def test_a_stolen_session_has_one_mark_and_ten_guesses_from_any_address(demo):
    own, thief = demo.signed_in(), demo.signed_in()
    statuses = []
    for number in range(11):
        thief.client.delete_cookie(KNOWN)
        thief.client.environ_base["REMOTE_ADDR"] = f"198.51.100.{number}"
        thief.get("/account")
        statuses.append(thief.login(hash=WRONG_HASH).status_code)
    assert statuses == [401] * 10 + [429]
    assert own.login().status_code == 303


def test_a_machine_token_makes_no_browser_known(demo):
    machine = demo.browser()
    machine.api_login(demo.signed_in().make_token())
    assert machine.is_signed_in()
    assert machine.client.get_cookie(KNOWN) is None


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


def test_a_reset_leaves_only_its_own_browser_known(demo):
    thief, own = demo.signed_in(), demo.browser()
    own.post(demo.reset_link(), hash=NEW_HASH)
    block(demo)
    assert thief.login(hash=WRONG_HASH).status_code == 429
    assert own.login(hash=NEW_HASH).status_code == 303


def test_a_new_password_leaves_only_its_own_browser_known(demo):
    thief, own = demo.signed_in(), demo.signed_in()
    own.follow(own.post("/password", hash=HASH, new_hash=NEW_HASH))
    own.post("/logout")
    block(demo)
    assert thief.login(hash=WRONG_HASH).status_code == 429
    assert own.login(hash=NEW_HASH).status_code == 303


def test_a_removed_users_browser_is_a_stranger_to_the_next_user_of_that_name(demo):
    former = demo.signed_in()
    with demo.site.db.begin() as db:
        people.remove(db, ANN)
        people.invite(db, ANN, Origin.parse("https://auth.test"), demo.time)
    block(demo)
    assert former.login().status_code == 429


def guess_codes(demo, count):
    """Each from an address of its own, in turn on the code's page and along with the password."""
    for number in range(count):
        if number % 2:
            assert demo.browser(f"198.51.100.{number}").login(code="0").status_code == 401
        else:
            person = demo.person(f"198.51.100.{number}")
            person.login()
            assert "code is wrong" in person.follow(person.post("/login/code", code="0")).text


def test_the_password_buys_twenty_guesses_a_day_at_the_code_and_a_reset_no_more(demo):
    code, _ = demo.signed_in().turn_on_totp()
    guess_codes(demo, 20)
    thief = demo.browser()
    thief.post(demo.reset_link(), hash=HASH)
    demo.time += 24 * 3600 - 1
    assert thief.login(code=code()).status_code == 429
    demo.time += 1
    assert demo.browser().login(code=code()).status_code == 303


def test_the_owner_is_told_of_guessed_codes_and_gets_in_with_a_recovery_code(demo):
    code, recovery = demo.signed_in().turn_on_totp()
    guess_codes(demo, 20)
    owner = demo.person()
    owner.login()
    assert "someone else has it" in owner.follow(owner.post("/login/code", code=code(1))).text
    owner.post("/login/code", code=recovery[0])
    assert owner.is_signed_in()


def test_neither_a_right_code_nor_a_wrong_password_uses_up_a_guess_at_the_code(demo):
    code, _ = demo.signed_in().turn_on_totp()
    guess_codes(demo, 19)
    for _ in range(2):
        demo.time += 30
        assert demo.browser().login(hash=WRONG_HASH, code="0").status_code == 401
        assert demo.browser().login(code=code()).status_code == 303

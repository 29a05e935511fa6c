import pytest
from demo_site import ANN, BOB, HASH, NEW_HASH, WRONG_HASH, find, visible


def test_a_token_is_shown_once_and_signs_a_machine_in(demo):
    person, machine = demo.signed_in(), demo.browser()
    token = person.make_token("<b>printer</b>")
    account = person.get("/account").text
    assert "&lt;b&gt;printer" in account
    assert token not in account
    assert token.encode() not in demo.stored_bytes()
    assert machine.api_login(token.upper() + "\n", "Ann@example.com").json == {"username": ANN}
    assert "with a machine token" in machine.get("/account").text


def test_a_stolen_session_makes_no_token_without_the_password(demo):
    thief = demo.signed_in().copy()
    assert thief.post("/tokens", name="planted").status_code == 400
    assert thief.post("/tokens", name="planted", hash=WRONG_HASH).status_code == 401
    assert demo.rows("machine_tokens") == []


def test_tokens_and_passwords_do_not_stand_in_for_each_other(demo):
    token = demo.signed_in().make_token()
    demo.add_user(BOB)
    assert demo.browser().login(hash=token).status_code == 401
    attempts = [(HASH, ANN), (token, BOB), (token, "eve@example.com")]
    answers = [visible(demo.browser().api_login(*attempt), "?") for attempt in attempts]
    assert answers[0] == answers[1] == answers[2]
    assert answers[0][0] == 401


@pytest.mark.parametrize(
    "path", ["/password", "/address", "/address/confirm", "/totp", "/tokens", "/tokens/revoke"]
)
def test_a_machine_cannot_change_credentials_or_tokens(demo, path):
    machine = demo.browser()
    machine.api_login(demo.signed_in().make_token())
    fields = {"hash": HASH, "new_hash": NEW_HASH, "name": "more", "address": BOB}
    assert machine.post(path, **fields).status_code == 403
    assert demo.browser().post(path, **fields).location.startswith("/login")


def test_only_its_owner_revokes_a_token_and_its_sessions_end(demo):
    person, machine = demo.signed_in(), demo.browser()
    token = person.make_token()
    machine.api_login(token)
    digest = find('name="digest" value="([^"]+)"', person.get("/account").text)
    demo.signed_in(BOB).post("/tokens/revoke", digest=digest)
    assert machine.is_signed_in()
    person.post("/tokens/revoke", digest=digest)
    assert not machine.is_signed_in()
    assert machine.api_login(token).status_code == 401


def test_a_token_outlives_a_password_change_but_not_a_reset(demo):
    person, machine = demo.signed_in(), demo.browser()
    token = person.make_token()
    person.post("/password", hash=HASH, new_hash=NEW_HASH)
    assert machine.api_login(token).status_code == 200
    person.post(demo.reset_link(), hash=HASH)
    assert not machine.is_signed_in()
    assert machine.api_login(token).status_code == 401


def test_token_guesses_are_throttled_apart_from_passwords(demo):
    demo.add_user()
    browser = demo.browser()
    assert [browser.api_login(WRONG_HASH).status_code for _ in range(11)][-2:] == [401, 429]
    assert browser.login().status_code == 303


def test_strangers_cannot_lock_a_machine_out(demo):
    token = demo.signed_in().make_token()
    for number in range(101):
        demo.browser(f"198.51.100.{number}").api_login(WRONG_HASH)
    assert demo.browser().api_login(token).status_code == 200


def test_an_account_has_at_most_fifty_tokens(demo):
    person = demo.signed_in()
    assert [person.post("/tokens", name="x", hash=HASH).status_code for _ in range(51)][-2:] == [
        200,
        400,
    ]

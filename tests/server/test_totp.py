import base64

import pytest
from demo_site import ANN, BOB, HASH, NEW_HASH, WRONG_HASH, find, result, visible

from clipaha_demo.second_factor import fresh_step

# RFC 6238, appendix B: at this time the code ends in 081804.
RFC_SECRET, RFC_TIME = base64.b32encode(b"12345678901234567890").decode(), 1111111109
STEP = RFC_TIME // 30


@pytest.mark.parametrize(
    ("secret", "code", "last_step", "now", "step"),
    [
        (RFC_SECRET, "081804", 0, RFC_TIME, STEP),
        (RFC_SECRET, " 081 804\n", 0, RFC_TIME, STEP),
        (RFC_SECRET, "０８１８０４", 0, RFC_TIME, STEP),
        (RFC_SECRET, "081804", 0, RFC_TIME + 30, STEP),
        (RFC_SECRET, "081804", 0, RFC_TIME - 30, STEP),
        (RFC_SECRET, "081804", 0, RFC_TIME + 60, None),
        (RFC_SECRET, "081804", STEP, RFC_TIME, None),
        (RFC_SECRET, "81804", 0, RFC_TIME, None),
        (RFC_SECRET, "ж", 0, RFC_TIME, None),
        (RFC_SECRET, "", 0, RFC_TIME, None),
        (None, "081804", 0, RFC_TIME, None),
    ],
)
def test_which_codes_are_fresh(secret, code, last_step, now, step):
    assert fresh_step(secret, code, last_step, now) == step


def test_enrolment_needs_the_password_and_a_code_and_ends_other_sessions(demo):
    browser, other = demo.signed_in(), demo.signed_in()
    page = browser.get("/totp").text
    assert '<img src="data:image/svg+xml' in page
    secret = find('name="secret"[^>]* value="([^"]+)"', page)
    assert browser.post("/totp", secret=secret, hash=HASH, code="x").status_code == 400
    demo.time = RFC_TIME
    wrong = browser.post("/totp", secret=RFC_SECRET, hash=WRONG_HASH, code="081804")
    assert (wrong.status_code, demo.user().totp_secret) == (401, None)
    browser.turn_on_totp()
    assert (browser.is_signed_in(), other.is_signed_in()) == (True, False)


def test_a_code_is_needed_and_works_once(demo):
    code, _ = demo.signed_in().turn_on_totp()
    codes = ["", code(), code(1), code(1), code(-1)]
    statuses = [demo.browser().login(code=typed).status_code for typed in codes]
    assert statuses == [401, 401, 303, 401, 401]


def test_a_wrong_code_and_a_wrong_password_look_alike_and_use_nothing_up(demo):
    code, recovery = demo.signed_in().turn_on_totp()
    attempts = [(HASH, "no"), (WRONG_HASH, code(1)), (WRONG_HASH, recovery[0])]
    answers = [visible(demo.browser().login(hash=hash, code=code), ANN) for hash, code in attempts]
    assert answers[0] == answers[1] == answers[2]
    assert [demo.browser().login(code=typed).status_code for _, typed in attempts[1:]] == [303] * 2


def test_a_recovery_code_works_once_for_its_own_user_and_is_not_stored(demo):
    browser = demo.signed_in()
    _, codes = browser.turn_on_totp()
    demo.signed_in(BOB).turn_on_totp()
    assert len(set(codes)) == 10
    assert codes[0].replace("-", "").encode() not in demo.stored_bytes()
    assert demo.browser().login(BOB, code=codes[0]).status_code == 401
    typed = codes[0].upper().replace("-", " ")
    assert [demo.browser().login(code=typed).status_code for _ in range(2)] == [303, 401]
    assert "Recovery codes left: 9" in browser.get("/account").text


def test_turning_it_off_needs_both_factors(demo):
    browser = demo.signed_in()
    code, _ = browser.turn_on_totp()
    assert browser.post("/totp", hash=HASH).status_code == 401
    assert browser.post("/totp", hash=WRONG_HASH, code=code(1)).status_code == 401
    assert browser.post("/totp", hash=HASH, code=code(1)).status_code == 303
    assert demo.rows("recovery_codes") == []
    assert demo.browser().login().status_code == 303


def test_a_password_reset_does_not_beat_it(demo):
    code, _ = demo.signed_in().turn_on_totp()
    thief = demo.browser()
    thief.post(demo.reset_link(), hash=NEW_HASH)
    assert not thief.is_signed_in()
    assert thief.login(hash=NEW_HASH).status_code == 401
    assert thief.login(hash=NEW_HASH, code=code(1)).status_code == 303


def at_the_code_page(demo, target="/login"):
    person = demo.person()
    return person, person.follow(person.post(target, username=ANN, hash=person.credential()))


def test_a_new_browser_is_asked_for_the_code_and_never_told_that_its_password_failed(demo):
    code, _ = demo.signed_in().turn_on_totp()
    person, page = at_the_code_page(demo, "/login?next=/levels")
    assert (page.request.path, result(page)) == ("/login/code", "accepted")
    assert not person.is_signed_in()
    for wrong in ("000000", "", "-"):
        page = person.follow(person.post(page.request.url, code=wrong))
        assert ("The code is wrong" in page.text, result(page)) == (True, None)
    assert person.post(page.request.url, code=code(1)).location == "/levels"
    assert person.is_signed_in()


@pytest.mark.parametrize("meanwhile", ["five minutes", "a reset", "no password"])
def test_the_code_page_signs_in_only_after_a_password_that_still_holds(demo, meanwhile):
    code, _ = demo.signed_in().turn_on_totp()
    person, _ = at_the_code_page(demo)
    if meanwhile == "five minutes":
        demo.time += 300
    elif meanwhile == "a reset":
        demo.browser().post(demo.reset_link(), hash=NEW_HASH)
    else:
        person = demo.person()
        person.login(hash=WRONG_HASH)
    stored = len(demo.rows("replies"))
    page = person.follow(person.post("/login/code", code=code(1)))
    assert (page.request.path, len(demo.rows("replies"))) == ("/login", stored)
    assert "This sign-in has ended" in page.text
    assert not person.is_signed_in()


def test_guesses_at_the_code_page_are_throttled_though_the_password_is_given_again(demo):
    code, _ = demo.signed_in().turn_on_totp()
    for _ in range(10):
        person, _ = at_the_code_page(demo)
        person.post("/login/code", code="000000")
    assert person.follow(person.post("/login/code", code=code(1))).status_code == 429


def test_a_wrong_code_when_turning_it_off_does_not_blame_the_password(demo):
    browser = demo.signed_in()
    browser.turn_on_totp()
    browser.get("/account")
    assert result(browser.post("/totp", hash=HASH, code="000000")) is None

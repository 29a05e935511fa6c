"""Back, reload, a second press and a second tab, as the server sees them."""

import re
import time
from functools import partial
from urllib.parse import urlencode, urlsplit

import pyotp
import pytest
from demo_site import ANN, BOB, HASH, LEGACY, NEW_HASH, WRONG_HASH, at_once, find, result, visible
from hypothesis import given
from hypothesis import strategies as st

NEW = "anne@example.org"
KEY = 'name="secret"[^>]* value="([^"]+)"'


def signed_in_person(demo):
    demo.add_user()
    person = demo.person()
    person.follow(person.login())
    return person


@pytest.fixture
def person(demo):
    return signed_in_person(demo)


def press_twice(person, path, **fields):
    """The browser drops the first answer and its cookie. Returns the page after the second."""
    post = {"data": {"csrf_token": person.csrf(), **fields}}
    first = person.copy().client.post(path, **post)
    second = person.client.post(path, **post)
    assert second.location == first.location
    return person.follow(second)


def totp_form(person):
    secret = find(KEY, person.get("/totp").text)
    return {"secret": secret, "code": pyotp.TOTP(secret).at(person.demo.time), "hash": HASH}


def recovery_codes(page):
    return re.findall("<li><code>(.*?)</code>", page.text)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"csrf_token": "stale"},
        {"username": ANN, "address": NEW, "hash": WRONG_HASH, "new_hash": NEW_HASH},
        {"username": ANN, "address": NEW, "hash": HASH, "new_hash": HASH, "name": "printer"},
        {"username": "😀" * 250, "address": "".join(map(chr, range(0x2190, 0x22D0))) + "@a.test"},
        {"name": "x" * 70_000},
    ],
    ids=["empty", "stale", "wrong", "right", "long", "too large"],
)
def test_every_post_of_a_browser_redirects_to_a_page(demo, person, fields):
    paths = {rule.rule for rule in demo.app.url_map.iter_rules() if "POST" in rule.methods}
    for path in [*sorted(paths - {"/api/login", "/logout"}), "/nowhere", "/levels", "/logout"]:
        response = person.post(path, **fields)
        assert len(response.headers.get("Set-Cookie", "")) < 4000, path
        assert "<h1>" in person.follow(response).text, path


def test_a_refusal_is_shown_once_after_the_redirect(demo):
    demo.add_user()
    person = demo.person()
    page = person.follow(person.post("/login?next=/levels", username=ANN, hash=WRONG_HASH))
    assert (page.request.full_path, result(page)) == ("/login?next=/levels", "rejected")
    assert "address or password is wrong" in page.text
    assert f'value="{ANN}"' in page.text
    assert "is wrong" not in person.get("/login").text


def test_known_and_unknown_names_are_redirected_alike(demo):
    demo.add_user()

    def observe(name):
        person = demo.person()
        response = person.login(name, WRONG_HASH, code="123456")
        return visible(response, name), visible(person.follow(response), name)

    assert observe(ANN) == observe(BOB)
    assert demo.rows("replies") == []


@pytest.mark.parametrize(
    ("path", "fields", "message"),
    [
        ("/login", {"username": " ", "hash": HASH}, "The e-mail address is empty"),
        ("/login", {"username": ANN}, "The password was not sent"),
        ("/register", {"username": "ann", "hash": HASH}, "The e-mail address is not valid"),
        ("/password", {"hash": HASH, "new_hash": "1"}, "The new password must be"),
        ("/address", {"hash": HASH, "address": "x"}, "The new e-mail address is not valid"),
    ],
)
def test_a_person_is_told_a_fields_label_and_not_its_name(person, path, fields, message):
    alert = find('role="alert">(.*?)<', person.follow(person.post(path, **fields)).text)
    assert alert.startswith(message)
    assert not re.search("username|hash", alert)


def test_a_second_press_makes_no_second_token_and_a_reload_keeps_it(demo, person):
    page = press_twice(person, "/tokens", name="printer", hash=HASH)
    token = find('id="token"[^>]*>(.*?)<', page.text)
    assert len(demo.rows("machine_tokens")) == 1
    assert demo.browser().api_login(token).status_code == 200
    assert token in person.get(page.request.url).text
    assert token.encode() not in demo.stored_bytes()
    person.post("/tokens", name="printer", hash=HASH)
    assert len(demo.rows("machine_tokens")) == 2


def test_presses_at_once_run_once(open_demo, database):
    demo = open_demo(database=database)
    person = signed_in_person(demo)
    data = {"csrf_token": person.csrf(), "name": "printer", "hash": HASH}
    presses = [partial(person.copy().client.post, "/tokens", data=data) for _ in range(4)]
    assert len({person.follow(answer).text for answer in at_once(*presses)}) == 1
    assert len(demo.rows("machine_tokens")) == 1


def test_a_second_press_and_a_reload_keep_the_recovery_codes(demo, person):
    page = press_twice(person, "/totp", **totp_form(person))
    codes = recovery_codes(page)
    assert recovery_codes(person.get(page.request.url)) == codes
    assert codes[0].encode() not in demo.stored_bytes()
    other = demo.person()
    assert ANN in press_twice(other, "/login", username=ANN, hash=HASH, code=codes[0]).text
    assert "Recovery codes left: 9" in other.get("/account").text


@pytest.mark.parametrize("change", ["time", "session", "browser", "key"])
def test_a_page_of_secrets_is_for_one_session_and_ten_minutes(demo, person, change):
    url = person.post("/tokens", name="printer", hash=HASH).location
    assert person.get(url).status_code == 200
    if change == "time":
        demo.time += 600
    if change == "browser":
        person = demo.person()
    if change in ("session", "browser"):
        person.login()
    page = person.get(url + "0" * (change == "key"), follow_redirects=True)
    assert "no longer kept" in page.text


def test_a_second_press_changes_a_password_once_and_stays_signed_in(person):
    page = press_twice(person, "/password", hash=HASH, new_hash=NEW_HASH)
    assert ("Your password is changed" in page.text, result(page)) == (True, "accepted")


def test_a_second_press_sends_one_mail_and_finds_no_link_used_up(demo, person):
    press_twice(person, "/register", username=BOB, hash=HASH)
    press_twice(person, "/address", address=NEW, hash=HASH)
    assert len(demo.rows("links")) == 2
    page = press_twice(person, demo.link(NEW), hash=HASH)
    assert "your password is now the one that you just entered" in page.text
    assert "is reset" in press_twice(person, demo.reset_link(NEW), hash=HASH).text
    page = press_twice(demo.person(), demo.link(BOB), hash=NEW_HASH)
    assert ("is confirmed" in page.text, result(page)) == (True, "accepted")


def test_confirming_an_address_says_that_it_sets_the_password(demo, person):
    person.post("/address", address=NEW, hash=HASH)
    assert "replaces your current one" in person.get(demo.link(NEW)).text


def test_the_totp_key_stays_until_it_has_been_used(demo):
    browser = demo.signed_in()
    key = find(KEY, browser.get("/totp").text)
    assert find(KEY, browser.get("/totp").text) == key
    assert find(KEY, demo.signed_in().get("/totp").text) != key
    code, _ = browser.turn_on_totp()
    browser.post("/totp", hash=HASH, code=code(1))
    assert find(KEY, browser.get("/totp").text) != key


def test_an_old_tab_does_not_undo_a_change_to_one_time_codes(demo, person):
    form = totp_form(person)
    codes = recovery_codes(person.follow(person.post("/totp", **form)))
    assert "already on" in person.follow(person.post("/totp", **{**form, "code": codes[0]})).text
    person.post("/totp", hash=HASH, code=codes[0])
    assert "already off" in person.follow(person.post("/totp", hash=HASH, code=codes[1])).text


@pytest.mark.parametrize("meanwhile", ["again", "out and in", "password", "as another"])
def test_sign_out_works_in_a_tab_from_before_another_sign_in(demo, meanwhile):
    browser = demo.signed_in()
    demo.add_user(BOB)
    old_tab = browser.csrf()
    if meanwhile == "out and in":
        browser.post("/logout")
    if meanwhile == "password":
        browser.post("/password", hash=HASH, new_hash=HASH)
    else:
        browser.login(BOB if meanwhile == "as another" else ANN)
    made = browser.post("/tokens", name="printer", hash=HASH, csrf_token=old_tab)
    assert made.status_code == (400 if meanwhile == "as another" else 200)
    assert [browser.post("/logout", csrf_token=old_tab).status_code for _ in range(2)] == [303] * 2
    assert not browser.is_signed_in()


def test_a_token_from_before_the_login_serves_only_public_forms(demo):
    demo.add_user()
    browser = demo.browser()
    old_tab = browser.csrf()
    browser.login()
    assert browser.login(csrf_token=old_tab).status_code == 303
    assert browser.register(BOB, csrf_token=old_tab).status_code == 303
    assert browser.post("/tokens", name="planted", hash=HASH, csrf_token=old_tab).status_code == 400
    forged = "1" + old_tab.removeprefix("0")
    assert browser.post("/tokens", name="planted", hash=HASH, csrf_token=forged).status_code == 400


@pytest.mark.parametrize(("site", "status"), [("same-origin", 200), ("same-site", 400)])
def test_a_token_counts_in_a_header_but_not_from_another_origin(demo, site, status):
    browser = demo.signed_in()
    headers = {"X-CSRFToken": browser.csrf(), "Sec-Fetch-Site": site}
    assert (
        browser.client.post(
            "/tokens", data={"name": "x", "hash": HASH}, headers=headers
        ).status_code
        == status
    )


def test_a_stale_form_leads_to_a_fresh_one_and_needs_no_cookie(demo):
    response = demo.person().client.post("/login?next=/levels", data={"csrf_token": "x"})
    assert "Set-Cookie" not in response.headers
    page = demo.person().follow(response).text
    assert find('href="([^"]+)">Open the form again', page) == "/login?next=/levels"
    assert demo.person().get(response.location + "x").status_code == 404


def test_signing_in_leads_back_to_an_address_link(demo, person):
    person.post("/address", address=NEW, hash=HASH)
    elsewhere = demo.person()
    login = elsewhere.get(demo.link(NEW)).location
    other_way = find('href="([^"]+)">Sign in with no script', elsewhere.get(login).text)
    page = elsewhere.follow(elsewhere.post(other_way, username=ANN, hash=HASH))
    assert page.request.url == demo.link(NEW)
    assert f'value="{NEW}"' in page.text


def after_login(browser, target):
    query = urlencode({"next": target})
    return browser.post(f"/login?{query}", username=ANN, hash=HASH).location


@pytest.mark.parametrize(
    "target",
    ["https://a.test/", "//a.test", "/\\a.test", "/\t/a.test", "javascript:1", "/logout", "/x", ""],
)
def test_next_leads_nowhere_but_to_a_page_of_the_site(person, target):
    assert after_login(person, target) == "/account"


def test_fuzzed_next_stays_on_the_site(person):
    @given(st.lists(st.sampled_from([*"/\\?#@%\r\n\t.", "static", "login"]) | st.text(max_size=3)))
    def check(parts):
        location = after_login(person, "/" + "".join(parts))
        assert re.fullmatch(r"/(?![/\\])[!-~]*", location)
        assert not urlsplit(location).netloc

    check()


def test_the_cookie_lasts_fourteen_days_from_a_login_or_a_registration(demo):
    demo.add_user()
    for act in ("login", "register"):
        browser = demo.browser()
        getattr(browser, act)()
        expires = browser.client.get_cookie("clipaha_demo").expires
        assert round((expires.timestamp() - time.time()) / 3600) == 14 * 24


def test_the_browser_that_registered_is_known_after_it_signs_in_and_out(demo):
    demo.add_user()
    browser = demo.browser()
    browser.register(BOB)
    assert "not the browser" not in demo.browser().get(demo.link(BOB)).text
    browser.login()
    browser.post("/logout")
    assert browser.get(demo.link(BOB)).status_code == 303
    assert browser.login(BOB).status_code == 303


def test_a_user_who_cannot_move_by_autofill_is_told_to_type(demo):
    demo.add_user(record=LEGACY["records"][0]["record"])
    person = demo.person()
    for name in (ANN, BOB):
        assert "type it by hand" in person.follow(person.login(name)).text

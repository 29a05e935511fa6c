import pytest
from demo_site import ANN, BOB, HASH, NEW_HASH, WRONG_HASH, result, visible
from sqlalchemy import event

from clipaha._internal.scheme.hashing import verifier
from clipaha_demo.storage.database import delete_expired


def test_a_login_is_reported_once(demo):
    demo.add_user()
    browser = demo.browser()
    assert result(browser.login(hash=WRONG_HASH)) == "rejected"
    assert (
        browser.post("/login", username="ANN@example.com ", hash=HASH.upper()).location
        == "/account"
    )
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
        ({"hash": "clipaha2:"}, 400),
        ({}, 400),
    ],
)
def test_known_and_unknown_names_get_the_same_answer_from_the_same_sql(demo, fields, status):
    demo.add_user()
    demo.signed_in(BOB).turn_on_totp()
    statements = []
    event.listen(demo.site.db, "before_cursor_execute", lambda *call: statements.append(call[2]))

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
    ("fields", "status"),
    [
        ({"hash": WRONG_HASH, "new_hash": NEW_HASH}, 401),
        ({"new_hash": NEW_HASH}, 400),
        ({"hash": HASH}, 400),
        ({"hash": HASH, "new_hash": NEW_HASH, "username": BOB}, 400),
    ],
)
def test_a_refused_password_change_changes_nothing(demo, fields, status):
    browser = demo.signed_in()
    before = demo.user()
    response = browser.post("/password", **fields)
    assert (response.status_code, result(response)) == (status, "rejected")
    assert demo.user() == before


def test_every_post_but_the_apis_needs_a_csrf_token(demo):
    browser = demo.signed_in()
    paths = {rule.rule for rule in demo.app.url_map.iter_rules() if "POST" in rule.methods}
    foreign = demo.browser().csrf()
    for path in paths - {"/api/login"}:
        for data in ({}, {"csrf_token": foreign}):
            response = browser.client.post(path, data=data)
            assert (response.status_code, "csrf_token is" in response.text) == (400, True), path

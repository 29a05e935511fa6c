import pytest
from demo_site import ANN, BOB, HASH, NEW_HASH, WRONG_HASH, result, visible
from sqlalchemy import event


def test_an_account_works_only_once_confirmed(demo):
    browser = demo.browser()
    assert browser.register(" Ann@Example.com").status_code == 303
    assert result(browser.get("/sent")) is None
    assert browser.login().status_code == 401
    assert browser.get(demo.link()).status_code == 303
    assert browser.login().status_code == 303
    assert demo.user().record.startswith("clipaha2$low$")


def test_registering_anothers_address_first_gains_nothing(demo):
    squatter, owner = demo.browser(), demo.browser()
    squatter.register(hash=WRONG_HASH)
    squatters_link = demo.link()
    owner.register()
    assert "Choose your password" in owner.get(squatters_link).text
    assert squatter.login(hash=WRONG_HASH).status_code == 401
    assert owner.post(squatters_link, hash=NEW_HASH).status_code == 303
    assert squatter.login(hash=WRONG_HASH).status_code == 401
    assert owner.login(hash=NEW_HASH).status_code == 303


def test_a_mail_scanner_does_not_use_up_the_link(demo):
    browser = demo.browser()
    browser.register()
    demo.browser().get(demo.link())
    assert browser.get(demo.link()).status_code == 303


def test_a_link_works_once_and_for_an_hour(demo):
    browser = demo.browser()
    browser.register()
    browser.register(BOB)
    anns, bobs = demo.link(), demo.link(BOB)
    demo.time += 3599
    assert [browser.get(anns).status_code for _ in range(2)] == [303, 400]
    demo.time += 1
    assert browser.get(bobs).status_code == 400


def test_registering_twice_harms_no_record(demo):
    first, second = demo.browser(), demo.browser()
    first.register()
    first_link = demo.link()
    second.register(hash=NEW_HASH)
    second_link = demo.link()
    first.get(first_link)
    confirmed = demo.user()
    assert "confirmed earlier" in second.get(second_link, follow_redirects=True).text
    second.register(hash=NEW_HASH)
    assert demo.mail() == ("You already have an account", "http://localhost/reset")
    assert demo.user() == confirmed


@pytest.mark.parametrize("path", ["/register", "/reset"])
@pytest.mark.parametrize("fields", [{"hash": NEW_HASH}, {}], ids=["with a hash", "with none"])
def test_known_and_new_addresses_get_the_same_answer_from_the_same_sql(demo, path, fields):
    demo.add_user()
    before = demo.user()
    statements = []
    event.listen(demo.site.db, "before_cursor_execute", lambda *call: statements.append(call[2]))
    known, new = (
        visible(demo.browser().post(path, username=name, **fields), name) for name in (ANN, BOB)
    )
    assert known == new
    assert not any("users" in statement for statement in statements)
    assert demo.user() == before


@pytest.mark.parametrize(
    ("password", "fault"),
    [
        ("seven77", "too short"),
        ("e\u0301" * 7, "too short"),
        ("password1", "most common"),
        ("QwertyUiop", "most common"),
        ("basketball", "most common"),
        ("Christopher", "most common"),
        ("z" * 30, "most common"),
        ("\u0344" * 2000, "combining marks"),
    ],
    ids=lambda value: value[:12],
)
def test_a_site_that_asks_for_new_passwords_judges_them(open_demo, password, fault):
    demo = open_demo(check_passwords=True)
    response = demo.browser().register(plaintext=password)
    assert response.status_code == 400
    assert fault in response.text
    assert password not in response.text
    assert demo.rows("links") == []


def test_the_plaintext_and_the_hash_are_never_stored_or_logged(open_demo, caplog):
    demo = open_demo(check_passwords=True)
    caplog.set_level(0)
    browser = demo.browser()
    assert "data-clipaha-plaintext" in browser.get("/register").text
    browser.register(plaintext="a marker password")
    link = demo.link()
    kept = demo.stored_bytes()
    browser.get(link)
    kept += demo.stored_bytes() + caplog.text.encode()
    assert demo.user().record.encode() in kept
    for secret in (
        b"a marker",
        b"a marker".hex().encode(),
        HASH.encode(),
        bytes.fromhex(HASH),
        link.split("=")[1].encode(),
    ):
        assert secret not in kept


def test_by_default_no_form_asks_for_a_password(demo):
    browser = demo.signed_in(BOB)
    for path in ("/register", "/login", "/password", "/address", "/totp", demo.reset_link(BOB)):
        assert "data-clipaha-plaintext" not in browser.get(path).text
    assert browser.register().status_code == 303


@pytest.mark.parametrize(
    "name",
    ["ann", "a@b", "a b@example.com", "a@example.com,b@example.com", "=?x?q?b?=@example.com"],
)
def test_the_username_must_be_one_address(demo, name):
    response = demo.browser().register(name)
    assert response.status_code == 400
    assert "The username " in response.text


@pytest.mark.parametrize("name", ["zoë@example.com", "иван@пример.рф", "o'neil+a&b@a.test"])
def test_unusual_addresses_get_their_mail(demo, name):
    browser = demo.browser()
    browser.register(name)
    browser.get(demo.link(name))
    assert browser.login(name).status_code == 303


def test_a_hash_salted_with_another_name_is_not_stored(demo):
    demo.browser().register()
    assert demo.browser().post(demo.link(), username=BOB, hash=HASH).status_code == 400
    for made in ({"name": BOB, "purpose": "new"}, {"purpose": "current"}):
        assert (
            demo.browser().post(demo.link(), hash=demo.browser().credential(**made)).status_code
            == 400
        )
    assert demo.rows("users") == []


def test_mail_is_throttled_alike_for_known_and_unknown_addresses(demo):
    demo.add_user()
    for name in (ANN, BOB):
        assert [demo.browser().register(name).status_code for _ in range(6)] == [303] * 5 + [429]

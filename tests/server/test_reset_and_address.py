from demo_site import ANN, BOB, HASH, NEW_HASH, WRONG_HASH, result, visible

NEW = "anne@example.org"


def test_a_reset_sets_the_password_once_and_ends_every_session(demo):
    old, browser = demo.signed_in(), demo.browser()
    link = demo.reset_link()
    assert old.is_signed_in()
    assert f'value="{ANN}"' in browser.get(link).text
    assert browser.post(link, hash=NEW_HASH, username=BOB).status_code == 400
    assert browser.post(link, hash=NEW_HASH).status_code == 303
    assert result(browser.get("/login")) == "accepted"
    assert browser.post(link, hash=WRONG_HASH).status_code == 400
    assert not old.is_signed_in()
    assert [old.login(hash=hash).status_code for hash in (HASH, NEW_HASH)] == [401, 303]


def test_an_unknown_address_learns_by_mail_alone(demo):
    demo.browser().post("/reset", username=BOB)
    assert demo.mail(BOB) == ("You have no account here", "http://localhost/register")


def test_a_reset_link_ends_when_the_password_changes(demo):
    browser = demo.signed_in()
    link = demo.reset_link()
    browser.post("/password", hash=HASH, new_hash=NEW_HASH)
    assert demo.browser().post(link, hash=WRONG_HASH).status_code == 400


def test_a_link_serves_one_purpose(demo):
    browser = demo.signed_in()
    link = demo.reset_link()
    for path in ("/confirm", "/address/confirm"):
        assert browser.post(link.replace("/reset/confirm", path), hash=NEW_HASH).status_code == 400


def test_with_a_bare_hash_a_new_address_takes_a_new_password(demo):
    browser, other = demo.signed_in(), demo.signed_in()
    old_reset = demo.reset_link()
    assert browser.post("/address", address=NEW, hash=WRONG_HASH).status_code == 401
    assert browser.post("/address", address=NEW.upper(), hash=HASH).status_code == 303
    link = demo.link(NEW)
    assert f'value="{NEW}"' in browser.get(link).text
    assert browser.post(link, username=ANN, hash=HASH).status_code == 400
    assert browser.post(link, username=NEW, hash=NEW_HASH).status_code == 303
    assert (browser.is_signed_in(), other.is_signed_in()) == (True, False)
    assert other.login(ANN).status_code == 401
    assert other.login(NEW, NEW_HASH).status_code == 303
    assert other.get(old_reset).status_code == 400


def test_a_mistyped_address_does_not_hand_over_the_account(demo):
    demo.signed_in().post("/address", address=NEW, hash=HASH)
    link = demo.link(NEW)
    assert demo.browser().post(link, hash=WRONG_HASH).location.startswith("/login")
    assert demo.signed_in(BOB).post(link, hash=WRONG_HASH).status_code == 400
    assert {row.username for row in demo.rows("users")} == {ANN, BOB}


def test_a_taken_address_gets_the_same_answer_and_no_link(demo):
    browser = demo.signed_in()
    demo.add_user(BOB)
    taken, free = (browser.post("/address", address=name, hash=HASH) for name in (BOB, NEW))
    assert visible(taken, BOB) == visible(free, NEW)
    assert demo.mail(BOB) == ("This address is in use", "http://localhost/login")


def test_an_address_taken_meanwhile_harms_neither_account(demo):
    browser = demo.signed_in()
    browser.post("/address", address=BOB, hash=HASH)
    link = demo.link(BOB)
    demo.add_user(BOB)
    before = demo.rows("users")
    assert browser.post(link, hash=NEW_HASH).status_code == 400
    assert demo.rows("users") == before
    assert browser.is_signed_in()

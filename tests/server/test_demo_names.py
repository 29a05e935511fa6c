"""The demo's accounts with two names, and users who have yet to move."""

import html
import re

import bcrypt
import pytest
from demo_site import ANN, BOB, LEGACY, WRONG_HASH, fake_hash, result
from sqlalchemy import text

from clipaha._internal.server import old_formats
from clipaha._internal.server.records import make_record
from clipaha_demo import authentication
from clipaha_demo.storage import users

OLD_RECORD, PASSWORD = LEGACY["records"][0]["record"], LEGACY["password"]
NEW = "anne@example.org"


def sql(demo, statement, **values):
    with demo.site.db.begin() as db:
        db.execute(text(statement), values)


def imported(demo, record=OLD_RECORD, address=ANN):
    demo.add_user("ann", record)
    sql(demo, "UPDATE users SET address = :address", address=address)
    return demo.person()


def submit(person, path, password=PASSWORD, new=None, **typed):
    """Posts what the page script would make of the form at `path`, and returns the next page."""
    form = html.unescape(person.get(path).text)
    name = typed.get("username") or re.search('id="username"[^>]* value="(.*?)"', form)[1]
    aliases = [*re.findall('data-clipaha-alias value="(.*?)"', form), *[typed.get("address")]]
    fields = {}
    for tag in re.findall("<input [^>]*data-clipaha-name[^>]*>", form):
        is_new = "new-password" in tag
        secret = new if is_new else password
        covered = filter(None, aliases) if is_new or new is None else ()
        fields[re.search('data-clipaha-name="(.*?)"', tag)[1]] = person.credential(
            name,
            fake_hash(name, secret),
            "new" if is_new else "current",
            aliases={alias: fake_hash(alias, secret) for alias in covered},
            plaintext=secret if "data-clipaha-plaintext" in tag else None,
        )
    return person.follow(person.post(path, **{"username": name, **typed, **fields}))


def opens(demo, password=PASSWORD):
    """The names that sign in with no plaintext."""
    names = ("ann", ANN, NEW)
    return [n for n in names if demo.browser().login(n, fake_hash(n, password)).status_code == 303]


def moved(demo):
    person = imported(demo)
    submit(person, "/login", username="ann")
    submit(person, "/names")
    return person


@pytest.mark.parametrize("name", ["ann", ANN])
def test_an_imported_user_signs_in_by_either_name_and_one_question_moves_both(demo, name):
    person = imported(demo)
    page = submit(person, "/login?next=/levels", username=name)
    assert (page.request.path, result(page)) == ("/names", "accepted, not moved")
    assert "is sent it at each sign-in" in page.text
    assert '<a href="/levels">Not now' in page.text
    assert demo.user("ann").record == OLD_RECORD
    assert result(submit(person, page.request.url, "wrong")) == "rejected"
    page = submit(person, page.request.url)
    assert (page.request.path, result(page)) == ("/levels", "accepted")
    assert opens(demo) == ["ann", ANN]
    assert "data-clipaha-plaintext" not in person.get("/login").text
    assert submit(person, "/login", username=name).request.path == "/account"


def test_a_user_who_moved_under_one_name_is_asked_for_the_other_and_may_decline(demo):
    person = imported(demo, make_record(fake_hash("ann", PASSWORD), "low"))
    page = submit(person, "/login", username="ann")
    assert (page.request.path, result(page)) == ("/names", "accepted")
    assert "only <bdi>ann</bdi> signs you in" in page.text
    assert 'id="missing"' in person.get("/account").text
    uncovered = person.post("/names", hash=person.credential("ann", fake_hash("ann", PASSWORD)))
    assert "Type it by hand" in person.follow(uncovered).text
    assert opens(demo) == ["ann"]
    assert 'id="missing"' not in submit(person, "/names").text
    assert opens(demo) == ["ann", ANN]


def test_a_change_and_a_reset_cover_both_names(demo):
    person = moved(demo)
    assert result(submit(person, "/password", new="second")) == "accepted"
    assert (opens(demo), opens(demo, "second")) == ([], ["ann", ANN])
    link = demo.reset_link()
    assert (
        demo.browser().post(link, hash=person.credential("ann", purpose="new")).status_code == 400
    )
    submit(demo.person(), link, new="third")
    assert opens(demo, "third") == ["ann", ANN]


def test_a_program_that_resets_with_a_bare_hash_covers_the_username(demo):
    imported(demo)
    demo.browser().post(demo.reset_link(), hash=fake_hash("ann", "second"))
    assert opens(demo, "second") == ["ann"]


@pytest.mark.parametrize(
    ("name", "address", "before", "after"),
    [
        (ANN, None, [ANN], [NEW]),
        ("ann", None, ["ann"], ["ann", NEW]),
        ("ann", ANN, ["ann", ANN], ["ann", NEW]),
    ],
)
def test_a_change_of_address_keeps_the_password_and_a_username(demo, name, address, before, after):
    demo.add_user(name, OLD_RECORD)
    sql(demo, "UPDATE users SET address = :address", address=address)
    person = demo.person()
    submit(person, "/login", username=name)
    assert result(submit(person, "/address", address=NEW)) == "accepted"
    link = demo.link(NEW)
    assert "data-clipaha" not in person.get(link).text
    assert opens(demo) == before
    assert "Your password is the same" in person.follow(person.post(link)).text
    assert opens(demo) == after
    person.post("/reset", username=ANN)
    assert demo.mail(ANN)[0] == "You have no account here"


def test_an_address_link_does_not_bring_back_an_earlier_password(demo):
    person = moved(demo)
    submit(person, "/address", address=NEW)
    link = demo.link(NEW)
    submit(person, "/password", new="second")
    assert person.follow(person.post(link)).status_code == 400
    assert (opens(demo), opens(demo, "second")) == ([], ["ann", ANN])


def test_a_second_name_cannot_be_registered(demo):
    imported(demo).register(ANN)
    assert demo.mail(ANN)[0] == "You already have an account"


def test_nobody_takes_anothers_username_as_an_address(demo):
    person = moved(demo)
    demo.add_user(NEW)
    sql(demo, "UPDATE users SET address = :bob WHERE username = :new", bob=BOB, new=NEW)
    submit(person, "/address", address=NEW)
    assert "an account of its own" in person.follow(person.post(demo.link(NEW))).text


def test_after_a_rename_in_the_table_the_other_name_mends_it_and_else_only_a_reset(demo):
    person = moved(demo)
    sql(demo, "UPDATE users SET username = :new", new=NEW)
    submit(person, "/names")
    assert opens(demo) == [ANN, NEW]
    sql(demo, "UPDATE users SET username = 'ann', address = :bob", bob=BOB)
    for path in ("/account", "/names"):
        assert "Only a reset mends that" in person.get(path).text
    submit(person, demo.reset_link(BOB), new="second")
    assert opens(demo, "second") == ["ann"]


def test_a_login_writes_no_record_that_has_not_changed(demo):
    person = moved(demo)
    trigger = (
        "CREATE TRIGGER no BEFORE UPDATE OF record ON users BEGIN SELECT RAISE(FAIL, 'no'); END"
    )
    sql(demo, trigger)
    assert submit(person, "/login", username=ANN).request.path == "/account"


def test_a_move_is_not_written_over_a_record_that_came_meanwhile(demo, monkeypatch):
    person = imported(demo, address=None)
    login = authentication.Login

    def after_the_check(*checked):
        sql(demo, "UPDATE users SET record = '!', kind = 'none'")
        return login(*checked)

    monkeypatch.setattr(authentication, "Login", after_the_check)
    submit(person, "/login", username="ann")
    assert demo.user("ann").record == "!"


def test_a_move_waits_for_the_code_page(demo):
    code, _ = demo.signed_in().turn_on_totp()
    with demo.site.db.begin() as db:
        users.replace_record(db, demo.user(), OLD_RECORD)
    person = demo.person()
    assert result(submit(person, "/login", username=ANN)) == "accepted, not moved"
    assert opens(demo) == [] and demo.user().record == OLD_RECORD
    assert person.post("/login/code", code=code(1)).location == "/account"
    assert demo.user().kind == "low"


def test_every_failure_pays_for_the_tables_usual_record_and_a_moved_user_for_none(
    demo, monkeypatch
):
    usual = bcrypt.hashpw(b"x", bcrypt.gensalt(5)).decode()
    records = [OLD_RECORD, bcrypt.hashpw(b"x", bcrypt.gensalt(4)).decode(), usual, usual]
    for number, record in enumerate(records):
        demo.add_user(f"user{number}", record)
    demo.add_user()
    checked = []
    monkeypatch.setattr(old_formats, "verify", lambda record, _: bool(checked.append(record)))
    for name in ("user0", "user1", BOB, ANN):
        assert demo.browser().login(name, WRONG_HASH, plaintext="wrong").status_code == 401
    assert demo.browser().login(plaintext=PASSWORD).status_code == 303
    assert checked == [*records[:2], *[old_formats.decoy_for("bcrypt", usual)] * 2]

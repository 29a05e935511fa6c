"""What the demo tells the extension about a new password that it did not store."""

import pytest
from demo_site import ANN, BOB, HASH, NEW_HASH, WRONG_HASH, result


@pytest.fixture
def person(demo):
    demo.add_user()
    person = demo.person()
    person.follow(person.login())
    return person


def change(person, **fields):
    new = person.credential(ANN, NEW_HASH, "new")
    return person.post("/password", **{"hash": person.credential(), "new_hash": new, **fields})


def test_a_registration_is_rejected_for_its_fields_and_never_for_its_account(person):
    assert result(person.follow(person.register("not an address"))) == "rejected"
    for name in (ANN, BOB):
        reports = [result(person.follow(person.register(name))) for _ in range(6)]
        assert reports == [None] * 5 + ["rejected"]


def test_a_used_link_rejects_the_password_that_is_posted_to_it(demo, person):
    link = demo.reset_link()
    reports = [result(person.follow(person.post(link, hash=hash))) for hash in (NEW_HASH, HASH)]
    assert reports == ["accepted", "rejected"]
    assert result(person.get(link)) is None


def test_a_confirmation_that_comes_second_is_rejected(demo):
    demo.browser().register()
    link = demo.link()
    demo.add_user()
    person = demo.person()
    assert result(person.follow(person.post(link, hash=NEW_HASH))) == "rejected"


@pytest.mark.parametrize("why", ["ended session", "stale form", "throttle", "another name"])
def test_a_change_that_did_not_happen_is_rejected(demo, person, why):
    fields = {
        "stale form": {"csrf_token": "x"},
        "another name": {"new_hash": person.credential(BOB, NEW_HASH, "new")},
    }
    if why == "ended session":
        demo.time += 15 * 24 * 3600
    for _ in range(10 * (why == "throttle")):
        person.follow(change(person, hash=WRONG_HASH))
    before = demo.user()
    assert result(person.follow(change(person, **fields.get(why, {})))) == "rejected"
    assert demo.user() == before


def test_an_outage_reports_nothing_since_it_may_follow_the_commit(demo, person):
    with demo.site.db.begin() as db:
        db.exec_driver_sql("DROP TABLE attempts")
    page = person.follow(change(person))
    assert (page.status_code, result(page)) == (503, None)


def test_another_sites_post_leaves_no_report_and_no_cookie(person):
    for client in (person.client, person.demo.person().client):
        answer = client.post("/password", headers={"Sec-Fetch-Site": "cross-site"})
        assert "Set-Cookie" not in answer.headers


def test_a_form_with_no_new_password_reports_only_what_became_of_the_password(person):
    sent = [("x", HASH), (BOB, WRONG_HASH), (BOB, HASH)]
    pages = [person.follow(person.post("/address", address=to, hash=hash)) for to, hash in sent]
    assert [result(page) for page in pages] == [None, "rejected", "accepted"]


def test_a_page_that_can_be_shown_again_holds_no_report(person):
    page = person.follow(person.post("/tokens", name="printer", hash=HASH))
    pages = [page, person.get("/account"), person.get(page.request.url)]
    assert [result(each) for each in pages] == [None, "accepted", None]

"""The stored record, and the rules for what it releases."""

import base64
import json
from pathlib import Path

import pytest

from clipaha_host import rules
from clipaha_host.errors import HostError
from clipaha_host.record import Record, is_foreign, seal, unseal
from clipaha_host.tickets import LIFETIME_SECONDS, MAX_TICKETS, SignIn, Tickets

USE = rules.Use("https://a.com", "a.com", "Ann", "standard", "medium")
RECORD = Record(("https://a.com",), "a.com", "Ann", "standard", "medium", "5a" * 32)


def test_opens_the_record_that_the_first_release_wrote():
    stored = json.loads(
        (Path(__file__).parent.parent / "fixtures/host-record-v1.json").read_bytes()
    )
    opened = unseal(stored["record"], stored["password"])
    assert json.loads(json.dumps(opened._asdict())) == stored["contents"]


def test_opens_only_under_the_same_password():
    sealed = seal(RECORD, "zoë")
    assert unseal(sealed, "zoë") == unseal(f" {sealed}\r\n", "zoë") == RECORD
    assert all(unseal(sealed, other) is None for other in ("Zoë", "zoë ", "zoe\u0308", ""))


def test_every_byte_is_authenticated():
    sealed = base64.urlsafe_b64decode(seal(RECORD, "secret").removeprefix("v1."))
    for index in range(len(sealed)):
        altered = sealed[:index] + bytes([sealed[index] ^ 1]) + sealed[index + 1 :]
        for damaged in altered, sealed[:index]:
            assert unseal("v1." + base64.urlsafe_b64encode(damaged).decode(), "secret") is None


def test_equal_passwords_do_not_show():
    first, second = (base64.urlsafe_b64decode(seal(RECORD, "secret")[3:]) for _ in range(2))
    assert first[:16] != second[:16]


def test_the_longest_name_fits_and_a_longer_record_is_refused():
    assert seal(RECORD._replace(username="u" * 1024, id="i" * 255), "secret")
    with pytest.raises(HostError, match="3500 characters"):
        seal(RECORD._replace(username="u" * 3000), "secret")


def test_shows_no_secret_when_printed():
    assert RECORD.hash not in repr(RECORD)


@pytest.mark.parametrize(
    ("text", "foreign"),
    [("", False), (" ", False), ("v1.damaged", False), ("v2.abc", True), ("a note", True)],
)
def test_only_our_own_records_are_written_over(text, foreign):
    assert is_foreign(text) is foreign


@pytest.mark.parametrize(
    ("change", "question", "answers", "writes"),
    [
        ({}, None, True, False),
        ({"origin": "https://a.com:8443"}, "first-use", True, True),
        ({"origin": "http://a.com"}, "first-use", True, True),
        ({"origin": "https://x.a.com"}, "first-use", True, True),
        ({"id": "a.com/admin"}, "other-id", False, False),
        ({"id": "b.com", "origin": "https://b.com"}, "other-id", False, False),
        ({"level": "high"}, None, False, True),
        ({"level": "low"}, "lower-level", False, True),
        ({"text": "exact"}, None, False, True),
        ({"username": "Bob"}, None, False, True),
    ],
)
def test_rules(change, question, answers, writes):
    use = USE._replace(**change)
    assert rules.question(RECORD, use) == question
    assert rules.stored_hash(RECORD, use) == (RECORD.hash if answers else None)
    assert rules.needs_writing(RECORD, use) is writes


@pytest.mark.parametrize(
    ("known", "change", "refused"),
    [
        (["https://a.com"], {"origin": "http://a.com"}, True),
        (["https://a.com", "http://a.com"], {"origin": "http://x.a.com"}, True),
        (["https://a.com", "http://a.com"], {"origin": "http://a.com"}, False),
        (["https://a.com"], {"origin": "https://x.a.com"}, False),
        (["https://a.com"], {"origin": "http://nas", "id": "nas"}, False),
        (["http://a.com"], {"origin": "http://a.com:8080"}, False),
    ],
)
def test_an_id_known_over_https_gains_no_origin_on_http(known, change, refused):
    assert rules.is_downgrade(RECORD._replace(origins=known), USE._replace(**change)) is refused


def test_without_a_record_every_use_is_a_first_use():
    assert rules.question(None, USE) == "first-use"
    assert rules.stored_hash(None, USE) is None
    assert rules.updated(None, USE, RECORD.hash) == RECORD


def test_the_oldest_origin_makes_room():
    origins = [f"https://{number}.a.com" for number in range(rules.MAX_ORIGINS + 1)]
    record = None
    for origin in [*origins, origins[-1]]:
        record = rules.updated(record, USE._replace(origin=origin), RECORD.hash)
    assert record.origins == tuple(origins[1:])


def test_a_ticket_expires_and_the_oldest_makes_room():
    now = 0
    tickets, sign_in = Tickets(lambda: now), SignIn("pass", "a.com", USE, b"")
    oldest, timely, late, *_ = [tickets.issue(sign_in) for _ in range(MAX_TICKETS + 1)]
    now = LIFETIME_SECONDS
    assert tickets.redeem(timely) is sign_in
    with pytest.raises(HostError):
        tickets.redeem(oldest)
    now += 1
    with pytest.raises(HostError):
        tickets.redeem(late)


CASES = json.loads((Path(__file__).parent.parent / "release-cases.json").read_bytes())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_the_table_of_who_gets_a_secret(case):
    request = dict(case["request"])
    previous = request.pop("previousLevels")
    use, record = USE._replace(**request), case["known"] and RECORD._replace(**case["known"])
    assert rules.decide(record, use, confirmed=False) == case["manager"]
    confirmed = rules.decide(record, use, confirmed=True)
    assert confirmed in (
        ["https-only"] if case["manager"] == "https-only" else ["hash", "password"]
    )
    if confirmed == "password" and case["levels"]:
        assert [use.level, *rules.previous_levels(record, use, previous)] == case["levels"]

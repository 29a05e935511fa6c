"""The demo in SPAKE2+ mode, against a prover that is written out here from RFC 9383."""

import hashlib
import hmac
import secrets

import pytest
from demo_site import ANN, BOB, HASH, NEW_HASH, WRONG_HASH, at_once, result

from clipaha._internal.server.records import make_spake2plus_record
from clipaha._internal.spake2plus.verifier import (
    _G,
    _M,
    _N,
    _ORDER,
    Record,
    _decode,
    _encode,
    _hkdf,
)


def record(hash):
    return bytes(Record.from_hash(bytes.fromhex(hash)))


def uncompressed(point):
    """Unlike `_encode`, it takes the identity too."""
    return b"\x04" + b"".join(int(coordinate).to_bytes(32) for coordinate in point.xy)


class Prover:
    def __init__(self, browser, name=ANN, hash=HASH, x=None):
        self.browser, self.name = browser, name
        stretched = _hkdf(bytes.fromhex(hash), b"clipaha spake2+ v1", 80)
        w0, w1 = (int.from_bytes(half) % _ORDER for half in (stretched[:40], stretched[40:]))
        x = secrets.randbelow(_ORDER) if x is None else x
        X = _G * x + _M * w0
        self.first = browser.post("/spake2plus", username=name, share=_encode(X).hex())
        if self.first.status_code != 200:
            return
        Y = _decode(bytes.fromhex(self.first.json["share"]))
        unmasked = Y + -(_N * w0)
        points = map(uncompressed, (_M, _N, X, Y, unmasked * x, unmasked * w1))
        parts = [b"clipaha v1", name.encode(), b"localhost", *points, w0.to_bytes(32)]
        transcript = b"".join(len(part).to_bytes(8, "little") + part for part in parts)
        keys = _hkdf(hashlib.sha256(transcript).digest(), b"ConfirmationKeys", 64)
        self.proof = hmac.digest(keys[:32], _encode(Y), "sha256").hex()
        self.expected = hmac.digest(keys[32:], _encode(X), "sha256").hex()

    def confirm(self, **fields):
        return self.browser.post(
            "/spake2plus", username=self.name, **{"proof": self.proof, **fields}
        )

    def submit(self, path="/login", **fields):
        return self.browser.post(path, username=self.name, **{"hash_proof": self.proof, **fields})


@pytest.fixture
def demo(open_demo):
    demo = open_demo(proof="spake2plus")
    demo.add_user(record=make_spake2plus_record(record(HASH), "low"))
    return demo


def signed_in(demo):
    browser = demo.browser()
    assert Prover(browser).submit().status_code == 303
    return browser


def test_register_then_sign_in_with_both_sides_confirmed(demo):
    browser = demo.browser()
    assert "data-clipaha-plaintext" not in browser.get("/register").text
    browser.post("/register", username=BOB, hash_record=record(NEW_HASH).hex())
    browser.get(demo.link(BOB))
    prover = Prover(browser, BOB, NEW_HASH)
    assert list(prover.first.json) == ["share"]
    assert prover.confirm().json == {"confirmation": prover.expected}
    assert not browser.is_signed_in()
    assert prover.submit().status_code == 303
    assert result(browser.get("/account")) == "accepted"


def test_an_unknown_user_looks_like_a_wrong_password(demo):
    answers = []
    for name in (ANN, BOB):
        prover = Prover(demo.browser(), name, WRONG_HASH)
        second = prover.confirm()
        answers.append((len(prover.first.data), second.status_code, second.json))
        assert result(prover.submit()) == "rejected"
    assert answers[0] == answers[1]
    assert answers[0][1] == 401


@pytest.mark.parametrize("hash", [HASH, WRONG_HASH], ids=["right", "wrong"])
def test_a_share_that_unmasks_to_the_identity_confirms_no_guess(demo, hash):
    prover = Prover(demo.browser(), hash=hash, x=0)
    assert (prover.first.status_code, prover.confirm().status_code) == (200, 401)


def test_the_made_up_record_signs_nobody_in(demo):
    key = demo.site.key.derive("made-up records")
    its_hash = hmac.digest(key, b"made up " + BOB.encode(), "sha256").hex()
    assert Prover(demo.browser(), BOB, its_hash).confirm().status_code == 401
    assert Prover(demo.browser(), BOB, its_hash).submit().status_code == 401


@pytest.mark.parametrize("guess", ["confirm", "submit"])
def test_an_exchange_allows_one_guess(demo, guess):
    prover = Prover(demo.browser())
    assert getattr(prover, guess)(proof=WRONG_HASH, hash_proof=WRONG_HASH).status_code == 401
    assert (prover.confirm().status_code, prover.submit().status_code) == (401, 401)


def test_a_proof_cannot_be_replayed_even_at_once(demo):
    prover = Prover(demo.browser())
    copies = [prover.browser.copy() for _ in range(4)]
    logins = [lambda b=b: b.post("/login", username=ANN, hash_proof=prover.proof) for b in copies]
    assert sorted(answer.status_code for answer in at_once(*logins)) == [303, 401, 401, 401]


def test_an_exchange_lasts_a_minute_in_its_own_browser(demo):
    prover = Prover(demo.browser())
    assert demo.browser().post("/login", username=ANN, hash_proof=prover.proof).status_code == 401
    demo.time += 59
    assert prover.confirm().status_code == 200
    demo.time += 1
    assert prover.submit().status_code == 401


def test_an_exchange_ends_when_the_password_changes(demo):
    prover = Prover(demo.browser())
    change = Prover(signed_in(demo)).submit("/password", new_hash_record=record(NEW_HASH).hex())
    assert change.status_code == 303
    assert prover.submit().status_code == 401
    assert Prover(demo.browser(), hash=NEW_HASH).submit().status_code == 303


@pytest.mark.parametrize("name", [ANN, BOB])
def test_it_throttles_at_the_first_message(demo, name):
    statuses = [Prover(demo.browser(), name).first.status_code for _ in range(11)]
    assert statuses == [200] * 10 + [429]


def test_a_proof_does_not_stand_in_for_the_code(demo):
    browser = signed_in(demo)
    code, _ = browser.turn_on_totp(hash_proof=Prover(browser).proof)
    assert Prover(demo.browser()).submit().status_code == 401
    prover = Prover(demo.browser())
    assert prover.confirm(code=code(1)).json == {"confirmation": prover.expected}
    assert prover.submit(code=code(1)).status_code == 303
    assert Prover(demo.browser()).submit(code=code(1)).status_code == 401
    demo.time += 30
    person = demo.person()
    assert Prover(person).submit().location == "/login/code"
    assert person.post("/login/code", code=code(1)).location == "/account"


def test_a_new_address_takes_a_new_record(demo):
    browser = signed_in(demo)
    assert "data-clipaha-alias" not in browser.get("/address").text
    assert Prover(browser).submit("/address", address=BOB).location == "/sent"
    fields = {"username": BOB, "hash_record": record(NEW_HASH).hex()}
    assert browser.post(demo.link(BOB), **fields).location == "/account"
    assert Prover(demo.browser(), BOB, NEW_HASH).submit().location == "/account"


def test_no_route_takes_a_raw_hash(demo):
    browser = signed_in(demo)
    before = demo.user()
    for path in ("/login", "/register", "/password", "/address", demo.reset_link()):
        fields = {"username": ANN, "address": BOB, "hash": HASH, "new_hash": NEW_HASH}
        assert browser.post(path, **fields).status_code == 400
    assert browser.post("/login", username=ANN, hash_proof=HASH).status_code == 401
    assert browser.api_login(HASH).status_code == 401
    assert demo.user() == before


@pytest.mark.parametrize("point", ["", "04" + "00" * 64, "04" + "11" * 64, "02" + "11" * 32])
def test_bad_points_are_named(demo, point):
    browser = demo.browser()
    for name in (ANN, BOB):
        answer = browser.post("/spake2plus", username=name, share=point)
        assert (answer.status_code, answer.json["error"][:10]) == (400, "The share ")
    answer = browser.post("/register", username=BOB, hash_record="11" * 32 + point)
    assert (answer.status_code, "The hash_record " in answer.text) == (400, True)

import json
from pathlib import Path

import pytest

from clipaha._internal.spake2plus.verifier import Record, _respond, respond

TESTS = Path(__file__).parent.parent
OURS = TESTS / "fixtures/spake2plus.json"
RFC_VECTOR = TESTS / "fixtures/rfc9383-p256.json"

ours = json.loads(OURS.read_bytes())
record = Record.from_hash(bytes.fromhex(ours["hash"]))
PRIME = 2**256 - 2**224 + 2**192 + 2**96 - 1
Y_AT_ZERO = 0x66485C780E2F83D72433BD5D84A06BB6541C2AF31DAE871728BF856A174F93F4
BAD_POINTS = {
    "empty": b"",
    "identity": b"\x04" + bytes(64),
    "x is the prime": b"\x04" + PRIME.to_bytes(32) + Y_AT_ZERO.to_bytes(32),
    "off the curve": bytes.fromhex(ours["shareP"][:-2] + "00"),
    "wrong prefix": bytes.fromhex("06" + ours["shareP"][2:]),
    "too long": bytes.fromhex(ours["shareP"] + "00"),
}


@pytest.mark.parametrize("path", [OURS, RFC_VECTOR], ids=["ours", "RFC 9383"])
def test_vector(path):
    vector = json.loads(path.read_bytes())
    response = _respond(
        Record.parse(bytes.fromhex(vector["w0"] + vector["L"])),
        (vector["Context"], vector["idProver"], vector["idVerifier"]),
        bytes.fromhex(vector["shareP"]),
        int(vector["y"], 16),
    )
    assert response.share.hex() == vector["shareV"]
    assert response.client_confirmation.hex() == vector["confirmP"]
    assert response.server_confirmation.hex() == vector["confirmV"]


def test_the_record_is_the_one_that_the_browser_derives():
    assert bytes(record).hex() == ours["record"]


def test_each_response_has_a_fresh_share():
    share = bytes.fromhex(ours["shareP"])
    shares = {respond(record, id="a.test", username="ann", share=share).share for _ in range(2)}
    assert len(shares) == 2


@pytest.mark.parametrize("point", BAD_POINTS.values(), ids=BAD_POINTS)
def test_a_bad_point_is_refused_as_a_share_and_in_a_record(point):
    with pytest.raises(ValueError):
        respond(record, id="a.test", username="ann", share=point)
    with pytest.raises(ValueError):
        Record.parse(bytes(record)[:32] + point)


@pytest.mark.parametrize("w0", [bytes(32), b"\xff" * 32])
def test_w0_must_be_in_range(w0):
    with pytest.raises(ValueError, match="w0"):
        Record.parse(w0 + bytes(record)[32:])


def test_a_made_up_record_depends_on_the_secret_and_the_name():
    pairs = [(b"a", "ann"), (b"a", "ann"), (b"a", "bob"), (b"b", "ann")]
    assert len({bytes(Record.made_up(*pair)) for pair in pairs}) == 3


def test_a_record_shows_no_secret_when_logged():
    assert repr(record) == "Record()"

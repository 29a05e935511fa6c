"""The verifier of SPAKE2+ (RFC 9383), suite P256-SHA256-HKDF-SHA256-HMAC-SHA256."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass, field
from typing import Self

from Crypto.Hash import SHA256
from Crypto.Protocol.KDF import HKDF
from Crypto.PublicKey.ECC import EccPoint

RECORD_BYTES = 97
SHARE_BYTES = 65

_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
_G = EccPoint(
    0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
    0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
)
# Section 4: points of which nobody knows the discrete logarithm.
_M = EccPoint(
    0x886E2F97ACE46E55BA9DD7242579F2993B64E16EF3DCAB95AFD497333D8FA12F,
    0x5FF355163E43CE224E0B0E65FF02AC8E5C7BE09419C785E0CA547D55A12E2D20,
)
_N = EccPoint(
    0xD8BBD6C639C62937B04D997F38C3770719C629D7014D49A24B4F98BAA1292B49,
    0x07D60AA6BFADE45008A636337F5168C64D9BD36034808CD564490B1E656EDBE7,
)


@dataclass(frozen=True)
class Record:
    """All that a server stores for a user. ``bytes(record)`` is w0 and then L."""

    w0: int = field(repr=False)
    L: EccPoint = field(repr=False)

    @classmethod
    def from_hash(cls, hash: bytes) -> Self:
        """Derive the record from the 32 bytes of a hash (section 3.2)."""
        stretched = _hkdf(hash, b"clipaha spake2+ v1", 80)
        w0, w1 = (int.from_bytes(half) % _ORDER for half in (stretched[:40], stretched[40:]))
        return cls(w0, _G * w1)

    @classmethod
    def made_up(cls, secret: bytes, username: str) -> Self:
        """Return a record to answer with for an unknown user.

        It costs a multiplication, so make one for known users too.
        """
        return cls.from_hash(hmac.digest(secret, b"made up " + username.encode(), "sha256"))

    @classmethod
    def parse(cls, data: bytes) -> Self:
        """Read a stored or submitted record. Raises ValueError if it is malformed."""
        w0 = int.from_bytes(data[:32])
        if not 0 < w0 < _ORDER:
            raise ValueError("w0 is out of range")
        return cls(w0, _decode(data[32:]))

    def __bytes__(self) -> bytes:
        return self.w0.to_bytes(32) + _encode(self.L)


@dataclass(frozen=True)
class Response:
    """Send ``share`` at once, and ``server_confirmation`` only after the client's has matched."""

    share: bytes
    client_confirmation: bytes = field(repr=False)
    server_confirmation: bytes = field(repr=False)


def respond(record: Record, *, id: str, username: str, share: bytes) -> Response:
    """Answer a client's first message. Raises ValueError if its share is not a valid point."""
    y = 1 + secrets.randbelow(_ORDER - 1)
    return _respond(record, ("clipaha v1", username, id), share, y)


def _respond(record: Record, names: tuple[str, str, str], share: bytes, y: int) -> Response:
    """Sections 3.3 and 3.4; ``names`` are Context, idProver and idVerifier."""
    X = _decode(share)
    Y = _G * y + _N * record.w0
    mask = _M * record.w0
    unmasked = X + -mask
    # The exchange must fail if that is the identity, but not aloud: only the right password leads
    # there, so a refusal would confirm a guess without the second factor. No client can find y * M.
    Z = (_M if mask == X else unmasked) * y
    V = record.L * y
    parts = [
        *(name.encode() for name in names),
        *map(_encode, (_M, _N, X, Y, Z, V)),
        record.w0.to_bytes(32),
    ]
    transcript = b"".join(len(part).to_bytes(8, "little") + part for part in parts)
    keys = _hkdf(hashlib.sha256(transcript).digest(), b"ConfirmationKeys", 64)
    return Response(
        share=_encode(Y),
        client_confirmation=hmac.digest(keys[:32], _encode(Y), "sha256"),
        server_confirmation=hmac.digest(keys[32:], share, "sha256"),
    )


def _hkdf(key: bytes, info: bytes, length: int) -> bytes:
    derived = HKDF(key, length, b"", SHA256, context=info)
    assert isinstance(derived, bytes)  # It gives a tuple only when asked for several keys.
    return derived


def _encode(point: EccPoint) -> bytes:
    x, y = map(int, point.xy)
    if x == y == 0:
        raise ValueError("the point is the identity")
    return b"\x04" + x.to_bytes(32) + y.to_bytes(32)


def _decode(data: bytes) -> EccPoint:
    if len(data) != SHARE_BYTES:
        raise ValueError(f"a point has {SHARE_BYTES} bytes")
    # The library checks the curve's equation, but takes (0, 0) and coordinates past the prime.
    point = EccPoint(int.from_bytes(data[1:33]), int.from_bytes(data[33:]))
    if _encode(point) != data:
        raise ValueError("the point is not in uncompressed, reduced form")
    return point

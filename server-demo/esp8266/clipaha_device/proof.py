"""The device's side of the challenge proof: SCRAM's proof (RFC 5802) over the verifier."""

import hashlib
import struct

from micropython import const

_INNER_PAD = const(0x36)
_OUTER_PAD = const(0x5C)


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def xor(data: bytes | bytearray, key: bytes) -> bytes:
    result = bytearray(data)
    for index in range(len(data)):
        result[index] ^= key[index]
    return bytes(result)


def equal(data: bytes, value: bytes) -> bool:
    """Compares in a time that does not depend on where the two differ."""
    return len(data) == len(value) and sum(xor(data, value)) == 0


def hmac(key: bytes | bytearray, data: bytes) -> bytes:
    """HMAC-SHA-256 (RFC 2104) for a key of 32 bytes. The firmware has no hmac module."""
    inner, outer = bytes([_INNER_PAD]) * 32, bytes([_OUTER_PAD]) * 32
    return sha256(xor(key, outer) + outer + sha256(xor(key, inner) + inner + data))


def verify(verifier: bytes, nonce: bytes, name: bytes, current: bytes, new: bytes) -> bytes | None:
    """Returns None for a wrong proof, else the new verifier, which is empty at a login."""
    secret = xor(current, hmac(verifier, nonce + struct.pack("<I", len(name)) + name + new))
    if not equal(sha256(secret), verifier):
        return None
    return new and xor(new, hmac(secret, nonce))

"""At most eight sessions, in memory only. `now` counts seconds since boot."""

import struct

from micropython import const

from .proof import sha256

# A digest of the cookie and the client's address, the session's end, a byte of news for its first
# page (1: a login, 2: a password change), and the username.
_SESSION = const("<16sIB64s")
_END_AT = const(16)
_NEWS_AT = const(20)
_NAME_AT = const(21)
_SESSION_BYTES = const(85)
_TABLE_BYTES = const(8 * _SESSION_BYTES)

# The sessions in the order in which they end, each known by its offset. A bytearray that shrinks
# keeps its room, so a login leaves nothing behind in the middle of the free heap.
sessions = bytearray(_TABLE_BYTES)
sessions[:] = b""


def start_session(cookie: bytes, peer: bytes, name: bytes, end: int, changed: bool) -> None:
    """Use never moves `end`. If the password has `changed`, the user's other sessions end now."""
    record = struct.pack(_SESSION, sha256(cookie + peer), end, 1 + changed, name)
    session = 0
    while session < len(sessions):
        # A script that signs in for every call pushes out its own sessions, not other people's.
        own = sessions[session + _NAME_AT : session + _SESSION_BYTES] == record[_NAME_AT:]
        if own and (changed or len(sessions) == _TABLE_BYTES):
            end_session(session)
        else:
            session += _SESSION_BYTES
    if len(sessions) == _TABLE_BYTES:
        end_session(0)
    sessions.extend(record)


def find_session(cookie: bytes, peer: bytes, now: int) -> tuple[int, str]:
    """Returns the session and its username, which is empty if there is no such session.

    Comparing digests tells a stopwatch nothing of the cookie, and from another address than the
    login's the cookie is worth nothing.
    """
    while sessions and now >= struct.unpack_from("<I", sessions, _END_AT)[0]:
        end_session(0)
    digest = sha256(cookie + peer)[:_END_AT]
    for session in range(0, len(sessions), _SESSION_BYTES):
        if sessions[session : session + _END_AT] == digest:
            name = sessions[session + _NAME_AT : session + _SESSION_BYTES]
            return session, str(name, "utf-8").strip("\0")
    return len(sessions), ""


def take_news(session: int) -> int:
    news, sessions[session + _NEWS_AT] = sessions[session + _NEWS_AT], 0
    return news


def end_session(session: int) -> None:
    sessions[session : session + _SESSION_BYTES] = b""

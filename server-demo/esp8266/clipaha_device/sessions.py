"""At most eight sessions, in memory only. `now` counts seconds since boot."""

import struct

from micropython import const

from .proof import sha256

_SESSIONS = const(8)
_END_AT = const(16)
_NEWS_AT = const(20)
_NAME_AT = const(21)

# In the order in which they end. Each holds a digest of the cookie and the client's address, its
# end, a byte of news for its first page (1: a login, 2: a password change), and the username.
sessions: list[bytearray] = []


def start_session(cookie: bytes, peer: bytes, name: bytes, end: int, changed: bool) -> None:
    """Use never moves `end`. If the password has `changed`, the user's other sessions end now."""
    for session in list(sessions):
        # A script that signs in for every call pushes out its own sessions, not other people's.
        if session[_NAME_AT:] == name and (changed or len(sessions) == _SESSIONS):
            sessions.remove(session)
    if len(sessions) == _SESSIONS:
        sessions.pop(0)
    record = struct.pack("<16sIB", sha256(cookie + peer), end, 1 + changed)
    sessions.append(bytearray(record + name))


def find_session(cookie: bytes, peer: bytes, now: int) -> bytearray | None:
    """Comparing digests tells a stopwatch nothing of the cookie, and from another address than
    the login's the cookie is worth nothing."""
    while sessions and now >= struct.unpack_from("<I", sessions[0], _END_AT)[0]:
        sessions.pop(0)
    digest = sha256(cookie + peer)[:_END_AT]
    for session in sessions:
        if session[:_END_AT] == digest:
            return session
    return None


def username(session: bytearray) -> str:
    return session[_NAME_AT:].decode()


def take_news(session: bytearray) -> int:
    news, session[_NEWS_AT] = session[_NEWS_AT], 0
    return news

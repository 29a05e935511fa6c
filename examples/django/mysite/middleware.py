"""A visitor who presses a button twice sees only the second answer, so it must equal the first."""

import hashlib
import threading
from collections.abc import Callable

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]

SECONDS = 30
# With several worker processes, use a cache and a lock that they share.
LOCKS = [threading.Lock() for _ in range(256)]


def answer_once(get_response: View) -> View:
    """Every page has a CSRF token of its own, so only the same page can post the same bytes."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.content_type != "application/x-www-form-urlencoded":
            return get_response(request)
        sent = (request.get_full_path(), request.headers.get("Cookie"), request.body)
        key = hashlib.sha256(repr(sent).encode()).digest()
        with LOCKS[key[0]]:
            response: HttpResponse = cache.get(key.hex()) or get_response(request)
            if response.status_code == 302:
                cache.add(key.hex(), response, SECONDS)
        return response

    return middleware

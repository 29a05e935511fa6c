"""Keeps from Werkzeug what the site has no use for in a request's headers.

It parses some in quadratic time, so that one anonymous request could stall a worker for minutes.
"""

import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

_MAX_LENGTH = 512
#: These can be long, and are read in linear time.
_UNLIMITED = {"HTTP_COOKIE", "HTTP_X_FORWARDED_FOR", "HTTP_X_FORWARDED_URI"}
#: All of ours are so. Another application's could also hide ours between two stray quotes.
_PLAIN_COOKIE = re.compile(r"[\w-]+=[\w.~-]*")


def sifted(app: WSGIApplication) -> WSGIApplication:
    def sift(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        for key in environ.keys() - _UNLIMITED:
            if key.startswith(("HTTP_", "CONTENT_")) and len(environ[key]) > _MAX_LENGTH:
                del environ[key]
        cookies = map(str.strip, environ.get("HTTP_COOKIE", "").split(";"))
        environ["HTTP_COOKIE"] = "; ".join(filter(_PLAIN_COOKIE.fullmatch, cookies))
        return app(environ, start_response)

    return sift

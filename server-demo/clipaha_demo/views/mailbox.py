"""Shows the mail that a loopback demo would have sent."""

import re
from itertools import islice

from flask import Blueprint, Request, abort, render_template, request

from clipaha._internal.scheme.text import canonical_username
from clipaha_demo.site import site

blueprint = Blueprint("mailbox", __name__)

_SHOWN = 50
# Names that public DNS never answers for, so no site can point its own name here and read.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|\[::1\]|([\w.-]+\.)?localhost|[\w.-]+\.test)(:\d+)?")
_PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def is_local(request: Request) -> bool:
    """True only for a request made on this machine, directly, to a local name."""
    return (
        request.remote_addr in ("127.0.0.1", "::1")
        and _LOCAL_HOST.fullmatch(request.host.lower()) is not None
        and not any(header in request.headers for header in _PROXY_HEADERS)
    )


@blueprint.get("/mailbox")
def mailbox() -> str:
    if site.mailbox is None or not is_local(request):
        abort(404)
    site.outbox.deliver()
    messages = site.mailbox.newest_first()
    if "to" in request.args:
        address = canonical_username(request.args["to"])
        messages = (message for message in messages if message["To"] == address)
    return render_template("mailbox.html", messages=list(islice(messages, _SHOWN)))

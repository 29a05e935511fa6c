"""What the three flows that go by mail share."""

from typing import NoReturn

from flask import abort, request
from werkzeug import Response

from clipaha_demo.navigation import see
from clipaha_demo.site import site
from clipaha_demo.storage import links
from clipaha_demo.storage.links import Link, Purpose
from clipaha_demo.throttle import Attempt, network


def origin() -> str:
    """Where links lead. Only mail that stays in /mailbox trusts the request's Host header."""
    return site.settings.url or request.host_url.removesuffix("/")


def throttle(address: str) -> None:
    site.throttle.count(Attempt("mail", address, network(request.remote_addr)))


def check_your_mail() -> Response:
    return see("account.sent")


def opened_link(purpose: Purpose) -> Link:
    with site.db.connect() as db:
        link = links.find(db, purpose, request.args.get("token", "").strip(), site.now())
    return link or refuse_link()


def refuse_link() -> NoReturn:
    abort(400, "The link's token is wrong, used or too old. Ask for a new link.")

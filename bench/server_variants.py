"""The demo as gunicorn loads it for server_bench.py, and two versions to compare it with."""

import resource
import sys
from pathlib import Path
from typing import Any

from flask import Flask, request
from sqlalchemy import Connection
from werkzeug.datastructures import ImmutableMultiDict

import clipaha
from clipaha_demo import authentication
from clipaha_demo.app import create_app
from clipaha_demo.settings import Settings
from clipaha_demo.site import open_site
from clipaha_demo.storage import links, users


def demo(data: str, throttle: bool = True) -> Flask:
    app = create_app(open_site(Settings(Path(data), throttle=throttle)))

    @app.get("/peak-bytes")
    def peak_bytes() -> str:
        unit = 1 if sys.platform == "darwin" else 1024
        return str(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)

    return app


def hashing_on_the_server(data: str) -> Flask:
    """The same site, but it is sent the password and runs Argon2id itself."""
    app = demo(data)

    @app.before_request
    def hash_the_password() -> None:
        if "password" in (form := request.form.to_dict()):
            username, password = form["username"], form["password"]
            hash = clipaha.hash(id="localhost", username=username, password=password, level="low")
            request.form = ImmutableMultiDict({**form, "hash": hash})

    return app


def leaky(data: str) -> Flask:
    """Gives the same answers, but skips the work that is pointless for an unknown user."""
    check_code, enqueue = authentication.check_code, links.enqueue

    def check_known(user: users.User, code: str) -> authentication.Code:
        return authentication.Code(False) if user is users.NOBODY else check_code(user, code)

    def enqueue_known(
        db: Connection, purpose: links.Purpose, username: str, *rest: Any, **named: Any
    ) -> None:
        if users.find(db, username) is not users.NOBODY:
            enqueue(db, purpose, username, *rest, **named)

    authentication.check_code, links.enqueue = check_known, enqueue_known
    return demo(data, throttle=False)

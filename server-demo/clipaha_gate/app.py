"""Wires the gate together: its pages, and `/verify` beside them."""

from pathlib import Path

from flask import Blueprint, Flask
from werkzeug import Request
from werkzeug.middleware.dispatcher import DispatcherMiddleware

import clipaha_demo
from clipaha_demo.app import add_login
from clipaha_demo.request_headers import sifted
from clipaha_demo.site import DemoSite
from clipaha_gate import views
from clipaha_gate.origins import Protection
from clipaha_gate.verify import Verifier

_SHARED = Path(clipaha_demo.__file__).parent


def create_app(site: DemoSite, protection: Protection) -> Flask:
    app = Flask(__name__, static_folder=_SHARED / "static")
    app.extensions["protection"] = protection
    add_login(app, site, name_label="Username")
    # A blueprint's templates count only where the application has none of that name.
    shared = Blueprint("shared", __name__, template_folder=_SHARED / "templates")
    own = Blueprint("gate", __name__, static_folder="static", static_url_path="/gate")
    for blueprint in (shared, own, views.accounts, views.passwords, views.tokens):
        app.register_blueprint(blueprint)

    verify = sifted(Request.application(Verifier(site, protection).answer))
    app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {"/verify": verify})  # type: ignore[method-assign]
    return app

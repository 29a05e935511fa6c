"""The pages that only show something."""

from datetime import UTC, datetime

from flask import Blueprint, render_template

from clipaha_demo import visitor
from clipaha_demo.forms import missing_names
from clipaha_demo.site import site
from clipaha_demo.storage import machine_tokens, recovery_codes

blueprint = Blueprint("account", __name__)


@blueprint.get("/")
def home() -> str:
    return render_template("home.html")


@blueprint.get("/sent")
def sent() -> str:
    return render_template("sent.html")


@blueprint.get("/account")
@visitor.login_required
def account() -> str:
    signed_in = visitor.signed_in()
    with site.db.connect() as db:
        tokens = machine_tokens.of_user(db, signed_in.user)
        codes = recovery_codes.remaining(db, signed_in.user.id)
    values = {"tokens": tokens, "recovery_codes": codes, "missing": missing_names(signed_in.user)}
    return render_template("account.html", visitor=signed_in, **values)


@blueprint.app_template_filter()
def day(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).date().isoformat()

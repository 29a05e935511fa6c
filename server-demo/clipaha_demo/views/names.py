"""The one question for a name that cannot sign in yet. Each name has a hash of its own."""

from dataclasses import replace

from flask import Blueprint, flash, render_template
from flask.typing import ResponseReturnValue

from clipaha.flask import current_clipaha
from clipaha_demo import visitor
from clipaha_demo.authentication import Refused, reauthenticate
from clipaha_demo.forms import PasswordForm, missing_names, names_to_hash, page, wrong_password
from clipaha_demo.navigation import see_url, url_after_login
from clipaha_demo.repeats import repeatable

blueprint = Blueprint("names", __name__)

_NOT_COVERED = "The password did not arrive for each of your names. Type it by hand and try again."


@blueprint.route("/names", methods=["GET", "POST"])
@repeatable
@visitor.person_required
def cover() -> ResponseReturnValue:
    user = visitor.signed_in().user
    missing = missing_names(user)
    if not missing:
        return see_url(url_after_login())
    if missing == user.names:
        return render_template("only_reset.html", user=user)
    form, refusal = PasswordForm(), ""
    if form.submitted():
        try:
            login = reauthenticate(form.hash)
            if record := form.hash.add_names(user.record, names=user.names):
                with replace(login, record=record).transaction():
                    pass
                flash(f"You can now sign in as {' or '.join(user.names)}.")
                return see_url(url_after_login())
            refusal = _NOT_COVERED
        except Refused:
            refusal = wrong_password()
    moved = current_clipaha().site.has_moved(user.record)
    values = {"user": user, "missing": missing, "moved": moved, "later": url_after_login()}
    return page("names.html", form, refusal, names=names_to_hash(user), **values)

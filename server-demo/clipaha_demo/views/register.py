"""Registration. No account exists until its address is confirmed."""

from flask import Blueprint, flash, request, session
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import IntegrityError

from clipaha.flask import ClipahaField, current_clipaha
from clipaha_demo import visitor
from clipaha_demo.forms import (
    Form,
    NewPasswordForm,
    address_field,
    new_record,
    page,
    valid,
)
from clipaha_demo.navigation import see
from clipaha_demo.repeats import repeatable
from clipaha_demo.reports import report_refusal
from clipaha_demo.site import site
from clipaha_demo.storage import links, users
from clipaha_demo.views import mail_links

blueprint = Blueprint("register", __name__)


class RegisterForm(Form):
    username = address_field()
    hash = ClipahaField("Password", new=True)


@blueprint.route("/register", methods=["GET", "POST"])
@repeatable
def register() -> ResponseReturnValue:
    form = RegisterForm()
    if not form.submitted():
        return page("register.html", form)
    address = valid(form.username)
    mail_links.throttle(address)
    with site.db.begin() as db:
        links.enqueue(
            db,
            "register",
            address,
            mail_links.origin(),
            site.now(),
            record=valid(form.hash),
            browser=visitor.browser(),
        )
    # The link may be opened after the browser has been closed.
    session.permanent = True
    return mail_links.check_your_mail()


@blueprint.route("/confirm", methods=["GET", "POST"])
@repeatable
def confirm() -> ResponseReturnValue:
    link = mail_links.opened_link("register")
    # Anyone can register any address. So the password chosen then counts only in the browser that
    # chose it; elsewhere, whoever reads the mail chooses again.
    record = link.record_chosen_in(visitor.browser())
    if record is None:
        form = NewPasswordForm()
        if not form.submitted():
            return page("confirm.html", form, names=[link.username])
        record = new_record(form.hash, [link.username])
    try:
        with site.db.begin() as db:
            if not links.use(db, link):
                mail_links.refuse_link()
            users.add(db, link.username, record)
    except (IntegrityError, users.AddressTaken):
        report_refusal()
        flash("This address was confirmed earlier, and keeps the password it had then.")
    else:
        if request.method == "POST":
            current_clipaha().report(True)
        flash("Your address is confirmed. You can sign in now.")
    return see("login.login")

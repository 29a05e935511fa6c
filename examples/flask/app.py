"""Registration, login by name or address, password change and rename, with no form library."""

import os
import secrets

import accounts
from accounts import Account
from flask import Flask, Response, abort, flash, redirect, render_template, request, session
from flask.typing import ResponseReturnValue

from clipaha import ClipahaError
from clipaha.flask import Clipaha

app = Flask(__name__)
app.secret_key = os.environ.get("SESSION_SECRET") or secrets.token_hex()
app.config["SESSION_COOKIE_SAMESITE"] = "Lax"
clipaha = Clipaha(app, id="localhost", level="medium")
accounts.create_tables()

TAKEN = "That name or address is taken."


@app.before_request
def refuse_other_sites_forms() -> None:
    sender = request.headers.get("Sec-Fetch-Site", "same-origin")
    if request.method == "POST" and sender != "same-origin":
        abort(403)


@app.after_request
def store_no_page(response: Response) -> Response:
    """Back would otherwise show an account that has signed out, or repeat an old report."""
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def current_account() -> Account | None:
    return accounts.by_session(session.get("token"))


def page(template: str, account: Account | None = None) -> str:
    names = account.names if account else []
    missing = clipaha.missing_names(account.record, names) if account else []
    return render_template(
        template,
        account=account,
        missing=missing,
        covered=[name for name in names if name not in missing],
        typed=session.pop("typed", {}),
    )


@app.errorhandler(ClipahaError)
def back_to_form(error: object) -> ResponseReturnValue:
    """It redirects, so that Back and Reload send nothing again."""
    flash(str(error))
    typed = {field: request.form.get(field, "") for field in ("username", "new_username", "email")}
    session["typed"] = {field: text for field, text in typed.items() if 0 < len(text) < 100}
    return redirect(request.path, 303)


def refuse(message: str) -> ResponseReturnValue:
    clipaha.report(False)
    return back_to_form(clipaha.refusal(message))


def read_names(field: str) -> tuple[str, str | None]:
    """Returns the posted username and address. The @ keeps the two kinds of name apart."""
    username, email = clipaha.username(request.form.get(field)), request.form.get("email", "")
    if "@" in username or (email.strip() and "@" not in email):
        raise ClipahaError("invalid-input", "An address needs an @, and a name must have none.")
    return username, clipaha.username(email) if email.strip() else None


def sign_in(account: Account) -> ResponseReturnValue:
    accounts.end_session(session.get("token"))
    session.clear()
    session.update(account=account.id, token=accounts.start_session(account))
    clipaha.report(True)
    return redirect("/names" if clipaha.missing_names(account.record, account.names) else "/", 303)


@app.get("/")
def home() -> str:
    return page("home.html", current_account())


@app.route("/register", methods=["GET", "POST"])
def register() -> ResponseReturnValue:
    if request.method != "POST":
        return page("register.html")
    username, email = read_names("username")
    record = clipaha.new_record(request.form, names=[username, email])
    if not accounts.add(username, email, record):
        # A second press finds the account that the first one made. Throttle this like a login.
        made = accounts.by_name(username)
        if not (made and made.email == email and clipaha.check(request.form, made.record)):
            clipaha.report(False)
            return back_to_form(TAKEN)
    clipaha.report(True)
    return redirect("/login", 303)


@app.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return page("login.html")
    account = accounts.by_name(clipaha.username(request.form.get("username")))
    record, names = (account.record, account.names) if account else (None, [])
    # An unknown user is checked too, so that the answer takes as long.
    kept = clipaha.check(request.form, record, names=names)
    if not (account and kept):
        return refuse("The name or password is wrong.")
    moved = account._replace(record=kept)
    return sign_in(moved if moved != account and accounts.update(account, moved) else account)


@app.route("/password", methods=["GET", "POST"])
def change_password() -> ResponseReturnValue:
    account = current_account()
    if request.method != "POST":
        return page("password.html", account) if account else redirect("/login", 303)
    if account and clipaha.check(request.form, account.record, names=account.names):
        record = clipaha.new_record(request.form, "new_hash", names=account.names)
        changed = account._replace(record=record)
        if accounts.update(account, changed, end_sessions=True):
            return sign_in(changed)
    # A second press finds its session ended and the new password stored. Throttle it like a login.
    latest = None if current_account() else accounts.by_id(session.get("account"))
    if latest and clipaha.check(request.form, latest.record, "new_hash", names=latest.names):
        return sign_in(latest)
    return refuse("The current password is wrong.") if account else redirect("/login", 303)


@app.route("/names", methods=["GET", "POST"])
def change_names() -> ResponseReturnValue:
    """Renames the account, or covers a name that its record lacks. Both need the password."""
    account = current_account()
    if account is None:
        return redirect("/login", 303)
    if request.method != "POST":
        return page("names.html", account)
    username, email = read_names("new_username")
    wanted = account._replace(username=username, email=email)
    record = clipaha.add_names(request.form, account.record, names=wanted.names)
    if record and accounts.update(account, wanted._replace(record=record)):
        clipaha.report(True)
        return redirect("/", 303)
    # A second press finds the names changed, and the one that it was hashed with gone.
    latest = accounts.by_id(account.id) or account
    if latest.names == wanted.names and not clipaha.missing_names(latest.record, latest.names):
        return redirect("/", 303)
    return back_to_form(TAKEN) if record else refuse("The password is wrong.")


@app.post("/logout")
def logout() -> ResponseReturnValue:
    accounts.end_session(session.get("token"))
    session.clear()
    return redirect("/", 303)

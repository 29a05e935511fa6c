"""Registration, login and password change on plain Flask and SQLite, with no form library."""

import os
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from flask import Flask, abort, redirect, render_template, request, session
from flask.typing import ResponseReturnValue

from clipaha import ClipahaError
from clipaha.flask import Clipaha

DATA = Path(__file__).parent / ".data"

app = Flask(__name__)
app.secret_key = os.environ.get("SESSION_SECRET") or secrets.token_hex()
app.config["SESSION_COOKIE_SAMESITE"] = "Lax"
clipaha = Clipaha(app, id="localhost", level="medium")


class User(NamedTuple):
    username: str
    record: str
    #: Counts password changes. A session ends when it no longer matches.
    version: int


def query(statement: str, *values: object) -> User | None:
    with closing(sqlite3.connect(DATA / "users.sqlite")) as db, db:
        rows = db.execute(statement, values).fetchall()
    return User(*rows[0]) if rows else None


def find_user(username: str) -> User | None:
    return query("SELECT * FROM users WHERE username = ?", username)


def replace_record(user: User, record: str, version: int) -> User | None:
    """Returns None if another request has changed the password since `user` was read."""
    change = "UPDATE users SET record = ?, version = ? WHERE username = ? AND version = ?"
    return query(f"{change} RETURNING *", record, version, user.username, user.version)


DATA.mkdir(exist_ok=True)
query("CREATE TABLE IF NOT EXISTS users (username TEXT PRIMARY KEY, record TEXT, version INTEGER)")


def current_user() -> User | None:
    user = find_user(session.get("username", ""))
    return user if user and user.version == session["version"] else None


def sign_in(user: User) -> ResponseReturnValue:
    session.clear()
    session.update(username=user.username, version=user.version)
    clipaha.report(True)
    return redirect("/", 303)


def refuse(template: str, error: str) -> ResponseReturnValue:
    clipaha.report(False)
    return render_template(template, user=current_user(), error=f"{error} {clipaha.advice()}"), 401


@app.before_request
def refuse_other_sites_forms() -> None:
    sender = request.headers.get("Sec-Fetch-Site", "same-origin")
    if request.method == "POST" and sender != "same-origin":
        abort(403)


@app.get("/")
def home() -> str:
    return render_template("home.html", user=current_user())


@app.route("/register", methods=["GET", "POST"])
def register() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("register.html")
    try:
        username = clipaha.username(request.form.get("username"))
        query("INSERT INTO users VALUES (?, ?, 1)", username, clipaha.new_record(request.form))
    except ClipahaError as error:
        return render_template("register.html", error=error), 400
    except sqlite3.IntegrityError:
        return render_template("register.html", error="That name is taken."), 409
    return redirect("/login", 303)


@app.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("login.html")
    user = find_user(clipaha.username(request.form.get("username")))
    # An unknown user is checked too, so that the answer takes as long.
    record = clipaha.check(request.form, user.record if user else None)
    if not (user and record):
        return refuse("login.html", "The name or password is wrong.")
    if record != user.record:
        replace_record(user, record, user.version)
    return sign_in(user)


@app.route("/password", methods=["GET", "POST"])
def change_password() -> ResponseReturnValue:
    user = current_user()
    if user is None:
        return redirect("/login", 303)
    if request.method != "POST":
        return render_template("password.html", user=user)
    if not clipaha.check(request.form, user.record):
        return refuse("password.html", "The current password is wrong.")
    try:
        record = clipaha.new_record(request.form, "new_hash")
    except ClipahaError as error:
        return render_template("password.html", user=user, error=error), 400
    changed = replace_record(user, record, user.version + 1)
    return sign_in(changed) if changed else redirect("/login", 303)


@app.post("/logout")
def logout() -> ResponseReturnValue:
    session.clear()
    return redirect("/", 303)

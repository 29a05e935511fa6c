"""Registers through WTForms fields, and prints whether each of two passwords signs in."""

from flask import Flask, request
from wtforms import Form

from clipaha.flask import Clipaha, ClipahaField, UsernameField
from clipaha.testing import stand_in

app = Flask(__name__)
clipaha = Clipaha(app, id="example.com")


class RegisterForm(Form):
    username = UsernameField()
    hash = ClipahaField(new=True)


class LoginForm(Form):
    username = UsernameField()
    hash = ClipahaField()


def posting(password):
    return app.test_request_context(method="POST", data=stand_in(clipaha.site, "Ann", password)[0])


with posting("her own phrase"):
    registration = RegisterForm(request.form)
    assert registration.validate(), registration.errors

for password in "her own phrase", "a guess":
    with posting(password):
        login = LoginForm(request.form)
        assert login.validate(), login.errors
        print(login.hash.verify(registration.hash.data, names=["ann"]) is not None)

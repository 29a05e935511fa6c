"""A bare Flask application with the extension, and the values that its tests share."""

from flask import Flask, render_template_string
from werkzeug.security import generate_password_hash

from clipaha.flask import Clipaha
from clipaha.testing import stand_in

PASSWORD = "a few unrelated words"
OLD_RECORD = generate_password_hash(PASSWORD, "pbkdf2:sha256:10")
DECOY = "pbkdf2:sha256:10$0000000000000000$" + "0" * 64
LEGACY = {"legacy": True, "decoy": DECOY}
SCRIPT = '<script src="/clipaha.js" defer></script>'
NO_SCRIPT = "script did not run"


class App(Flask):
    def __init__(self, **options):
        super().__init__(__name__)
        self.secret_key = "test"
        self.clipaha = Clipaha(self, **{"id": "example.com", **options})

    def post_of(self, username="ann", password=PASSWORD, name="hash", **options):
        """Returns the fields that the page would post, and their record."""
        return stand_in(self.clipaha.site, username, password, name, **options)

    def render(self, template, **values):
        with self.test_request_context():
            return render_template_string(template, **values)

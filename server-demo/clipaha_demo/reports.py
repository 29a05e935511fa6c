"""Tells the browser that a new password was not stored, so that nobody is offered to save it.

A registration that is taken in reports nothing, because its fate would give an account away. Nor
does a failure of the storage, which may have come after the commit.
"""

from flask import request, session

from clipaha.flask import current_clipaha

_NEW_PASSWORD_FORMS = {
    "address.confirm",
    "password.change",
    "password.confirm_reset",
    "register.confirm",
    "register.register",
}


def is_from_this_site() -> bool:
    """False for another site's POST. Writing the cookie then would replace the visitor's own."""
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return "browser" in session and not from_elsewhere


def report_refusal() -> None:
    """Call wherever a request is turned away with nothing changed.

    On other forms the report would mean that the password is wrong, so there it is left out.
    """
    if request.method == "POST" and request.endpoint in _NEW_PASSWORD_FORMS and is_from_this_site():
        current_clipaha().report(False)

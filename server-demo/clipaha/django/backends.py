"""The authentication backend."""

import logging
from typing import Any, NamedTuple

from asgiref.sync import sync_to_async
from django.contrib.auth import HASH_SESSION_KEY
from django.contrib.auth.backends import ModelBackend
from django.db.models import QuerySet
from django.http import HttpRequest
from django.views.decorators.debug import sensitive_variables

from clipaha._internal.server.records import make_record
from clipaha._internal.server.site import Submission
from clipaha.django.accounts import (
    AnyUser,
    UserRow,
    canonical_or_none,
    find_spellings,
    project_user_model,
    user_rows,
)
from clipaha.django.conf import current_site

_log = logging.getLogger("clipaha")

_NOBODY = UserRow(None, "", "")


class _Move(NamedTuple):
    """What `authenticate` leaves on a user, as `_clipaha_move`, for `login` to store."""

    name: str
    old_record: str
    new_record: str


class ClipahaBackend(ModelBackend):
    """`ModelBackend` for a password that is a `Submission`. It moves users as they sign in.

    A password as text costs this machine a whole Argon2id, so it is taken only when there is no
    request, as in the shell and in the test client's `login`.
    """

    @sensitive_variables()
    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | Submission | None = None,
        **credentials: Any,
    ) -> AnyUser:
        name = canonical_or_none(username or credentials.get(project_user_model().USERNAME_FIELD))
        if name is None or password is None:
            return None
        if isinstance(password, Submission):
            return self._check_submission(name, password)
        if request is None:
            return self._check_text(name, password)
        _log.warning("%r was sent a password, not a hash. Use Clipaha's forms.", request.path)
        return None

    async def aauthenticate(self, request: HttpRequest | None, *args: Any, **kwargs: Any) -> Any:
        return await sync_to_async(self.authenticate)(request, *args, **kwargs)

    def _check_submission(self, name: str, submission: Submission) -> AnyUser:
        # No model is built before the check, because that would take longer for a known user.
        row = _find(name)
        record = current_site().check_submission(submission, row.record)
        if record is None:
            return None
        # Nothing matches if the password has changed since it was read.
        user = _visible_users().filter(pk=row.pk, password__in={row.record, record}).first()
        if user is None or not self.user_can_authenticate(user):
            return None
        if (row.name, row.record) != (name, record):
            user._clipaha_move = _Move(name, row.record, record)
        return user

    def _check_text(self, name: str, password: str) -> AnyUser:
        model = project_user_model()
        user = _visible_users().filter(pk=_find(name).pk).first()
        if user is None:
            nobodys = make_record("0" * 64, current_site().level)
            model(**{model.USERNAME_FIELD: name, "password": nobodys}).check_password(password)
            return None
        return user if user.check_password(password) and self.user_can_authenticate(user) else None


@sensitive_variables()
def store_move(request: HttpRequest | None, user: AnyUser, **_: object) -> None:
    """Receives `user_logged_in`.

    Nothing ties the new record to the password that was checked, so storing it is a password
    change, and has to wait for every other factor.
    """
    move: _Move | None = getattr(user, "_clipaha_move", None)
    if move is None:
        return
    user._clipaha_move = None
    unchanged = _visible_users().filter(pk=user.pk, password__in={move.old_record, move.new_record})
    # If the password has changed meanwhile, the session's stale hash ends it at the next request.
    if not unchanged.update(**{user.USERNAME_FIELD: move.name, "password": move.new_record}):
        return
    old_hash = user.get_session_auth_hash()
    setattr(user, user.USERNAME_FIELD, move.name)
    user.password = move.new_record
    # A login by token sends the signal too, and has no session of this user's.
    session = getattr(request, "session", {})
    if session.get(HASH_SESSION_KEY) == old_hash:
        session[HASH_SESSION_KEY] = user.get_session_auth_hash()


def _visible_users() -> QuerySet[AnyUser]:
    users: QuerySet[AnyUser] = project_user_model()._default_manager.all()
    return users


def _find(name: str) -> UserRow:
    """Only users who have yet to move can be stored in another spelling, which no index finds."""
    users = _visible_users()
    if current_site().legacy:
        rows = find_spellings(name, users)
    else:
        rows = user_rows(users.filter(**{users.model.USERNAME_FIELD: name}))
    if len(rows) > 1:
        rows = [row for row in rows if row.name == name]
    return rows[0] if len(rows) == 1 else _NOBODY

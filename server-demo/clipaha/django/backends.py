"""An authentication backend for sites whose login names ignore case."""

import re
import unicodedata
from typing import Any

from asgiref.sync import sync_to_async
from django.contrib.auth.backends import ModelBackend
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.views.decorators.debug import sensitive_variables

from clipaha.django.hashers import verify
from clipaha.django.names import AnyUser, canonical, user_model
from clipaha.django.old_records import algorithm_of

__all__ = ["ClipahaBackend"]


class ClipahaBackend(ModelBackend):
    """Finds a user by any spelling of her name, and reads old records that Django cannot."""

    @sensitive_variables()
    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **credentials: Any,
    ) -> AnyUser:
        model = user_model()
        typed = username or credentials.get(model.USERNAME_FIELD)
        name = canonical(typed)
        if name is None or password is None:
            return None
        users = model._default_manager.all()
        indexed = users.filter(**{f"{model.USERNAME_FIELD}__in": {typed, name}})
        user = min(indexed, key=lambda user: user.get_username() != typed, default=None)
        if user and self._admits(user, password):
            return user
        # No index finds the other spellings. Every failure pays for the scan, so it tells nothing.
        spellings = find_spellings(name, users)
        if user is None and len(spellings) == 1:
            return spellings[0] if self._admits(spellings[0], password) else None
        if user is None:
            model().set_password(password)
        return None

    async def aauthenticate(self, request: HttpRequest | None, *args: Any, **kwargs: Any) -> Any:
        return await sync_to_async(self.authenticate)(request, *args, **kwargs)

    @sensitive_variables()
    def _admits(self, user: AnyUser, password: str) -> bool:
        is_foreign = (
            user.password and user.has_usable_password() and not algorithm_of(user.password)
        )
        matches = verify(password, user.password) if is_foreign else user.check_password(password)
        return bool(matches and self.user_can_authenticate(user))


def find_spellings(name: str, users: QuerySet[AnyUser]) -> list[AnyUser]:
    """Returns the users whose name differs from this canonical one by case or composition."""
    field = users.model.USERNAME_FIELD
    if name.isascii():
        similar = Q((f"{field}__iexact", name))
    else:  # On SQLite, `iexact` folds only ASCII.
        forms = (re.escape(unicodedata.normalize(form, name)) for form in ("NFC", "NFD"))
        # U+0130 is the one capital whose lower case is two characters, which no regex folds.
        pattern = "|".join(forms).replace("i\u0307", "(i\u0307|\u0130)")
        similar = Q((f"{field}__iregex", f"^({pattern})$"))
    return [user for user in users.filter(similar) if canonical(user.get_username()) == name]

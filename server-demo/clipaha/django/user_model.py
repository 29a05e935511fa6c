"""Makes the project's user model write and read records.

A record is salted with the name, which Django never tells a hasher. So the model's own methods are
wrapped instead. Code that hands them a password as text pays for Argon2id on this machine; what a
browser submitted costs a SHA-256.
"""

import inspect
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

from asgiref.sync import sync_to_async
from django.contrib.auth import get_user_model, hashers
from django.core.exceptions import ValidationError
from django.db.models.signals import pre_save
from django.views.decorators.debug import sensitive_variables

from clipaha._internal.scheme import hashing
from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.server import records
from clipaha._internal.server.site import Submission
from clipaha.django.accounts import AnyUser, SaltedRecord, all_users, canonical_or_none, check_save
from clipaha.django.conf import current_site

_CREATORS = ("create_user", "create_superuser", "acreate_user", "acreate_superuser")

#: The password of the `create_user` call that is under way. Managers hash it without the name.
_creators_password: ContextVar[str | None] = ContextVar("clipaha_password", default=None)


def extend_user_model() -> None:
    model: AnyUser = get_user_model()
    if hasattr(model, "_clipaha_salted"):  # A test that overrides INSTALLED_APPS comes here again.
        return
    model._clipaha_salted = None
    model.set_password = _wrap_set_password(model.set_password)
    model.check_password = _wrap_check_password(model.check_password)
    model.acheck_password = _acheck_password
    model.clean = _wrap_clean(model.clean)
    manager = type(model._default_manager)
    for name in _CREATORS:
        if hasattr(manager, name):
            setattr(manager, name, _wrap_creator(getattr(manager, name)))
    # For every sender, because a proxy or a child of the user model is a sender of its own.
    pre_save.connect(_before_save)


@sensitive_variables()
def _hash_here(user: AnyUser, password: str, level: str) -> str:
    site, name = current_site(), user.get_username()
    try:
        return hashing.hash(
            id=site.id, username=name, password=password, level=level, text=site.text
        )
    except ClipahaError as error:
        raise ValidationError(str(error), code=error.code) from None


def _wrap_set_password(original: Callable[..., None]) -> Callable[..., None]:
    @wraps(original)
    @sensitive_variables()
    def set_password(user: AnyUser, raw_password: str | Submission | None) -> None:
        # After the save, Django gives `_password` to the validators' `password_changed`.
        if isinstance(raw_password, Submission):
            user.password, user._password = raw_password.record, raw_password.plaintext
        elif raw_password is not None and user.get_username():
            level = current_site().level
            record = records.make_record(_hash_here(user, raw_password, level), level)
            user.password, user._password = record, raw_password
        else:  # With no name yet, Django's hash holds the place until the save.
            original(user, raw_password)
            return
        name = canonical_or_none(user.get_username())
        from_browser = isinstance(raw_password, Submission)
        user._clipaha_salted = SaltedRecord(user.password, name, from_browser)

    return set_password


def _wrap_check_password(original: Callable[..., bool]) -> Callable[..., bool]:
    @wraps(original)
    @sensitive_variables()
    def check_password(user: AnyUser, raw_password: str | Submission) -> bool:
        if isinstance(raw_password, Submission):
            return current_site().check_submission(raw_password, user.password) is not None
        level = records.record_level(user.password or "")
        if level is None:
            return original(user, raw_password)
        try:
            return records.verify(_hash_here(user, raw_password, level), user.password)
        except ValidationError as error:
            if error.code == "invalid-input":
                return False
            raise

    return check_password


async def _acheck_password(user: AnyUser, raw_password: str | Submission) -> bool:
    return bool(await sync_to_async(user.check_password)(raw_password))


def _wrap_clean(original: Callable[..., None]) -> Callable[..., None]:
    """Has a model form show, as an error, what its save would raise."""

    @wraps(original)
    def clean(user: AnyUser) -> None:
        original(user)
        _salt_with_final_name(user)
        check_save(user, user._state.db, (user.USERNAME_FIELD, "password"))

    return clean


def _wrap_creator(original: Callable[..., Any]) -> Callable[..., Any]:
    @contextmanager
    def noting_password(args: tuple[object, ...], kwargs: dict[str, Any]) -> Iterator[None]:
        given = inspect.signature(original).bind(*args, **kwargs).arguments | kwargs
        token = _creators_password.set(given.get("password"))
        try:
            yield
        finally:
            _creators_password.reset(token)

    @wraps(original)
    @sensitive_variables()
    def create(*args: object, **kwargs: object) -> Any:
        with noting_password(args, kwargs):
            return original(*args, **kwargs)

    @wraps(original)
    @sensitive_variables()
    async def acreate(*args: object, **kwargs: object) -> Any:
        with noting_password(args, kwargs):
            return await original(*args, **kwargs)

    return acreate if inspect.iscoroutinefunction(original) else create


@sensitive_variables()
def _salt_with_final_name(user: AnyUser) -> None:
    """Sets the new password again if it was hashed with no name, or with an earlier one."""
    password = _creators_password.get() if user._password is None else user._password
    salted: SaltedRecord | None = user._clipaha_salted
    if password is None or not user.has_usable_password():
        return
    if salted and salted.record == user.password:
        # A visitor must not be able to make the server run Argon2id.
        is_stale = salted.name != canonical_or_none(user.get_username()) and not salted.from_browser
    else:
        is_stale = hashers.check_password(password, user.password)
    if is_stale:
        user.set_password(password)


def _before_save(
    instance: AnyUser, raw: bool, using: str, update_fields: Collection[str] | None, **_: object
) -> None:
    if raw or not isinstance(instance, get_user_model()):  # A fixture loads as it is.
        return
    user: AnyUser = instance
    name_field = user.USERNAME_FIELD
    fields = [name for name in (name_field, "password") if name in (update_fields or [name])]
    if not fields:
        return
    if "password" in fields:
        _salt_with_final_name(user)
    row = check_save(user, using, fields)
    canonical = canonical_or_none(row.name)
    if records.record_level(row.record) and row.name != canonical:
        setattr(user, name_field, canonical)
        if name_field not in fields:
            all_users(using).filter(pk=row.pk).update(**{name_field: canonical})

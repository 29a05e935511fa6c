"""Receives the user model's signals. They know the names, which a hasher is never told."""

import copy
from collections.abc import Collection

from django.conf import settings
from django.contrib import messages
from django.utils.translation import gettext
from django.views.decorators.debug import sensitive_variables

from clipaha._internal.scheme.credential import is_credential, name_digest
from clipaha._internal.scheme.errors import ClipahaError
from clipaha._internal.server.records import read_record, write_record
from clipaha.django.conf import current_site
from clipaha.django.hashers import Stored, Unsaved, hash_here, is_hashed
from clipaha.django.names import (
    AnyUser,
    canonical,
    login_names,
    name_fields,
    opening_names,
    user_model,
)
from clipaha.django.refusals import NeedsPassword, not_hashed, refusal_for
from clipaha.django.visit import Visit, current_visit


def mark_record(instance: AnyUser, **_: object) -> None:
    """Receives `post_init`. While `legacy` is on, an old record is left exactly as it was."""
    record = vars(instance).get("password")
    if type(record) is str and (record.startswith("clipaha") or not current_site().legacy):
        instance.password = Stored(record)
        if current_visit.get() is None:
            instance.password.user = instance


@sensitive_variables()
def before_save(
    instance: AnyUser, raw: bool, using: str, update_fields: Collection[str] | None, **_: object
) -> None:
    """Receives `pre_save`, also from a migration's model. A fixture loads as it is."""
    label = instance._meta.concrete_model._meta.label_lower
    if raw or not (isinstance(instance, user_model()) or label == settings.AUTH_USER_MODEL.lower()):
        return
    fields = ["password", *name_fields(instance)]
    saved = [field for field in fields if update_fields is None or field in update_fields]
    if not saved:
        return
    password = instance.password if "password" in saved else None
    source = password.source if isinstance(password, Unsaved) else None
    visit = current_visit.get()
    if source is None and is_credential(password):
        source = str(password)
    if source is None:
        may_be_ours = isinstance(instance.password, Unsaved) or read_record(instance.password or "")
        if may_be_ours and saved != ["password"]:
            _check_names(instance, using, saved, visit)
        return
    if is_hashed(source):
        record = record_for(source, _as_saved(instance, using, saved, fields))
    elif current_site().legacy:
        record = str(password)
    else:
        refuse_plain_text()
        record = _hash_plain_text(source, _as_saved(instance, using, saved, fields))
    instance.password = record
    mark_record(instance)
    if visit:
        visit.succeeded = True
        if is_hashed(source):
            _note_new_password(instance, visit)


@sensitive_variables()
def record_for(credential: str, user: AnyUser) -> str:
    """Raises `Refusal` unless the credential is a new password for this user's names.

    A sign-up form need not know them all. The rest are asked about at the first login.
    """
    site = current_site()
    try:
        names = login_names(user) if user else []
        if not user or user._state.adding:
            names = opening_names(site.new_record(credential, "password"), names) or names
        return site.new_record(credential, "password", names=names or None)
    except ClipahaError as error:
        raise refusal_for(error) from None


def refuse_plain_text() -> None:
    """Raises `Refusal` where storing a plain text would take a request's own Argon2id."""
    if current_visit.get() and not current_site().legacy:
        raise not_hashed()


def is_visitor(user: AnyUser, visit: Visit) -> bool:
    visitor = getattr(visit.request, "user", None)
    return visitor is not None and visitor.is_authenticated and visitor.pk == user.pk


def tell_of_names(user: AnyUser, visit: Visit, opening: list[str]) -> None:
    """Says what comes next for an account of whose names only `opening` can sign in."""
    if is_visitor(user, visit):
        visit.asks = True
        return
    if opening:
        text = gettext(
            "For now this account can sign in as %(names)s. "
            "It will then be asked for its password, so that its new name works too."
        ) % {"names": ", ".join(opening)}
    else:
        text = gettext(
            "The password of this account was tied to its former name. "
            "It cannot sign in until the password is reset or set again."
        )
    messages.warning(visit.request, text, fail_silently=True)


def _stored_row(user: AnyUser, database: str) -> AnyUser:
    return (
        None
        if user._state.adding
        else type(user)._base_manager.using(database).filter(pk=user.pk).first()
    )


def _as_saved(user: AnyUser, database: str, saved: list[str], fields: list[str]) -> AnyUser:
    """Returns the user as a save of only some fields will leave her."""
    row = None if saved == fields else _stored_row(user, database)
    return _with(row, user, saved) if row else user


def _with(row: AnyUser, user: AnyUser, fields: list[str]) -> AnyUser:
    changed = copy.copy(row)
    for field in fields:
        setattr(changed, field, getattr(user, field))
    return changed


@sensitive_variables()
def _hash_plain_text(password: str, user: AnyUser) -> str:
    site = current_site()
    try:
        # With no usable name, the main field's own fault is the one to raise.
        names = login_names(user) or [getattr(user, name_fields(user)[0])]
        hashes = {
            name_digest(site.username(name)): hash_here(name, password, site.level)
            for name in names
        }
    except ClipahaError as error:
        raise refusal_for(error) from None
    return write_record(hashes, site.level)


def _note_new_password(user: AnyUser, visit: Visit) -> None:
    if user._state.adding:
        visit.registered = user.password
    elif is_visitor(user, visit) or not getattr(getattr(visit.request, "user", None), "pk", None):
        visit.accepted = user.password


def _check_names(user: AnyUser, database: str, saved: list[str], visit: Visit | None) -> None:
    """Keeps a rename from locking its user out unawares."""
    row = _stored_row(user, database)
    if row is None:
        return
    changed = _with(row, user, saved)
    if all(
        getattr(row, field) == getattr(changed, field) for field in saved if field != "password"
    ):
        return
    if not read_record(changed.password or ""):
        return
    former, names = login_names(row), login_names(changed)
    opening = opening_names(changed.password, names, former)
    if len(opening) == len(names) or {*map(canonical, names)} == {*map(canonical, former)}:
        return
    match = visit and visit.request.resolver_match
    by_admin = visit and match and match.app_name == "admin" and not is_visitor(user, visit)
    if not (opening or by_admin) and opening_names(changed.password, former):
        raise NeedsPassword(user, names)
    if visit:
        tell_of_names(user, visit, opening)

"""Receives allauth's signals, to keep an account's password working as its addresses change."""

from typing import Any

from allauth.account import signals
from allauth.core.exceptions import ImmediateHttpResponse

from clipaha._internal.server.records import read_record
from clipaha.django import question
from clipaha.django.allauth.library import signs_in_by_address
from clipaha.django.conf import current_site
from clipaha.django.names import AnyUser, login_names, opening_names
from clipaha.django.saves import tell_of_names
from clipaha.django.visit import current_visit


def connect() -> None:
    signals._add_email.connect(_before_adding_address)
    for signal in (signals.email_added, signals.email_changed, signals.email_removed):
        signal.connect(_after_changing_addresses)
    signals.authentication_step_completed.connect(_after_step)


def _before_adding_address(user: AnyUser, email: str, **_: object) -> None:
    """The address is covered while it is pending, so that confirming it needs no password."""
    visit = current_visit.get()
    if not (visit and signs_in_by_address() and read_record(user.password)):
        return
    names = login_names(user)
    is_missing = email in current_site().missing_names(user.password, [*names, email])
    if is_missing and opening_names(user.password, names) and question.can_hold(visit.request):
        raise ImmediateHttpResponse(question.hold(visit.request, [email]))


def _after_changing_addresses(user: AnyUser, **_: object) -> None:
    visit = current_visit.get()
    if visit and user.is_authenticated and read_record(user.password):
        names = login_names(user)
        opening = opening_names(user.password, names)
        if len(opening) < len(names):
            tell_of_names(user, visit, opening)


def _after_step(user: AnyUser, method: str, **details: Any) -> None:
    visit = current_visit.get()
    if visit and method == "password" and details.get("reauthenticated") and visit.opened:
        visit.accepted = user.password

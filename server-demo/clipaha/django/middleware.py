"""The app puts one of these around the project's middleware, and the other inside it."""

import time
from collections.abc import Callable
from typing import Any

from asgiref.sync import iscoroutinefunction, sync_to_async
from django.http import HttpRequest, HttpResponseBadRequest, HttpResponseBase
from django.utils.decorators import sync_and_async_middleware
from django.utils.deprecation import MiddlewareMixin

from clipaha.django import question
from clipaha.django.conf import current_site, old_records
from clipaha.django.forms import HashedPasswordsMixin
from clipaha.django.library import auth_library
from clipaha.django.logins import wait_for_second_factor
from clipaha.django.pages import finish_page
from clipaha.django.password_forms import explain
from clipaha.django.refusals import NeedsPassword, Refusal
from clipaha.django.saves import is_visitor
from clipaha.django.visit import Visit, current_visit

#: With no slow hash to hide it, a backend's own work would show whether it found a user.
SHORTEST_FAILURE_SECONDS = 0.05


@sync_and_async_middleware
def visit_middleware(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Marks where a request begins and ends, and makes all failed logins take the same time."""

    def middleware(request: HttpRequest) -> Any:
        token = current_visit.set(visit := Visit(request))
        try:
            response = get_response(request)
            if visit.failed:
                _pay_for_failure(visit)
            return response
        finally:
            current_visit.reset(token)

    async def async_middleware(request: HttpRequest) -> Any:
        token = current_visit.set(visit := Visit(request))
        try:
            response = await get_response(request)
            if visit.failed:
                await sync_to_async(_pay_for_failure)(visit)
            return response
        finally:
            current_visit.reset(token)

    return async_middleware if iscoroutinefunction(get_response) else middleware


def _pay_for_failure(visit: Visit) -> None:
    if not current_site().legacy:
        time.sleep(max(0, visit.began + SHORTEST_FAILURE_SECONDS - time.monotonic()))
    elif not visit.ran_old_hasher:
        old_records().pay()


class PageMiddleware(MiddlewareMixin):
    """It sees a page before any other middleware compresses or caches it."""

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponseBase | None:
        return question.release(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        visit = current_visit.get()
        if not (visit and isinstance(error, Refusal)):
            return None
        visit.accepted = None
        is_own = isinstance(error, NeedsPassword) and is_visitor(error.user, visit)
        if isinstance(error, NeedsPassword) and is_own and question.can_hold(request):
            # The view may have written the new name into this very object.
            request.user.refresh_from_db()  # type: ignore[union-attr]
            return question.hold(request, error.names)
        return HttpResponseBadRequest(error.messages[0], content_type="text/plain; charset=utf-8")

    def process_template_response(self, request: HttpRequest, response: Any) -> Any:
        if visit := current_visit.get():
            note_forms(visit, response)
        return response

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if visit := current_visit.get():
            finish_response(visit, response)
        return response


def note_forms(visit: Visit, response: Any) -> None:
    """Finds the library's own forms in the context. The admin wraps them in one of its own."""
    known = auth_library().forms()
    for value in (getattr(response, "context_data", None) or {}).values():
        form = value.form if type(value).__name__ == "AdminForm" else value
        # `isinstance` would make a lazy object of the context load.
        is_known = issubclass(type(form), known) and not isinstance(form, HashedPasswordsMixin)
        if is_known and form not in visit.forms:
            visit.forms.append(form)
            explain(form)


def finish_response(visit: Visit, response: HttpResponseBase) -> None:
    wait_for_second_factor(visit)
    if visit.asks:
        question.ask_on_the_way(visit.request, response)
    finish_page(visit, response)

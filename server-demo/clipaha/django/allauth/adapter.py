"""Extends the project's adapter, because allauth renders a page into JSON for an AJAX request."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import import_string

from clipaha.django.middleware import finish_response, note_forms
from clipaha.django.visit import current_visit


class _OptingIn:
    def ajax_response(
        self, request: HttpRequest, response: Any, redirect_to: str | None = None, **rest: Any
    ) -> HttpResponse:
        """Does the middleware's work on the page or redirect before it disappears into JSON."""
        if visit := current_visit.get():
            if hasattr(response, "render"):
                note_forms(visit, response)
                response.render()
            finish_response(visit, response)
            redirect_to = redirect_to and response["Location"]
        wrap = super().ajax_response  # type: ignore[misc]
        answer: HttpResponse = wrap(request, response, redirect_to=redirect_to, **rest)
        answer.cookies.update(response.cookies)
        return answer


@cache
def __getattr__(name: str) -> type:
    """`mysite/adapters/Adapter` is `mysite.adapters.Adapter`, with the method above."""
    if "/" not in name:
        raise AttributeError(name)
    own = import_string(name.replace("/", "."))
    return type(own.__name__, (_OptingIn, own), {})

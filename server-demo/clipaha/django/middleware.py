"""Adds Clipaha's markup to the project's own pages, so that no template has to change."""

import re
from contextvars import ContextVar

from django.forms.utils import flatatt
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.templatetags.static import static
from django.urls import NoReverseMatch, reverse
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.html import format_html

from clipaha.django.conf import current_site
from clipaha.django.fields import INPUT_START

# A cookie carries the result over the redirect. Looking for it in the session would cost every
# page a query.
_RESULT_COOKIE = "clipaha_result"
_RESULT_SECONDS = 300
_RESULTS = {True: "accepted", False: "rejected"}

_INPUT_START = INPUT_START.encode()
#: The start of a form that holds one of our inputs and has not opted in by itself. Escaped text
#: has no `<`, so a visitor cannot write either end of this.
_FORM_START = re.compile(
    rb"<form(?=[\s>])(?![^>]*\sdata-clipaha=)(?=(?:(?!</form).)*?%s)" % re.escape(_INPUT_START),
    re.DOTALL | re.IGNORECASE,
)

_result: ContextVar[str | None] = ContextVar("clipaha_result", default=None)


def report(accepted: bool) -> None:
    """Has the next page tell the browser extension how a login or password change ended."""
    _result.set(_RESULTS[accepted])


class ClipahaMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        _result.set(None)

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        result, carried = _result.get(), request.COOKIES.get(_RESULT_COOKIE)
        if isinstance(response, HttpResponse) and _is_page(response):
            if _INPUT_START in response.content:
                _opt_in(response)
            if carried in _RESULTS.values() or result:
                meta = format_html('<meta name="clipaha-result" content="{}">', result or carried)
                _add_to_head(response, meta)
                response.delete_cookie(_RESULT_COOKIE, samesite="Lax")
                add_never_cache_headers(response)
        elif result and response.has_header("Location"):
            response.set_cookie(
                _RESULT_COOKIE, result, _RESULT_SECONDS, httponly=True, samesite="Lax"
            )
        return response


def _is_page(response: HttpResponse) -> bool:
    is_html = response.get("Content-Type", "").startswith("text/html")
    return is_html and bool(response.content) and not response.has_header("Content-Encoding")


def _opt_in(response: HttpResponse) -> None:
    attributes = flatatt(current_site().attributes()).encode(response.charset)
    response.content, count = _FORM_START.subn(lambda tag: tag[0] + attributes, response.content)
    if count:
        script = {"src": static("clipaha/clipaha.js"), "data-frame": _frame_url(), "defer": True}
        _add_to_head(response, format_html("<script{}></script>", flatatt(script)))


def _frame_url() -> str | None:
    """Static files cannot be given the frame's header, so the app's own URLs serve it."""
    try:
        return reverse("clipaha_file", args=["clipaha-frame.html"])
    except NoReverseMatch:
        return None


def _add_to_head(response: HttpResponse, markup: str) -> None:
    """A page with no `</head>` gets the markup at its end."""
    before, end_tag, after = response.content.partition(b"</head>")
    response.content = before + markup.encode(response.charset) + end_tag + after
    if response.has_header("Content-Length"):
        response["Content-Length"] = len(response.content)

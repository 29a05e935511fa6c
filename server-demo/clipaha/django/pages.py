"""Adds Clipaha's markup to the project's own pages, so that no template has to change."""

import gzip
import json
import logging
from functools import cache

from django.forms.utils import flatatt
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.templatetags.static import static
from django.urls import NoReverseMatch, reverse
from django.utils.cache import add_never_cache_headers
from django.utils.html import format_html
from django.utils.translation import get_language

from clipaha.django.conf import current_site
from clipaha.django.markup import opt_in
from clipaha.django.password_forms import plan_for
from clipaha.django.visit import Visit
from clipaha.page_files import PAGE_FILES

_log = logging.getLogger("clipaha")

HOW_TO_OPT_IN = (
    "Put {% load clipaha %}{% clipaha %} before its <form> and {% endclipaha %} after it, or give "
    "its form class clipaha.django.forms.HashedPasswordsMixin."
)

# A cookie carries the result over the redirect. Looking for it in the session would cost every
# page a query.
_RESULT_COOKIE = "clipaha_result"
_RESULT_SECONDS = 300
_RESULTS = {
    "accepted": '<meta name="clipaha-result" content="accepted">',
    "unmoved": '<meta name="clipaha-result" content="accepted" data-moved="false">',
    "rejected": '<meta name="clipaha-result" content="rejected">',
}


def finish_page(visit: Visit, response: HttpResponseBase) -> None:
    request, result = visit.request, _result(visit, response)
    if not (isinstance(response, HttpResponse) and _is_page(visit, response)):
        if result and response.has_header("Location"):
            response.set_cookie(
                _RESULT_COOKIE, result, _RESULT_SECONDS, httponly=True, samesite="Lax"
            )
        return
    meta = _RESULTS.get(result or request.COOKIES.get(_RESULT_COOKIE, ""), "")
    # A view under `gzip_page` has compressed its page before any middleware sees it.
    is_compressed = response.has_header("Content-Encoding")
    content = gzip.decompress(response.content) if is_compressed else response.content
    if not meta and b"password" not in content.lower():
        return
    html = original = content.decode(response.charset, "surrogateescape")
    plans = [plan_for(form) for form in visit.forms]
    html = opt_in(html, plans, lambda name: _report_plain_input(_source(request, response), name))
    if meta or ' data-clipaha="' in html:
        script = "" if static("clipaha/clipaha.js") in html else _scripts(request)
        # A page with no `</head>` gets the markup at its end.
        before, end_tag, after = html.partition("</head>")
        html = f"{before}{meta}{script}{end_tag}{after}"
    if meta:
        response.delete_cookie(_RESULT_COOKIE, samesite="Lax")
        add_never_cache_headers(response)
    if html != original:
        response.content = html.encode(response.charset, "surrogateescape")
        del response["Content-Encoding"]
        if response.has_header("Content-Length"):
            response["Content-Length"] = len(response.content)


def url_or_none(name: str, *args: str) -> str | None:
    try:
        return reverse(name, args=args)
    except NoReverseMatch:
        return None


def _result(visit: Visit, response: HttpResponseBase) -> str | None:
    if visit.accepted and response.status_code < 400:
        return "accepted" if current_site().has_moved(visit.accepted) else "unmoved"
    return "rejected" if visit.failed else None


def _is_page(visit: Visit, response: HttpResponse) -> bool:
    is_html = response.get("Content-Type", "").startswith("text/html")
    encoding = response.get("Content-Encoding")
    is_readable = encoding is None or (encoding == "gzip" and bool(visit.forms))
    return is_html and bool(response.content) and is_readable


def _scripts(request: HttpRequest) -> str:
    # The first is django-csp's, and the second Django's own.
    nonce = getattr(request, "csp_nonce", getattr(request, "_csp_nonce", None))
    common = {"defer": True, "nonce": None if nonce is None else str(nonce)}
    # A storage may serve each file only under a name of its own making.
    files = {name: static(f"clipaha/{name}") for name in _companions()}
    main: dict[str, object] = {
        "src": static("clipaha/clipaha.js"),
        "data-files": json.dumps(files),
        # Static files cannot be given the frame's header, so the app's own URLs serve it.
        "data-frame": url_or_none("clipaha_file", "clipaha-frame.html"),
    }
    texts = files.get(f"clipaha-{(get_language() or '').partition('-')[0]}.js")
    scripts: list[dict[str, object]] = [main, {"src": texts}] if texts else [main]
    return "".join(format_html("<script{}></script>", flatatt(each | common)) for each in scripts)


@cache
def _companions() -> list[str]:
    return sorted(path.name for path in PAGE_FILES.glob("clipaha-*.js"))


def _source(request: HttpRequest, response: HttpResponse) -> str:
    """Names the page's template, or else its view."""
    names = getattr(response, "template_name", None)
    if names and isinstance(names, str | list | tuple):
        return f"The template {names if isinstance(names, str) else names[0]}"
    return f"The view {request.resolver_match._func_path if request.resolver_match else None}"


@cache  # Once for each process.
def _report_plain_input(source: str, name: str) -> None:
    _log.warning("%s posts the password %r in plain text. %s", source, name, HOW_TO_OPT_IN)

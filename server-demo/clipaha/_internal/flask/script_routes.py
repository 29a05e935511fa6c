"""Serves the page script, and the files that it loads on demand."""

from flask import Blueprint, Response, send_from_directory

from clipaha._internal.page_headers import FRAME_HEADERS, SCRIPT_HEADERS
from clipaha.page_files import PAGE_FILES

blueprint = Blueprint("clipaha", __name__)


@blueprint.get("/clipaha.js")
def script() -> Response:
    return _send("clipaha.js", SCRIPT_HEADERS)


@blueprint.get("/clipaha-<part>.js")
def part(part: str) -> Response:
    return _send(f"clipaha-{part}.js", SCRIPT_HEADERS)


@blueprint.get("/clipaha-frame.html")
def frame() -> Response:
    return _send("clipaha-frame.html", FRAME_HEADERS)


def _send(name: str, headers: dict[str, str]) -> Response:
    response = send_from_directory(PAGE_FILES, name)
    response.headers.update(headers)
    return response

"""The page script and its companions, which the package carries, and the headers that they need."""

from pathlib import Path

PAGE_FILES = Path(__file__).parent / "static"

#: The script is also its own worker, and an isolated page starts only isolated workers.
SCRIPT_HEADERS = {
    "Content-Type": "text/javascript; charset=utf-8",
    "Cross-Origin-Embedder-Policy": "require-corp",
}

#: The first of these lets the frame hash on every core inside a page that is not isolated.
FRAME_HEADERS = {
    "Document-Isolation-Policy": "isolate-and-credentialless",
    "Content-Type": "text/html; charset=utf-8",
    "X-Frame-Options": "SAMEORIGIN",
}

"""The headers with which the page script and its frame are served."""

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

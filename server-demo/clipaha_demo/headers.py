"""The security headers of every response."""

from flask import Response, request

from clipaha_demo.site import site

CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'none'",
        # Despite its name, this keyword allows WebAssembly and no JavaScript eval.
        "script-src 'self' 'wasm-unsafe-eval'",
        "worker-src 'self'",
        # A page that is not isolated hashes in clipaha-frame.html, to get all cores.
        "frame-src 'self'",
        "connect-src 'self'",
        "style-src 'self'",
        # The QR code.
        "img-src 'self' data:",
        "form-action 'self'",
        "base-uri 'none'",
    ]
)


def secure(response: Response) -> Response:
    # Only the library's own files may be framed, and they show nothing.
    ancestors = "'self'" if request.blueprint == "clipaha" else "'none'"
    policy = f"{CONTENT_SECURITY_POLICY}; frame-ancestors {ancestors}"
    response.headers["Content-Security-Policy"] = policy
    response.headers["X-Content-Type-Options"] = "nosniff"
    # The address of a mailed link holds its token.
    response.headers["Referrer-Policy"] = "same-origin"
    if request.endpoint != "static" and request.blueprint != "clipaha":
        response.headers["Cache-Control"] = "no-store"
    if site.settings.https:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response

"""The security headers of every response."""

from flask import Response, request

from clipaha_demo.site import site

CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'none'",
        # Despite its name, this keyword allows WebAssembly and no JavaScript eval.
        "script-src 'self' 'wasm-unsafe-eval'",
        "worker-src 'self'",
        "connect-src 'self'",
        "style-src 'self'",
        # The QR code.
        "img-src 'self' data:",
        "form-action 'self'",
        "frame-ancestors 'none'",
        "base-uri 'none'",
    ]
)


def secure(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    # The address of a mailed link holds its token.
    response.headers["Referrer-Policy"] = "same-origin"
    if request.endpoint != "static" and request.blueprint != "clipaha":
        response.headers["Cache-Control"] = "no-store"
    if site.settings.https:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response

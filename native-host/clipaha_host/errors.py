"""The protocol's named errors. extension/host/errors.ts says what each one means."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

Code = Literal[
    "version",
    "bad-frame",
    "too-large",
    "timeout",
    "not-installed",
    "turned-off",
    "outdated",
    "not-running",
    "not-connected",
    "signed-out",
    "locked",
    "denied",
    "wrong-password",
    "https-only",
    "not-found",
    "bad-entry",
    "conflict",
    "failed",
]
# The codes of a manager that the user does not use, which is no fault.
UNUSED = ("not-installed", "turned-off")


class HostError(Exception):
    """Its message says what happened and what to do, and never quotes a secret."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "message": str(self)}


def as_host_error(error: Exception) -> HostError:
    """An unforeseen exception loses its text, which could hold a secret."""
    if isinstance(error, HostError):
        return error
    if isinstance(error, OSError) and error.strerror:
        return HostError("failed", f"The system refused: {error.strerror}.")
    return HostError("failed", f"The host met an unexpected {type(error).__name__}.")


@contextmanager
def ignoring(code: Code) -> Iterator[None]:
    """Like `contextlib.suppress`, for one of the named errors."""
    try:
        yield
    except HostError as error:
        if error.code != code:
            raise

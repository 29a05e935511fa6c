"""The one error that the package raises."""


class ClipahaError(ValueError):
    """`code` is `invalid-input`, `out-of-memory` or `failed`; `field` is the argument at fault.

    The message never quotes a password or a hash.
    """

    def __init__(self, code: str, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.field = field


def invalid_input(field: str, fault: str) -> ClipahaError:
    return ClipahaError("invalid-input", f"The {field} {fault}.", field)

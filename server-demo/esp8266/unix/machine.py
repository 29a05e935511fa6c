"""Stands in for the chip's `machine` on the unix port. A pin reads what was last written to it."""

import sys


class Pin:
    IN, OUT, OPEN_DRAIN, PULL_UP = 0, 1, 2, 1

    def __init__(self, id: int, mode: int = IN, pull: int | None = None, value: int = -1) -> None:
        self.level = int(pull == Pin.PULL_UP if value == -1 else bool(value))

    def value(self, value: int | None = None) -> int:
        if value is not None:
            self.level = int(bool(value))
        return self.level

    __call__ = value

    def on(self) -> None:
        self.level = 1

    def off(self) -> None:
        self.level = 0

    def toggle(self) -> None:
        self.level ^= 1


reset = sys.exit

"""Stands in for the chip's `machine` on the unix port."""

import sys


class Pin:
    OUT = 1

    def __init__(self, id: int, mode: int, value: int = 0) -> None:
        self.level = value

    def value(self, value: int | None = None) -> int:
        if value is not None:
            self.level = int(value)
        return self.level


reset = sys.exit

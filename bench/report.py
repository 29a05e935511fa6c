"""What the benchmarks in Python share: the twin of support/report.ts."""

import sys
from collections.abc import Iterable, Sequence

#: True for a smoke run, whose figures mean little.
QUICK = "--quick" in sys.argv


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)

"""Formats figures as Markdown."""

from collections.abc import Sequence
from statistics import median


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def with_spread(values: Sequence[float]) -> str:
    return f"{median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def ratios(numerators: Sequence[float], denominators: Sequence[float]) -> list[float]:
    """Divides within each round, which cancels slow changes in the machine's speed."""
    return [top / bottom for top, bottom in zip(numerators, denominators, strict=True)]

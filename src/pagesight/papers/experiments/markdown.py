"""The parts of a report."""

from collections.abc import Iterable, Mapping, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """The first column is a name, and the others are figures."""
    return [f"| {' | '.join(cells)} |" for cells in (header, ["---", *["--:"] * (len(header) - 1)], *rows)]


def with_interval(figure: Mapping[str, float] | None, sign: str = "") -> str:
    return f"{figure['value']:{sign}.3f} [{figure['low']:{sign}.3f}, {figure['high']:{sign}.3f}]" if figure else ""


def difference(figure: Mapping[str, float] | None) -> str:
    emphasis = "**" if figure and figure["low"] * figure["high"] > 0 else ""
    return emphasis + with_interval(figure, "+") + emphasis

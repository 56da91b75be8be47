"""Markdown tables whose cells may carry a target."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Target:
    """A measured figure beside the bound that it should meet."""

    figure: str
    bound: str
    holds: bool

    def __str__(self) -> str:
        return f"{self.figure} ({self.bound}: {'holds' if self.holds else '**missed**'})"


def number(value: float, unit: str = "") -> str:
    """Three significant digits, without an exponent for large values."""
    return (f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}") + unit


def at_least(value: float, bound: float, unit: str = "×") -> Target:
    return Target(number(value, unit), f"≥ {number(bound, unit)}", bool(value >= bound))


def at_most(value: float, bound: float, unit: str = "×") -> Target:
    return Target(number(value, unit), f"≤ {number(bound, unit)}", bool(value <= bound))


def duration(seconds: float) -> str:
    if seconds >= 1:
        return number(seconds, " s")
    return number(seconds * 1e3, " ms") if seconds >= 1e-4 else number(seconds * 1e6, " µs")


Cell = str | Target


@dataclass
class Table:
    title: str
    method: str
    columns: list[str]
    rows: list[tuple[Cell, ...]] = field(default_factory=list)

    def add(self, *cells: Cell) -> None:
        """Adds a row, whose first cell names it."""
        if len(cells) != len(self.columns):
            raise ValueError(f"{self.title}: {len(cells)} cells for {len(self.columns)} columns")
        self.rows.append(cells)

    def verdicts(self) -> Iterator[tuple[str, bool]]:
        for row in self.rows:
            for column, cell in zip(self.columns, row, strict=True):
                if isinstance(cell, Target):
                    yield f"{self.title}; {row[0]}; {column}: {cell}", cell.holds

    def markdown(self) -> str:
        lines = [
            "| " + " | ".join(str(cell).replace("|", "\\|") for cell in row) + " |"
            for row in (self.columns, ["---"] * len(self.columns), *self.rows)
        ]
        return "\n".join([f"## {self.title}", "", self.method, "", *lines, ""])

"""Turns the output of measure.cpp into the tables and plots of docs/papers.md."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

DOCS = Path(__file__).parents[2] / "docs"
SOURCES = ("uniform", "Laplace", "Gaussian", "mixture")

rcParams.update(
    {
        "svg.hashsalt": "bss",  # so that the same results give the same file
        "svg.fonttype": "none",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
    }
)


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def decibels(ratio: float) -> str:
    return f"{10 * np.log10(ratio):.1f}".replace("-", "−")


def table1(results: dict[str, Any]) -> str:
    def cell(result: dict[str, Any], i: int, j: int) -> str:
        if i == j:
            return ""
        return f"{decibels(result['measured'][i][j])} ({decibels(result['theory'][i][j])})"

    rows = [
        [source, method, *(cell(result, i, j) for j in range(len(SOURCES)))]
        for i, source in enumerate(SOURCES)
        for method, result in results.items()
    ]
    return markdown(["output", "method", *SOURCES], rows)


def weight_table(results: dict[str, list[float]]) -> str:
    rows = [[pair, *(f"{value:.2f}" for value in values)] for pair, values in results.items()]
    return markdown(["sources", "`w=0.5`", "`w=paper`", "`w=auto`"], rows)


def learning_table(result: dict[str, Any]) -> str:
    counts = (1000, 2000, 5000, result["jump"] + 15_000)
    rows = [
        [
            label,
            *(
                f"{curve[count // result['interval'] - 1]:.1f}".replace("-", "−")
                for count in counts
            ),
        ]
        for label, curve in zip(result["labels"], result["curves"], strict=True)
    ]
    return markdown(["after", "1,000 samples", "2,000", "5,000", "15,000 past the jump"], rows)


def figure1(axes: Axes, result: dict[str, Any]) -> None:
    w, theory, whitened = np.transpose(result["theory"])
    weights, measured = result["weights"], np.array(result["measured"])
    axes.plot(w, theory, "C0", label="equation (10)")
    for rows, colour, sizes in (
        (measured[:4], "lightsteelblue", "1,000 to 4,000"),
        (measured[4:], "C0", "5,000 to 10,000"),
    ):
        at = np.tile(weights, len(rows))
        axes.plot(at, rows.ravel(), "x", color=colour, label=f"measured, T = {sizes}")
    axes.plot(w, whitened, "C1", label="theory, whitened from the samples")
    axes.plot(weights, result["whitened_measured"], "C1o", label="measured by jacobi, T = 10,000")
    axes.secondary_xaxis("top").set_xticks(weights, result["names"])
    axes.set(xlabel="weight w", ylabel="T · MSE of the angle (rad²)", yscale="log")
    axes.set_yticks([0.5, 1, 2, 5, 10, 20, 50], ["0.5", "1", "2", "5", "10", "20", "50"])
    axes.legend(loc="upper center")


def figure2(axes: Axes, result: dict[str, Any]) -> None:
    for label, curve in zip(result["labels"], result["curves"], strict=True):
        axes.plot(result["interval"] * np.arange(1, len(curve) + 1), curve, label=label)
    axes.axhline(result["theory"], color="gray", linestyle="--", label="theory, exact whitening")
    axes.axvline(result["jump"], color="gray", linewidth=0.5)
    axes.text(
        result["jump"], 1.01, "new mixing matrix", ha="center", transform=axes.get_xaxis_transform()
    )
    axes.set(xlabel="samples", ylabel="ISR (dB)")
    axes.margins(x=0)
    axes.figure.legend(loc="outside lower center", ncols=3)


def main() -> None:
    results = json.load(sys.stdin)
    (DOCS / "images").mkdir(exist_ok=True)
    for draw in (figure1, figure2):
        figure = Figure(figsize=(8, 4.5), layout="constrained")
        draw(figure.subplots(), results[draw.__name__])
        path = DOCS / "images" / f"gwfoe-{draw.__name__}.svg"
        figure.savefig(path, metadata={"Date": None, "Creator": None})
        print(f"Wrote {path}")

    page = DOCS / "papers.md"
    text = page.read_text(encoding="utf-8")
    for name, table in (
        ("table1", table1(results["table1"])),
        ("weights", weight_table(results["weights"])),
        ("learning", learning_table(results["figure2"])),
    ):
        print(f"\n{table}")
        text = re.sub(rf"(<!-- table: {name} -->\n)(\|.*\n)*", rf"\g<1>{table}\n", text)
    page.write_text(text, encoding="utf-8")
    print(f"\nUpdated {page}")


main()

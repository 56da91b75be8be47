"""Accuracy against time. It also draws docs/images/accuracy-time.svg."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from bench import measures, peers, product, workloads
from bench.tables import Table, duration
from bench.timing import race
from bench.workloads import Array

PICTURE = Path(__file__).parents[3] / "docs" / "images" / "accuracy-time.svg"
N, SAMPLES, TRIALS = 16, 50_000, 4
PIPELINES = ("auto", "auto(tol=4)", "fastica", "picard", "jade", "jade | oforia")
PEERS: dict[str, Callable[[Array], Array]] = {
    "scikit-learn": peers.sklearn_fastica,
    "python-picard": peers.picard,
    "IT++": peers.itpp_fastica,
}


def _draw(points: dict[str, tuple[float, float]]) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for names, label, colour, marker in (
        (PIPELINES, "libbss", "#0b62a4", "o"),
        (tuple(PEERS), "other libraries", "#b4500f", "s"),
    ):
        seconds, isrs = np.transpose([points[name] for name in names])
        axes.scatter(1e3 * seconds, isrs, color=colour, marker=marker, label=label)
        for name, x, y in zip(names, 1e3 * seconds, isrs, strict=True):
            axes.annotate(name, (x, y), (0, 7), textcoords="offset points", ha="center", size=9)
    axes.set(xscale="log", xlabel="time of a fit (ms)", ylabel="interference (dB)")
    axes.set_title(f"{N} mixed sources, {SAMPLES:,} samples: lower left is better", size=11)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.12)
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right")
    PICTURE.parent.mkdir(exist_ok=True)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "bss"}):
        figure.savefig(PICTURE, metadata={"Date": None, "Creator": None})


def run() -> Iterator[Table]:
    contenders = {name: partial(product.fit, name) for name in PIPELINES} | PEERS
    seconds, ratios = np.zeros((2, TRIALS, len(contenders)))
    for seed in range(TRIALS):
        trial = workloads.synthetic(N, SAMPLES, workloads.MIXED, seed)
        results = race(*(partial(fit, trial.x) for fit in contenders.values()), rounds=1)
        seconds[seed] = [timed.seconds for timed in results]
        ratios[seed] = [measures.interference(t.value, np.asarray(trial.mixing)) for t in results]
    points = {
        name: (float(np.median(seconds[:, k])), measures.decibels(ratios[:, k]))
        for k, name in enumerate(contenders)
    }
    _draw(points)
    table = Table(
        "Accuracy against time",
        f"{N} mixed sources and {SAMPLES:,} samples in float64, over {TRIALS} trials.",
        ["method", "time", "ISR"],
    )
    for name, (time, isr) in points.items():
        table.add(name if name in PEERS else f"`{name}`", duration(time), f"{isr:.1f} dB")
    yield table

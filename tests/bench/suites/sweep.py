"""Every stage on every untuned shape, ranked so that the worst gap comes first."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from threadpoolctl import threadpool_limits

import libbss
from bench import machine, peers, product, shapes, workloads
from bench.cases import CASES, Case
from bench.measures import accuracy
from bench.numpy_jade import complex_jade
from bench.shapes import Shape
from bench.tables import Table, at_least, duration, number
from bench.timing import race
from bench.workloads import Array

WORST = 12  # rows shown, beside each stage's own worst
LEAST_VALUES = 100_000  # below it, a fit's time is its set-up, and no limit says anything
MOST_WORK = 5e10  # multiply-adds of a fit


class Row(NamedTuple):
    ratio: float  # the peer's time, or the limit, over ours
    pipeline: str
    shape: Shape
    seconds: float
    accuracy: str
    peer: str = ""


def _peer(case: Case, shape: Shape) -> tuple[str, Callable[[Array], Array]] | None:
    """The fastest program that is after the same result."""
    if case.pipeline == "whiten":
        return "NumPy", peers.numpy_whitening
    if shape.is_complex:
        return ("NumPy JADE", complex_jade) if case.pipeline in ("auto", "jade") else None
    if case.pipeline.startswith(("auto", "fastica", "picard")):
        return "scikit-learn", partial(peers.sklearn_fastica, max_iter=30)
    return None


def _limit(case: Case, shape: Shape, size: int) -> float:
    rows = 2 * shape.n if shape.is_complex else shape.n
    work = (1.5 * rows * rows + case.work(rows)) * shape.samples
    seconds = max(
        work * (2 if shape.avx2 else 1) / machine.fma_peak(),
        (2 + case.passes) * size / machine.read_bandwidth(),
    )
    return seconds * (machine.CORES if shape.threads == 1 else 1)


def _measure(shape: Shape) -> list[Row]:
    independent = shape.mixture(workloads.SPEED_CYCLE)
    peer_seconds: dict[str, float] = {}
    rows = []
    for case in CASES:
        size = 2 * shape.n if shape.is_complex else shape.n
        too_large = size > case.most_channels or case.work(size) * shape.samples > MOST_WORK
        peer = _peer(case, shape)
        if too_large or (shape.is_complex and not case.is_complex):
            continue
        if peer is None and independent.x.size < LEAST_VALUES:
            continue
        workload = case.workload(shape) if case.sources else independent
        with warnings.catch_warnings(action="ignore", category=libbss.ConvergenceWarning):
            (ours,) = race(partial(product.fit, case.pipeline, workload.x, shape.threads), rounds=2)
        if peer is not None and peer[0] not in peer_seconds:
            with threadpool_limits(shape.threads or None):
                peer_seconds[peer[0]] = race(partial(peer[1], workload.x), rounds=2)[0].seconds
        theirs = peer_seconds[peer[0]] if peer else _limit(case, shape, workload.x.nbytes)
        quality = "" if case.pipeline == "whiten" else accuracy(ours.value, workload)
        name = peer[0] if peer else ""
        rows.append(Row(theirs / ours.seconds, case.pipeline, shape, ours.seconds, quality, name))
    return rows


def _worst(rows: list[Row]) -> list[Row]:
    ranked = sorted(rows)
    own_worst = {row.pipeline: row for row in reversed(ranked)}
    return sorted({*ranked[:WORST], *own_worst.values()})


def run() -> Iterator[Table]:
    measured = shapes.measure_each(_measure, shapes.REAL + shapes.COMPLEX)
    beside_peers = [row for rows in measured for row in rows if row.peer]
    alone = [row for rows in measured for row in rows if not row.peer]

    table = Table(
        "Every stage beside its fastest peer",
        f"The worst of {len(beside_peers)} whole fits, and the worst of each pipeline. "
        "scikit-learn stands against every method that refines or matches FastICA, and is "
        "stopped after 30 iterations.",
        ["pipeline", "workload", "time", "ISR", "peer", "speed-up"],
    )
    for row in _worst(beside_peers):
        cells = f"`{row.pipeline}`", str(row.shape), duration(row.seconds), row.accuracy
        table.add(*cells, row.peer, at_least(row.ratio, 1))
    yield table

    table = Table(
        "Every other stage against the machine's limits",
        f"The worst of {len(alone)} whole fits, and the worst of each pipeline. The limit is the "
        "longer of two times: the multiply-adds of the passes at the float64 peak, and reading "
        "the samples once for each. It allows nothing for solvers, and counts every core for the "
        "streaming stages, which use one and play a short recording several times.",
        ["pipeline", "workload", "time", "ISR", "share of the limit"],
    )
    for row in _worst(alone):
        cells = f"`{row.pipeline}`", str(row.shape), duration(row.seconds), row.accuracy
        table.add(*cells, number(100 * row.ratio, "%"))
    yield table

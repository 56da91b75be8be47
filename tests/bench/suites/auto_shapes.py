"""`auto` on shapes, layouts, element types and machines that nothing was tuned on."""

import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from bench import measures, peers, product, workloads
from bench.tables import Table, at_least, duration
from bench.timing import race


class Shape(NamedTuple):
    n: int
    samples: int
    dtype: str = "float64"
    planar: bool = False
    threads: int = 0


# On Rayleigh sources scikit-learn often never converges; more steps would only flatter the ratio.
PEER_STEPS = 30

SHAPES = (
    Shape(2, 200),
    Shape(2, 10_000_000, "float32", planar=True),
    Shape(3, 777, "float32"),
    Shape(3, 1_000_003, "int16"),
    Shape(5, 4_099, planar=True),
    Shape(7, 33_333, "int32", planar=True),
    Shape(9, 2_500, "float32"),
    Shape(11, 250_001, "float32", threads=1),
    Shape(13, 9_001, "uint8"),
    Shape(19, 15_360, "float32", planar=True),
    Shape(23, 60_007, threads=1),
    Shape(37, 21_111, "float32"),
    Shape(47, 300_007, "int16", planar=True),
    Shape(71, 50_021, "float32", planar=True, threads=1),
    Shape(129, 77_777, "float32"),
    Shape(256, 100_003, planar=True),
)
AVX2_SHAPES = (Shape(6, 5_003, "float32"), Shape(17, 120_011), Shape(53, 70_001, "float32"))


def _workload(shape: Shape) -> workloads.Workload:
    workload = workloads.synthetic(shape.n, shape.samples, workloads.MIXED, seed=1)
    if np.issubdtype(shape.dtype, np.integer):
        limits = np.iinfo(shape.dtype)
        unit = workload.x / np.abs(workload.x).max()
        x = np.rint((unit * (limits.max - limits.min - 1) + limits.max + limits.min) / 2)
        workload = workloads.Workload(workload.name, x, workload.mixing)
    return (workload.planar() if shape.planar else workload).astype(shape.dtype)


def _measure(shape: Shape, remark: str = "") -> tuple[float, str, str, str]:
    workload = _workload(shape)
    with threadpool_limits(shape.threads or None):
        theirs, ours = race(
            partial(peers.sklearn_fastica, workload.x, max_iter=PEER_STEPS),
            partial(product.fit, "auto", workload.x, shape.threads),
            rounds=3,
        )
    name = f"{workload.name}, {shape.dtype}{', one thread' if shape.threads else ''}{remark}"
    their_cell, our_cell = (
        f"{duration(timed.seconds)}, {measures.accuracy(timed.value, workload)}"
        for timed in (theirs, ours)
    )
    return theirs.seconds / ours.seconds, name, their_cell, our_cell


def _limit_to_avx2() -> None:
    os.environ["BSS_SIMD"] = "avx2"


def run() -> Iterator[Table]:
    rows = [_measure(shape) for shape in SHAPES]
    # The library reads BSS_SIMD once in a process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _limit_to_avx2) as child:
        rows += child.map(partial(_measure, remark=", AVX2"), AVX2_SHAPES)
    table = Table(
        "`auto` on other shapes",
        "The mixed sources, with the worst ratio first. Data is interleaved unless it says planar. "
        "One thread holds for both sides, and AVX2 for libbss alone. "
        f"scikit-learn is stopped after {PEER_STEPS} iterations.",
        ["workload", "scikit-learn", "`auto`", "ratio"],
    )
    for ratio, *cells in sorted(rows):
        table.add(*cells, at_least(ratio, 2))
    yield table

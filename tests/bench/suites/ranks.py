"""Fits across MPI ranks on this machine: the gain from a second rank, and what they exchange."""

import math
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from bench import measures, workloads
from bench.tables import Table, at_least, duration, number
from bench.timing import Timed, race
from bench.workloads import Array, Workload

TOP = Path(__file__).parents[3]
PIPELINES = (
    "jade",
    "jade | oforia",
    "cumulants | acdc",
    "ijo",
    "jo",
    "sobi",
    "blocks | jade",
    "innovations | jade",
    "fastica",
    "picard",
    "auto",
)

# The network that the projection assumes.
NODES = 64
LATENCY_SECONDS = 20e-6
BYTES_PER_SECOND = 1.25e9


@dataclass(frozen=True)
class Fit:
    rounds: int
    sent: int
    unmixing: Array

    def projected_seconds(self) -> float:
        """Each round climbs a binary tree and comes down; its bytes cross a link twice."""
        hops = 2 * math.log2(NODES)
        return self.rounds * hops * LATENCY_SECONDS + 2 * self.sent / BYTES_PER_SECOND


@contextmanager
def stored(workload: Workload) -> Iterator[str]:
    with tempfile.NamedTemporaryFile() as file:
        workload.x.T.tofile(file.name)
        yield file.name


def fit(ranks: int, pipeline: str, workload: Workload, path: str) -> Timed[Fit]:
    n, samples = workload.x.shape
    command = [TOP / "tests/mpi/launch", ranks, TOP / "build/tests/mpi/measure"]
    arguments = ["env", "OPENBLAS_NUM_THREADS=1", *command, pipeline, n, samples, path]
    seconds, rounds, sent, *matrix = subprocess.check_output([str(a) for a in arguments]).split()
    unmixing = np.array(matrix, dtype=float).reshape(n, n)
    return Timed(float(seconds), Fit(int(rounds), int(sent), unmixing))


def speed() -> Table:
    workload = workloads.synthetic(32, 2_000_000)
    table = Table(
        "Two ranks against one",
        f"{workload.name} in equal shares, over shared memory. Each rank has one thread.",
        ["pipeline", "one rank", "two ranks", "gain", "ISR, one", "ISR, two"],
    )
    with stored(workload) as path:
        for pipeline in ("jade | oforia", "auto"):
            one, two = race(*(partial(fit, n, pipeline, workload, path) for n in (1, 2)), rounds=12)
            table.add(
                f"`{pipeline}`",
                duration(one.seconds),
                duration(two.seconds),
                at_least(one.seconds / two.seconds, 1.8),
                measures.accuracy(one.value.unmixing, workload),
                measures.accuracy(two.value.unmixing, workload),
            )
    return table


def traffic() -> Table:
    workload = workloads.synthetic(32, 100_000)
    table = Table(
        "Communication",
        f"One rank's calls to MPI, and their bytes, in a fit of {workload.name} on two ranks. The "
        f"last column is not measured: it projects them to {NODES} nodes, on links of "
        f"{duration(LATENCY_SECONDS)} and {number(BYTES_PER_SECOND * 8e-9)} Gbit/s.",
        ["pipeline", "rounds", "kB", "projected time"],
    )
    with stored(workload) as path:
        for pipeline in PIPELINES:
            result = fit(2, pipeline, workload, path).value
            table.add(
                f"`{pipeline}`",
                number(result.rounds),
                number(result.sent / 1e3),
                duration(result.projected_seconds()),
            )
    return table


def run() -> Iterator[Table]:
    yield speed()
    yield traffic()

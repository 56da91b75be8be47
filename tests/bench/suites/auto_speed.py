"""The speed of `auto`, `fastica` and `picard`, beside the libraries that users would leave."""

import statistics
from collections.abc import Iterator
from functools import partial

import numpy as np

from bench import measures, peers, product, workloads
from bench.tables import Table, at_least, duration, number
from bench.timing import Timed, race
from bench.workloads import Array, Workload

LARGE = (256, 200_000)
LARGE_STEPS = 25  # enough in float64; in float32 scikit-learn does not converge at this size
SLOW_PEER_LIMIT = 4_000_000  # values; past it python-picard and IT++ take over ten seconds a fit


def _workloads(*extra_sizes: tuple[int, int]) -> Iterator[Workload]:
    for n, samples in (*workloads.SPEED_SIZES, *extra_sizes):
        yield workloads.synthetic(n, samples)
    yield from workloads.recordings(*workloads.SPEED_RECORDINGS)


def _cell(timed: Timed[Array], workload: Workload) -> str:
    return f"{duration(timed.seconds)}, {measures.accuracy(timed.value, workload)}"


def _beside_scikit_learn(dtype: type[np.floating]) -> Table:
    table = Table(
        f"`auto` and `fastica` in {np.dtype(dtype).name}",
        "The time of a fit at default settings, then its interference, or its MIR on a recording. "
        "The ratios are scikit-learn's time over ours. "
        f"At {LARGE[0]} channels it is stopped after {LARGE_STEPS} iterations.",
        ["workload", "scikit-learn", "`auto`", "`auto` ratio", "`fastica`", "`fastica` ratio"],
    )
    ratios = []
    for workload in _workloads(LARGE):
        x = workload.x.astype(dtype)
        theirs, auto, fastica = race(
            partial(peers.sklearn_fastica, x, max_iter=LARGE_STEPS if x.shape == LARGE else 1000),
            partial(product.fit, "auto", x),
            partial(product.fit, "fastica", x),
        )
        ratios.append((theirs.seconds / auto.seconds, theirs.seconds / fastica.seconds))
        table.add(
            workload.name,
            _cell(theirs, workload),
            _cell(auto, workload),
            at_least(ratios[-1][0], 2),
            _cell(fastica, workload),
            at_least(ratios[-1][1], 4),
        )
    auto_mean, fastica_mean = map(statistics.geometric_mean, zip(*ratios, strict=True))
    table.add("geometric mean", "", "", at_least(auto_mean, 4), "", at_least(fastica_mean, 4))
    return table


def _beside_slower_peers() -> Table:
    table = Table(
        "`picard` beside python-picard, and `fastica` beside IT++",
        "In float64. Both Picards are orthogonal and stop at a gradient of 1e-7.",
        ["workload", "python-picard", "`picard`", "ratio", "IT++", "ratio to `fastica`"],
    )
    for workload in _workloads():
        x = workload.x
        if x.size > SLOW_PEER_LIMIT:
            continue
        theirs, picard, itpp, fastica = race(
            partial(peers.picard, x),
            partial(product.fit, "picard", x),
            partial(peers.itpp_fastica, x),
            partial(product.fit, "fastica", x),
            rounds=3,
        )
        table.add(
            workload.name,
            _cell(theirs, workload),
            _cell(picard, workload),
            at_least(theirs.seconds / picard.seconds, 15),
            _cell(itpp, workload),
            number(itpp.seconds / fastica.seconds, "×"),
        )
    return table


def run() -> Iterator[Table]:
    yield _beside_scikit_learn(np.float64)
    yield _beside_scikit_learn(np.float32)
    yield _beside_slower_peers()

"""`auto` on shapes, layouts, element types and machines that nothing was tuned on."""

from collections.abc import Iterator
from functools import partial

from threadpoolctl import threadpool_limits

from bench import measures, peers, product, shapes, workloads
from bench.tables import Table, at_least, duration
from bench.timing import race

# On Rayleigh sources scikit-learn often never converges; more steps would only flatter the ratio.
PEER_STEPS = 30


def _measure(shape: shapes.Shape) -> tuple[float, str, str, str]:
    workload = shape.mixture(workloads.MIXED)
    with threadpool_limits(shape.threads or None):
        theirs, ours = race(
            partial(peers.sklearn_fastica, workload.x, max_iter=PEER_STEPS),
            partial(product.fit, "auto", workload.x, shape.threads),
            rounds=3,
        )
    their_cell, our_cell = (
        f"{duration(timed.seconds)}, {measures.accuracy(timed.value, workload)}"
        for timed in (theirs, ours)
    )
    return theirs.seconds / ours.seconds, str(shape), their_cell, our_cell


def run() -> Iterator[Table]:
    table = Table(
        "`auto` on other shapes",
        "The mixed sources, with the worst ratio first. Data is interleaved unless it says planar. "
        "One thread holds for both sides, and AVX2 for libbss alone. "
        f"scikit-learn is stopped after {PEER_STEPS} iterations.",
        ["workload", "scikit-learn", "`auto`", "ratio"],
    )
    for ratio, *cells in sorted(shapes.measure_each(_measure, shapes.REAL)):
        table.add(*cells, at_least(ratio, 2))
    yield table

"""`auto` on shapes, layouts, element types and machines that nothing was tuned on."""

from collections.abc import Iterator, Sequence
from functools import partial

from threadpoolctl import threadpool_limits

from bench import distributions, measures, peers, product, shapes, workloads
from bench.shapes import Shape
from bench.tables import Table, at_least, duration
from bench.timing import race

# On Rayleigh sources scikit-learn often never converges; more steps would only flatter the ratio.
PEER_STEPS = 30


def _measure(
    shape: Shape, kinds: Sequence[str] = workloads.MIXED, steps: int = PEER_STEPS
) -> tuple[float, str, str, str]:
    workload = shape.mixture(kinds)
    with threadpool_limits(shape.threads or None):
        theirs, ours = race(
            partial(peers.sklearn_fastica, workload.x, max_iter=steps),
            partial(product.fit, "auto", workload.x, shape.threads),
            rounds=3,
        )
    their_cell, our_cell = (
        f"{duration(timed.seconds)}, {measures.accuracy(timed.value, workload)}"
        for timed in (theirs, ours)
    )
    return theirs.seconds / ours.seconds, str(shape), their_cell, our_cell


def _short_records() -> Table:
    table = Table(
        "`auto` on short records",
        "With 50 to 100 samples for each source there is no subsample to start on. scikit-learn "
        "has its default of 200 iterations.",
        ["workload", "sources", "scikit-learn", "`auto`", "ratio"],
    )
    short = Shape(29, 1_501), Shape(61, 3_203, "float32"), Shape(127, 12_703, "float32")
    for shape in short:
        for name, kinds in (("speed cycle", workloads.SPEED_CYCLE), ("uniform", ("uniform",))):
            ratio, title, *cells = _measure(shape, kinds, 200)
            table.add(title, name, *cells, at_least(ratio, 2))
    return table


def _most_channels() -> Table:
    table = Table(
        "`auto` on 1,024 channels", "One fit of spiky sources.", ["workload", "time", "ISR"]
    )
    workload = distributions.mixture(1024, 40_000, ("exp(−|s|^0.5)",), 0)
    (ours,) = race(partial(product.fit, "auto", workload.x), rounds=1)
    table.add("1,024 × 40,000", duration(ours.seconds), measures.accuracy(ours.value, workload))
    return table


def _untuned_shapes() -> Table:
    table = Table(
        "`auto` on other shapes",
        "The mixed sources, with the worst ratio first. Data is interleaved unless it says planar. "
        "One thread holds for both sides, and AVX2 for libbss alone. "
        f"scikit-learn is stopped after {PEER_STEPS} iterations.",
        ["workload", "scikit-learn", "`auto`", "ratio"],
    )
    for ratio, *cells in sorted(shapes.measure_each(_measure, shapes.REAL)):
        table.add(*cells, at_least(ratio, 2))
    return table


def run() -> Iterator[Table]:
    yield _untuned_shapes()
    yield _short_records()
    yield _most_channels()

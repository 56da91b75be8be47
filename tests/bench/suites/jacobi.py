"""Whether `jacobi` picks the quicker of its two drivers."""

from collections.abc import Iterator
from functools import partial

from bench import measures, product, workloads
from bench.tables import Table, at_most, duration
from bench.timing import race

SOURCES = (2, 5, 8, 16, 23, 32, 48, 64)
SAMPLES = (1000, 10_000, 100_000, 1_000_000)


def run() -> Iterator[Table]:
    table = Table(
        "`jacobi` against `jo` and `ijo`",
        "Whole fits with default options, in float64. All three give the same result.",
        ["n × T", "`jo`", "`ijo`", "`jacobi`", "over the quicker", "ISR"],
    )
    for n in SOURCES:
        for samples in SAMPLES:
            workload = workloads.synthetic(n, samples)
            jo, ijo, jacobi = race(
                *(partial(product.fit, stage, workload.x) for stage in ("jo", "ijo", "jacobi")),
                rounds=3,
            )
            table.add(
                workload.name,
                *(duration(driver.seconds) for driver in (jo, ijo, jacobi)),
                at_most(jacobi.seconds / min(jo.seconds, ijo.seconds), 1.2),
                measures.accuracy(jacobi.value, workload),
            )
    yield table

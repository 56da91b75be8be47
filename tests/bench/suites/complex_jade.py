"""`jade` on complex signals."""

from collections.abc import Iterator
from functools import partial

from bench import machine, product, workloads
from bench.measures import accuracy
from bench.numpy_jade import complex_jade
from bench.tables import Table, at_least, duration, number
from bench.timing import race


def run() -> Iterator[Table]:
    table = Table(
        "Complex `jade` beside a vectorised NumPy JADE",
        "Whole fits of QPSK, 16-QAM, 8-PSK and BPSK in complex128. By default the products are "
        "float32 from 16 channels up here; the next column has `cumulants(precision=double)`. The "
        "kernel's time is what that stage adds to `whiten`. Only two multiply-adds for each "
        "distinct complex moment and sample are counted.",
        [
            "workload",
            "NumPy",
            "libbss",
            "speed-up",
            "in double",
            "kernel's share of the peak",
            "ISR: NumPy",
            "libbss",
        ],
    )
    exact = "whiten | cumulants(precision=double)"
    for n, samples in ((4, 20_000), (8, 20_000), (16, 20_000), (21, 12_345), (32, 20_000)):
        w = workloads.constellations(n, samples)
        theirs, ours, in_double, moments, whitening = race(
            partial(complex_jade, w.x),
            partial(product.fit, "jade", w.x),
            partial(product.fit, f"{exact} | jade", w.x),
            partial(product.fit, exact, w.x),
            partial(product.fit, "whiten", w.x),
        )
        pairs = n * (n + 1) // 2
        rate = pairs * pairs * samples / (moments.seconds - whitening.seconds)
        share = 100 * rate / machine.fma_peak()
        speed_up = theirs.seconds / ours.seconds
        table.add(
            w.name,
            duration(theirs.seconds),
            duration(ours.seconds),
            at_least(speed_up, 20) if n >= 16 else number(speed_up, "×"),
            number(theirs.seconds / in_double.seconds, "×"),
            at_least(share, 50, "%") if n >= 32 else number(share, "%"),
            accuracy(theirs.value, w),
            accuracy(ours.value, w),
        )
    yield table

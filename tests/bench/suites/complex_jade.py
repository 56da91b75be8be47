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
        "Whole fits of QPSK, 16-QAM, 8-PSK and BPSK in complex128. The kernel's time is what "
        "`cumulants` adds to `whiten`, and each distinct complex moment counts as four "
        "multiply-adds.",
        ["workload", "libbss", "NumPy", "speed-up", "kernel's share of the peak", "ISR", "NumPy"],
    )
    for n, samples in ((4, 20_000), (8, 20_000), (16, 20_000), (21, 12_345), (32, 20_000)):
        w = workloads.constellations(n, samples)
        ours, theirs, moments, whitening = race(
            partial(product.fit, "jade", w.x),
            partial(complex_jade, w.x),
            partial(product.fit, "whiten | cumulants", w.x),
            partial(product.fit, "whiten", w.x),
        )
        pairs = n * (n + 1) // 2
        rate = 2 * pairs * (pairs + 1) * samples / (moments.seconds - whitening.seconds)
        share = 100 * rate / machine.fma_peak()
        speed_up = theirs.seconds / ours.seconds
        table.add(
            w.name,
            duration(ours.seconds),
            duration(theirs.seconds),
            at_least(speed_up, 20) if n >= 16 else number(speed_up, "×"),
            at_least(share, 50, "%") if n >= 32 else number(share, "%"),
            accuracy(ours.value, w),
            accuracy(theirs.value, w),
        )
    yield table

"""`jade` and `oforia` on real signals."""

import math
from collections.abc import Iterator
from functools import partial

from bench import machine, peers, product, workloads
from bench.measures import accuracy
from bench.tables import Table, at_least, at_most, duration, number
from bench.timing import race


def beside_r() -> Table:
    table = Table(
        "`jade` beside R's JADE",
        "Whole fits in float64.",
        ["workload", "libbss", "R", "speed-up", "accuracy: libbss", "R"],
    )
    sizes = ((4, 1000), (8, 10_000), (16, 100_000), (32, 100_000))
    for w in (
        *(workloads.synthetic(*size) for size in sizes),
        workloads.synthetic(13, 7777).planar(),
        workloads.synthetic(19, 12_345).planar(),
        *workloads.recordings("foetal_ecg.dat", "eeglab_data.fdt"),
    ):
        ours, theirs = race(partial(product.fit, "jade", w.x), partial(peers.r, "JADE", w.x))
        table.add(
            w.name,
            duration(ours.seconds),
            duration(theirs.seconds),
            at_least(theirs.seconds / ours.seconds, 50 if len(w.x) >= 16 else 10),
            accuracy(ours.value, w),
            accuracy(theirs.value, w),
        )
    return table


def beside_fastica() -> Table:
    table = Table(
        "`jade` on 64 channels beside scikit-learn's FastICA",
        "Whole fits in float64. JADE's work grows as n⁴ and FastICA's as n².",
        ["workload", "libbss", "scikit-learn", "time ratio", "accuracy: libbss", "scikit-learn"],
    )
    for w in workloads.recordings("S001R03.edf"):
        ours, theirs = race(partial(product.fit, "jade", w.x), partial(peers.sklearn_fastica, w.x))
        table.add(
            w.name,
            duration(ours.seconds),
            duration(theirs.seconds),
            at_most(ours.seconds / theirs.seconds, 2),
            accuracy(ours.value, w),
            accuracy(theirs.value, w),
        )
    return table


def moment_kernel() -> Table:
    table = Table(
        "The fourth-moment kernel",
        "The time that `cumulants` adds to `whiten`. The peak is the machine's measured rate of "
        "float64 multiply-adds, and only one for each distinct moment and sample is counted.",
        ["workload", "time", "share of the peak", "two threads over one"],
    )
    for n, samples in ((8, 1_000_000), (16, 400_000), (32, 100_000), (45, 40_001), (64, 30_000)):
        w = workloads.synthetic(n, samples)
        runs = race(
            *(
                partial(product.fit, pipeline, w.x, threads)
                for threads in (0, 2, 1)
                for pipeline in ("whiten | cumulants", "whiten")
            )
        )
        every, two, one = (runs[k].seconds - runs[k + 1].seconds for k in (0, 2, 4))
        share = 100 * math.comb(n + 3, 4) * samples / every / machine.fma_peak()
        table.add(
            w.name,
            duration(every),
            at_least(share, 60, "%") if n >= 32 else number(share, "%"),
            at_least(one / two, 1.8) if n >= 32 else number(one / two, "×"),
        )
    return table


def added_by_oforia() -> Table:
    table = Table(
        "What `oforia` adds to `jade`",
        "Whole fits in float64.",
        ["workload", "`jade`", "added", "with `solver=acdc`", "accuracy: `jade`", "linear", "acdc"],
    )
    for n, samples in ((8, 10_000), (16, 10_000), (16, 100_000), (23, 54_321), (32, 100_000)):
        w = workloads.synthetic(n, samples)
        pipelines = ("jade", "jade | oforia", "jade | oforia(solver=acdc)")
        runs = race(*(partial(product.fit, pipeline, w.x) for pipeline in pipelines))
        linear, acdc = (100 * (run.seconds / runs[0].seconds - 1) for run in runs[1:])
        table.add(
            w.name,
            duration(runs[0].seconds),
            at_most(linear, 25, "%") if n >= 16 else number(linear, "%"),
            number(acdc, "%"),
            *(accuracy(run.value, w) for run in runs),
        )
    return table


def run() -> Iterator[Table]:
    if peers.rscript():
        yield beside_r()
    yield beside_fastica()
    yield moment_kernel()
    yield added_by_oforia()

"""The cost of going over the samples: for each stage, for using a model, and as T grows."""

import multiprocessing
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import libbss
from bench import machine, product, workloads
from bench.tables import Table, at_most, duration, number
from bench.timing import race
from bench.workloads import Array


def stages() -> Table:
    table = Table(
        "Stages against the machine's limits",
        "The time that a stage adds to a fit; for `whiten`, the whole fit with its report. The "
        "limit is the longer of two times: the stage's multiply-adds at the float64 peak, and "
        "reading the samples from memory once for each pass.",
        ["stage", "workload", "time", "limit", "set by", "share of the limit"],
    )
    for n, samples in ((8, 2_000_000), (64, 200_000)):
        w = workloads.synthetic(n, samples)
        full, half = n * n, n * (n + 1) // 2
        separator = "fastica" if n > 16 else "jade"
        # What comes before the stage, its passes, and its multiply-adds for each sample, of which
        # `full` turn a sample into outputs.
        for stage, before, passes, work in (
            ("whiten", "", 2, half + full),
            ("lagged", "whiten", 1, full + 12 * full),
            ("blocks", "whiten", 1, full + half),
            ("innovations", "whiten", 2, full + 9 * n + full + 9 * n + half),
            ("oforia", separator, 1, full + full),
        ):
            pipelines = (f"{before} | {stage}", before) if before else (stage,)
            whole, *rest = race(*(partial(product.fit, pipeline, w.x) for pipeline in pipelines))
            seconds = whole.seconds - sum(run.seconds for run in rest)
            limit, cause = max(
                (work * samples / machine.fma_peak(), "arithmetic"),
                (passes * w.x.nbytes / machine.read_bandwidth(), "memory"),
            )
            share = number(100 * limit / seconds, "%")
            table.add(f"`{stage}`", w.name, duration(seconds), duration(limit), cause, share)
    return table


def numpy_transform(x: Array, mean: Array, unmixing: Array) -> Array:
    return np.asarray((x - mean) @ unmixing.T)


def numpy_remove(x: Array, mean: Array, unmixing: Array, mixing: Array) -> Array:
    return np.asarray(x - numpy_transform(x, mean, unmixing) @ mixing.T)


def using_a_model() -> Table:
    table = Table(
        "Using a model beside NumPy",
        "`(x - mean) @ unmixing.T`, and the same to remove two components. Both sides allocate "
        "their output.",
        ["workload", "call", "libbss", "NumPy", "speed-up", "largest relative difference"],
    )
    for w in (
        workloads.synthetic(8, 10_000),
        workloads.synthetic(8, 2_000_000),
        workloads.synthetic(23, 54_321).planar(),
        workloads.synthetic(64, 200_000),
    ):
        model = product.model("whiten", w.x)
        for dtype in ("float64", "float32"):
            x = w.astype(dtype).x.T
            mean, unmixing, mixing = (
                matrix.astype(dtype) for matrix in (model.mean, model.unmixing, model.mixing)
            )
            calls = {
                "transform": race(
                    partial(model.transform, x), partial(numpy_transform, x, mean, unmixing)
                ),
                "remove": race(
                    partial(model.remove, x, [0, 1]),
                    partial(numpy_remove, x, mean, unmixing[:2], mixing[:, :2]),
                ),
            }
            for call, (ours, theirs) in calls.items():
                table.add(
                    f"{w.name}, {dtype}",
                    call,
                    duration(ours.seconds),
                    duration(theirs.seconds),
                    number(theirs.seconds / ours.seconds, "×"),
                    f"{np.abs(ours.value - theirs.value).max() / np.abs(ours.value).max():.0e}",
                )
    return table


def resident_megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+) kB", status)[0]) * 1024e-6


def added_megabytes(pipeline: str, n: int, samples: int) -> float:
    """How far a fit raises the peak of a fresh process, whose heap has no room to hide it in."""
    x = np.random.default_rng(0).random((samples, n))
    before = resident_megabytes("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    libbss.fit(x, pipeline)
    return resident_megabytes("VmHWM") - before


def growth() -> Table:
    n, samples = 16, 200_000
    table = Table(
        "Ten times the samples",
        f"{n} channels of {samples:,} and of {10 * samples:,} samples. Memory is the peak beyond "
        f"the input, which grows by {9e-6 * n * samples * 8:.0f} MB.",
        ["pipeline", "time", "at ten times", "ratio", "memory", "growth at ten times"],
    )
    short, long = workloads.synthetic(n, samples).x, workloads.synthetic(n, 10 * samples).x
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for pipeline in ("jade", "jade | oforia", "cumulants | acdc", "auto"):
            quick, slow = race(*(partial(product.fit, pipeline, x) for x in (short, long)))
            small, large = (
                pool.apply(added_megabytes, (pipeline, n, size)) for size in (samples, 10 * samples)
            )
            added = max(0, round(large - small, 1))
            table.add(
                f"`{pipeline}`",
                duration(quick.seconds),
                duration(slow.seconds),
                at_most(slow.seconds / quick.seconds, 11),
                number(small, " MB"),
                # `auto` keeps a working copy, since the budget has room for one.
                number(added, " MB") if pipeline == "auto" else at_most(added, 1, " MB"),
            )
    return table


def run() -> Iterator[Table]:
    yield stages()
    yield using_a_model()
    yield growth()

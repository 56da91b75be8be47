"""The machine, and the limits that its arithmetic and its memory set."""

import ctypes
import functools
import os
import platform
import re
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import numpy as np

from bench import native
from bench.timing import race

CORES = len(os.sched_getaffinity(0))


@functools.cache
def fma_peak() -> float:
    """The float64 multiply-adds per second of all cores together."""
    run = native.load("fma_peak.c", "-march=native", "-ffp-contract=fast").run_multiply_adds
    run.restype = ctypes.c_int64

    def on_one_core(_: int) -> int:
        return int(run(ctypes.c_int64(10_000_000), ctypes.byref(ctypes.c_double(0.5))))

    with ThreadPoolExecutor(CORES) as pool:
        trials = [
            race(lambda: sum(pool.map(on_one_core, range(CORES))), rounds=1) for _ in range(7)
        ]
    return max(trial.value / trial.seconds for (trial,) in trials)


@functools.cache
def read_bandwidth() -> float:
    """The bytes per second that all cores together read from an array too large for the caches."""
    array = np.ones(2**26)
    with ThreadPoolExecutor(CORES) as pool:
        (reading,) = race(lambda: list(pool.map(np.max, np.array_split(array, CORES))))
    return array.nbytes / reading.seconds


def describe() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    packages = ("numpy", "scikit-learn", "python-picard", "pyriemann")
    return (
        f"{model[1] if model else platform.machine()}, {CORES} cores, with a measured float64 peak "
        f"of {2e-9 * fma_peak():.0f} GFLOP/s. "
        + ", ".join(f"{package} {version(package)}" for package in packages)
        + "."
    )

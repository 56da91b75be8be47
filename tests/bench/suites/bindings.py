"""What each binding adds to the time of the C API."""

import math
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bench import native, product, workloads
from bench.cases import CASES
from bench.shapes import Shape
from bench.tables import Table, at_most, duration, number
from bench.timing import Timed, race

Command = list[str | Path]

TIMERS = Path(native.__file__).parent
TOP = TIMERS.parents[2]
SMALL_FITS = 10_000
SAMPLES = native.BUILD / "time_fits.f64"


def build_timers() -> dict[str, Command]:
    """A program in each language, linked to the library that Python has loaded."""
    build = Path(os.environ["BSS_LIBRARY"]).absolute().parents[1]
    environment = os.environ | {"PKG_CONFIG_PATH": str(build / "meson-uninstalled")}
    run = partial(subprocess.run, check=True, env=environment)
    library, fortran, cargo = build / "libbss", build / "bindings/fortran", build / "cargo"
    c_timer, fortran_timer = native.BUILD / "time_fits_c", native.BUILD / "time_fits_fortran"
    native.BUILD.mkdir(parents=True, exist_ok=True)
    c_flags = [f"-I{TOP}/libbss/include", f"-L{library}", "-lbss"]
    fortran_flags = [f"-I{fortran}", f"-L{fortran}", "-lbss-fortran"]
    run(["cc", "-O2", TIMERS / "time_fits.c", "-o", c_timer, *c_flags])
    run(["gfortran", "-O2", TIMERS / "time_fits.f90", "-o", fortran_timer, *fortran_flags])
    example = ["--release", "--example", "time_fits", "--target-dir", cargo]
    run(["cargo", "build", "--quiet", *example], cwd=TOP / "bindings/rust")
    linked: Command = ["env", f"LD_LIBRARY_PATH={library}:{fortran}"]
    return {
        "C": [*linked, c_timer],
        "Fortran": [*linked, fortran_timer],
        "Rust": [*linked, cargo / "release/examples/time_fits"],
        "Python, `fit`": [sys.executable, "-P", TIMERS / "time_fits.py", "fit"],
        "Python, `ICA`": [sys.executable, "-P", TIMERS / "time_fits.py", "ICA"],
    }


def time_in_turn(
    timers: Iterable[Command], x: workloads.Array, fits: int, rounds: int, pipeline: str = "auto"
) -> list[Timed[workloads.Array]]:
    """Each timer's median fit, and what it printed last.

    `race` would give fewer turns to a process that is slow to start, and drift would then count.
    """
    x.T.tofile(SAMPLES)
    commands = [[*timer, SAMPLES, *map(str, (*x.shape, fits)), pipeline] for timer in timers]
    printed = [[subprocess.check_output(it).split() for it in commands] for _ in range(rounds)]
    by_timer = np.array(printed, float).swapaxes(0, 1)
    return [Timed(float(np.median(own[:, :-1])), own[-1]) for own in by_timer]


def every_stage(timers: dict[str, Command]) -> Table:
    shape = Shape(11, 50_021)
    table = Table(
        "Every stage through every interface",
        f"A fit of {shape}: its median time in C, and that of each binding over it. The command "
        "is timed from start to exit, on a cached file.",
        ["pipeline", *timers, "first fit in C", "the command"],
    )
    for case in CASES:
        x = case.workload(shape).x
        (once,) = race(partial(product.fit, case.pipeline, x), rounds=1)
        fits = math.ceil(0.25 / once.seconds)
        in_c, *others = time_in_turn(timers.values(), x, fits, 3, case.pipeline)
        for other in others:
            np.testing.assert_allclose(other.value[-1], in_c.value[-1], 1e-6, err_msg=case.pipeline)
        (command,) = race(
            partial(product.separate, SAMPLES, "-n", str(shape.n), "-p", case.pipeline)
        )
        ratios = (number(other.seconds / in_c.seconds, "×") for other in others)
        cold = duration(in_c.value[0]), duration(command.seconds)
        table.add(f"`{case.pipeline}`", duration(in_c.seconds), *ratios, *cold)
    return table


def overheads(timers: dict[str, Command]) -> Table:
    # Enough fits to outlast OpenBLAS's threads, which spin for a while after it is loaded.
    large = time_in_turn(timers.values(), workloads.synthetic(16, 100_000).x, fits=100, rounds=5)
    small = time_in_turn(timers.values(), workloads.synthetic(4, 1000).x, SMALL_FITS, rounds=3)
    table = Table(
        "Bindings",
        "The default pipeline and a copy of its unmixing matrix, in a process of each language; "
        "medians. The first fit of a process loads the stages' modules.",
        [
            "binding",
            "16 × 100,000",
            "over C",
            "4 × 1,000",
            "added to C",
            "first fit",
            f"{SMALL_FITS:,} fits",
        ],
    )
    for name, big, little in zip(timers, large, small, strict=True):
        np.testing.assert_allclose(big.value[-1], large[0].value[-1], 1e-6, err_msg=name)
        added = 1e6 * (little.seconds - small[0].seconds)
        table.add(
            name,
            duration(big.seconds),
            "" if name == "C" else at_most(big.seconds / large[0].seconds, 1.05),
            duration(little.seconds),
            "" if name == "C" else at_most(added, 100, " µs"),
            duration(little.value[0]),
            duration(little.value[:-1].sum()),
        )
    return table


def run() -> Iterator[Table]:
    timers = build_timers()
    yield overheads(timers)
    yield every_stage(timers)

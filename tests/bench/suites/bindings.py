"""What each binding adds to the time of the C API."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bench import native, workloads
from bench.tables import Table, at_most, duration
from bench.timing import Timed

Command = list[str | Path]

TIMERS = Path(native.__file__).parent
TOP = TIMERS.parents[2]
SMALL_FITS = 10_000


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
    timers: Iterable[Command], x: workloads.Array, fits: int, rounds: int
) -> list[Timed[workloads.Array]]:
    """Each timer's median fit, and what it printed last.

    `race` would give fewer turns to a process that is slow to start, and drift would then count.
    """
    path = native.BUILD / "time_fits.f64"
    x.T.tofile(path)
    commands = [[*timer, path, *map(str, (*x.shape, fits))] for timer in timers]
    printed = [[subprocess.check_output(it).split() for it in commands] for _ in range(rounds)]
    by_timer = np.array(printed, float).swapaxes(0, 1)
    return [Timed(float(np.median(own[:, :-1])), own[-1]) for own in by_timer]


def run() -> Iterator[Table]:
    timers = build_timers()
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
    yield table

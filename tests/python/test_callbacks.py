"""Sources, progress, collective hooks, signals, threads and forks."""

import multiprocessing
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from mixtures import Array, Mixture, mixture
from numpy.testing import assert_allclose, assert_array_equal

import libbss

LAGGED = "lagged | jade(tol=1e-12)"


def test_segments_are_runs_between_samples_of_weight_zero(mixed: Mixture) -> None:
    x = np.cumsum(mixed.x - mixed.x.mean(axis=0), axis=0)
    keep = ~np.isin(np.arange(len(x)), [100, 2000])
    expected = libbss.fit(x, LAGGED, weights=keep).unmixing
    segments = libbss.fit_segments([x[:100], x[101:]], LAGGED, weights=[None, keep[101:]])

    def blocks() -> Iterator[Array | libbss.Block]:
        yield x[:100].copy()
        yield libbss.Block(x[:0], starts_segment=True)
        yield x[101:1000].copy()
        yield libbss.Block(x[1000:].copy(), keep[1000:])

    assert_allclose(segments.unmixing, expected, atol=1e-8)
    assert_allclose(libbss.fit_source(blocks, LAGGED).unmixing, expected, atol=1e-8)


def test_a_source_may_use_the_library(mixed: Mixture) -> None:
    double = libbss.Model(2 * np.eye(4))
    model = libbss.fit_source(lambda: map(double.transform, np.split(mixed.x, 3)), "jade")
    assert_allclose(2 * model.unmixing, libbss.fit(mixed.x, "jade").unmixing, atol=1e-8)


def test_exceptions_come_through_unchanged(mixed: Mixture) -> None:
    def failing() -> Iterator[Array]:
        yield mixed.x
        raise EOFError("cut short")

    with pytest.raises(EOFError, match="cut short"):
        libbss.fit_source(failing)
    with pytest.raises(ZeroDivisionError):
        libbss.fit(mixed.x, progress=lambda stage, fraction: 1 / 0)


def test_progress_names_the_stages(mixed: Mixture) -> None:
    seen: dict[str, float] = {}
    libbss.fit(mixed.x, "jade", progress=seen.__setitem__)
    assert "whiten" in seen
    assert all(0 <= fraction <= 1 for fraction in seen.values())


def test_two_ranks_get_the_model_of_one(mixed: Mixture) -> None:
    barrier = threading.Barrier(2, timeout=60)
    posted: dict[int, Array] = {}

    def exchange(rank: int, values: Array) -> list[Array]:
        posted[rank] = values.copy()
        barrier.wait()
        both = [posted[0], posted[1]]
        barrier.wait()
        return both

    def fit_share(rank: int) -> Array:
        hooks = libbss.Collective(
            rank,
            2,
            lambda values: np.copyto(values, sum(exchange(rank, values))),
            lambda data, root: np.copyto(data, exchange(rank, data)[root]),
        )
        return libbss.fit(np.split(mixed.x, [1000])[rank], "jade", collective=hooks).unmixing

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(fit_share, range(2))
    assert_array_equal(first, second)
    assert_allclose(first, libbss.fit(mixed.x, "jade").unmixing, atol=1e-6)


# Zero strides make a fit of hours from no memory. The signal comes from a second thread, which
# can run only while the fit has released the GIL.
ENDLESS_FIT = """
import os, signal, sys, threading, numpy, libbss
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
threading.Timer(0.2, os.kill, [os.getpid(), int(sys.argv[1])]).start()
try:
    libbss.fit(numpy.broadcast_to(numpy.arange(4.0), (10**12, 4)), "jade")
except BaseException as error:
    print(type(error).__name__, libbss.fit(numpy.random.rand(500, 2), "jade").components)
"""


@pytest.mark.parametrize(
    ("number", "raised"), [(signal.SIGINT, "KeyboardInterrupt"), (signal.SIGTERM, "SystemExit")]
)
def test_a_signal_stops_a_fit(number: int, raised: str) -> None:
    command = [sys.executable, "-c", ENDLESS_FIT, str(int(number))]
    package = Path(libbss.__file__).parents[1]
    result = subprocess.run(command, cwd=package, capture_output=True, text=True, timeout=60)
    assert (result.stdout, result.stderr) == (f"{raised} 2\n", "")


def fitted_components(x: Array) -> Array:
    return libbss.ICA().fit(x).components_


def test_threads_and_forked_workers_agree_with_the_parent() -> None:
    x = mixture(8, 40_000).x
    expected = fitted_components(x)
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as workers:
        forked = workers.map_async(fitted_components, [x] * 6, chunksize=1).get(timeout=120)
    with ThreadPoolExecutor(3) as pool:
        threaded = list(pool.map(fitted_components, [x] * 6))
    for result in forked + threaded:
        assert_array_equal(result, expected)

"""Joint diagonalisation of given matrices, and of lagged covariances."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import libbss
from bench import peers, product, workloads
from bench.measures import accuracy, isr
from bench.tables import Table, at_least, at_most, duration, number
from bench.timing import race
from bench.workloads import Array


def noisy_set(mixing: Array, count: int, rng: np.random.Generator) -> Array:
    """Matrices A Λ Aᵀ with Λ between 0.1 and 2, plus symmetric noise of deviation 0.01."""
    n = len(mixing)
    noise = rng.normal(0, 0.01 / np.sqrt(2), (count, n, n))
    exact = (mixing * rng.uniform(0.1, 2, (count, 1, n))) @ mixing.T
    return np.asarray((exact + exact.mT) / 2 + noise + noise.mT)


def off_diagonal(rotation: Array, matrices: Array) -> float:
    rotated = rotation @ matrices @ rotation.T
    return float(np.sum(rotated**2) - np.sum(np.diagonal(rotated, axis1=1, axis2=2) ** 2))


def orthogonal() -> Table:
    table = Table(
        "`bss_diagonalize` with `jade` beside pyRiemann's `rjd`",
        "Noisy sets with an orthogonal solution. The criterion is the sum of squares off the "
        "diagonals.",
        ["set", "libbss", "pyRiemann", "speed-up", "criterion above pyRiemann's"],
    )
    for count, n in ((10, 8), (37, 21), (100, 64)):
        rng = np.random.default_rng(n)
        matrices = noisy_set(np.linalg.qr(rng.normal(size=(n, n))).Q, count, rng)
        ours, theirs = race(
            partial(libbss.diagonalize, matrices, "jade"), partial(peers.pyriemann_jacobi, matrices)
        )
        speed_up = theirs.seconds / ours.seconds
        ratio = off_diagonal(ours.value, matrices) / off_diagonal(theirs.value, matrices)
        table.add(
            f"{count} of {n} × {n}",
            duration(ours.seconds),
            duration(theirs.seconds),
            at_least(speed_up, 20) if n == 64 else number(speed_up, "×"),
            at_most(max(0, round(100 * (ratio - 1), 4)), 0.01, "%"),
        )
    return table


def oblique() -> Table:
    table = Table(
        "`bss_diagonalize` with `acdc` beside pyRiemann's `uwedge`",
        "Noisy sets whose mixing matrix has condition number 3. The two minimise different "
        "criteria.",
        ["set", "libbss", "pyRiemann", "speed-up", "ISR: libbss", "pyRiemann"],
    )
    for count, n in ((10, 8), (37, 21), (100, 64), (20, 40), (30, 100)):
        rng = np.random.default_rng(n)
        left, _, right = np.linalg.svd(rng.normal(size=(n, n)))
        mixing = left * np.geomspace(1, 3, n) @ right
        matrices = noisy_set(mixing, count, rng)
        ours, theirs = race(
            partial(libbss.diagonalize, matrices, "acdc"), partial(peers.pyriemann_uwedge, matrices)
        )
        table.add(
            f"{count} of {n} × {n}",
            duration(ours.seconds),
            duration(theirs.seconds),
            at_least(theirs.seconds / ours.seconds, 1),
            *(f"{isr(run.value, mixing):.1f} dB" for run in (ours, theirs)),
        )
    return table


def sobi() -> Table:
    table = Table(
        "`sobi` beside R's SOBI",
        "Whole fits at lags 1 to 12, of Gaussian resonances and of recordings. The difference is "
        "the ISR of one solution with the other taken as the truth.",
        ["workload", "libbss", "R", "speed-up", "difference", "accuracy: libbss", "R"],
    )
    for w in (
        workloads.coloured(4, 1000),
        workloads.coloured(13, 7777).planar(),
        workloads.coloured(32, 100_000),
        *workloads.recordings("foetal_ecg.dat", "eeglab_data.fdt"),
    ):
        ours, theirs = race(partial(product.fit, "sobi", w.x), partial(peers.r, "SOBI", w.x))
        table.add(
            w.name,
            duration(ours.seconds),
            duration(theirs.seconds),
            number(theirs.seconds / ours.seconds, "×"),
            at_most(isr(ours.value, np.linalg.inv(theirs.value)), -60, " dB"),
            accuracy(ours.value, w),
            accuracy(theirs.value, w),
        )
    return table


def run() -> Iterator[Table]:
    yield orthogonal()
    yield oblique()
    if peers.rscript():
        yield sobi()

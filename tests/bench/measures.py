"""How well an unmixing matrix separates."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment

from bench.workloads import Array, Workload


def interference(unmixing: Array, mixing: Array) -> float:
    """The power of the other sources in an output, over its own, averaged over the outputs."""
    power = np.abs(unmixing @ mixing) ** 2
    share = power / power.sum(axis=1, keepdims=True)
    outputs, sources = linear_sum_assignment(share, maximize=True)
    own = power[outputs, sources]
    power[outputs, sources] = 0
    return float(np.mean(power[outputs].sum(axis=1) / own))


def decibels(ratios: Iterable[float]) -> float:
    """The mean of power ratios over trials, in dB."""
    return float(10 * np.log10(np.mean(list(ratios))))


def isr(unmixing: Array, mixing: Array) -> float:
    """The interference-to-signal ratio of one trial, in dB."""
    return decibels([interference(unmixing, mixing)])


def _entropies(x: Array) -> float:
    """The sum of the rows' differential entropies in bits, from ⌊√T⌋-spacings."""
    samples = x.shape[1]
    m = int(np.sqrt(samples))
    ordered = np.sort(x, axis=1)
    spacings = np.maximum(ordered[:, m:] - ordered[:, :-m], np.finfo(np.float64).tiny)
    return float(np.log2((samples + 1) / m * spacings).mean(axis=1).sum())


def mir(unmixing: Array, x: Array) -> float:
    """The mutual information that a square unmixing matrix removes, in bits per sample."""
    unmixing, x = unmixing.astype(np.float64), x.astype(np.float64)
    log_det = float(np.linalg.slogdet(unmixing).logabsdet / np.log(2))
    return _entropies(x) - _entropies(unmixing @ x) + log_det


def held_out_split(workload: Workload) -> tuple[Array, Array]:
    """Three seconds of every four to fit on, and the fourth to measure on."""
    held_out = np.arange(workload.x.shape[1]) // workload.rate % 4 == 3
    return workload.x[:, ~held_out], workload.x[:, held_out]


def accuracy(unmixing: Array, workload: Workload) -> str:
    """What goes beside a time: ISR where the sources are known, and MIR where they are not."""
    if workload.mixing is None:
        return f"{mir(unmixing, workload.high_passed().x):.2f} bits"
    return f"{isr(unmixing, workload.mixing):.1f} dB"

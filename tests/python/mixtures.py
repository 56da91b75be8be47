"""Mixtures with known sources."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Mixture(NamedTuple):
    x: Array
    mixing: Array

    def worst_interference(self, unmixing: Array) -> float:
        """In dB, for the output that holds most of the other sources."""
        power = np.abs(unmixing @ self.mixing) ** 2
        assert len(set(power.argmax(axis=1))) == len(power), "two outputs hold the same source"
        return float(10 * np.log10((power.sum(axis=1) / power.max(axis=1) - 1).max()))


def mixture(channels: int = 4, samples: int = 6000) -> Mixture:
    """Uniform and Laplace sources, with an offset. The array is read-only."""
    rng = np.random.default_rng(1)
    sources = rng.uniform(-1, 1, (samples, channels))
    sources[:, 1::2] = rng.laplace(size=(samples, channels // 2))
    mixing = rng.normal(size=(channels, channels))
    x = sources / sources.std(axis=0) @ mixing.T + np.arange(channels)
    x.flags.writeable = False
    return Mixture(x, mixing)


def qpsk_mixture() -> Mixture:
    rng = np.random.default_rng(2)
    mixing = rng.normal(size=(3, 3)) + 1j * rng.normal(size=(3, 3))
    return Mixture(1j ** rng.integers(4, size=(6000, 3)) @ mixing.T, mixing)

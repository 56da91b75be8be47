"""Signals to separate. Each has one row per channel, whatever its layout in memory."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io.wavfile
import scipy.signal
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

DISTRIBUTIONS: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "uniform": lambda rng, size: rng.uniform(-1, 1, size),
    "laplace": lambda rng, size: rng.laplace(size=size),
    "exponential": lambda rng, size: rng.exponential(size=size),
    "student5": lambda rng, size: rng.standard_t(5, size),
    "bimodal": lambda rng, size: rng.choice([-1.0, 1.0], size) + rng.normal(0, 0.3, size),
    "rayleigh": lambda rng, size: rng.rayleigh(size=size),
    "sinusoid": lambda rng, size: np.sin(rng.uniform(0, 2 * np.pi, size)),
    "logistic": lambda rng, size: rng.logistic(size=size),
    "gaussian": lambda rng, size: rng.normal(size=size),
}
SPEED_CYCLE = ("uniform", "laplace", "exponential", "bimodal")
MIXED = (*SPEED_CYCLE, "student5", "rayleigh", "sinusoid", "logistic")
SPEED_SIZES = ((4, 1000), (8, 10_000), (16, 100_000), (32, 100_000), (64, 100_000), (8, 2_000_000))
SPEED_RECORDINGS = ("foetal_ecg.dat", "eeglab_data.fdt", "S001R03.edf")


@dataclass(frozen=True)
class Workload:
    name: str
    x: Array
    mixing: Array | None = None  # of unit-variance sources, where they are known
    rate: float = 1.0  # samples per second
    is_high_passed: bool = False

    def astype(self, dtype: DTypeLike) -> "Workload":
        return replace(self, x=self.x.astype(dtype))

    def planar(self) -> "Workload":
        """Channel after channel in memory. Workloads start out interleaved, as files are."""
        return replace(self, name=f"{self.name}, planar", x=np.ascontiguousarray(self.x))

    def high_passed(self) -> "Workload":
        """Without what lies below 1 Hz. A workload is filtered only once."""
        if self.is_high_passed:
            return self
        sections = scipy.signal.butter(4, 1, "highpass", fs=self.rate, output="sos")
        x = np.asfortranarray(scipy.signal.sosfiltfilt(sections, self.x))
        return replace(self, x=x, is_high_passed=True)


def mix(sources: Array, rng: np.random.Generator, name: str = "") -> Workload:
    """Mixes the sources, scaled to unit variance, with a Gaussian matrix."""
    n, samples = sources.shape
    mixing: Array = rng.normal(size=(n, n))
    if np.iscomplexobj(sources):
        mixing = mixing + 1j * rng.normal(size=(n, n))
    x = (sources.T @ (mixing / sources.std(axis=1)).T).T
    return Workload(name or f"{n} × {samples:,}", x, mixing)


def synthetic(n: int, samples: int, kinds: Sequence[str] = SPEED_CYCLE, seed: int = 0) -> Workload:
    """Independent samples whose distributions cycle through `kinds`."""
    rng = np.random.default_rng([seed, n, samples])
    return mix(
        np.array([DISTRIBUTIONS[kinds[i % len(kinds)]](rng, samples) for i in range(n)]), rng
    )


def coloured(n: int, samples: int, seed: int = 0) -> Workload:
    """Gaussian resonances at different frequencies, which only time lags can separate."""
    rng = np.random.default_rng([seed, n, samples])
    radius = 0.95
    sources = [
        scipy.signal.lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], noise)
        for angle, noise in zip(
            np.linspace(0.2, 2.9, n), rng.normal(size=(n, samples)), strict=True
        )
    ]
    return mix(np.array(sources), rng)


def modulated(n: int, samples: int, seed: int = 0) -> Workload:
    """Gaussian noises, each with its own changes of loudness."""
    rng = np.random.default_rng([seed, n, samples])
    loudness = rng.lognormal(0, 0.7, (n, 64))[:, np.arange(samples) * 64 // samples]
    return mix(loudness * rng.normal(size=(n, samples)), rng)


def constellations(n: int, samples: int, seed: int = 0) -> Workload:
    """Complex QPSK, 16-QAM, 8-PSK and BPSK symbols."""
    rng = np.random.default_rng([seed, n, samples])
    levels = np.array([-3, -1, 1, 3])
    psk = {order: np.exp(2j * np.pi * np.arange(order) / order) for order in (2, 4, 8)}
    alphabets = [psk[4], (levels[:, None] + 1j * levels).ravel(), psk[8], psk[2]]
    return mix(np.array([rng.choice(alphabets[i % 4], samples) for i in range(n)]), rng)


def _data_files(pattern: str) -> list[Path]:
    folder = Path(os.environ.get("BSS_DATA_DIR", Path(__file__).parents[2].parent / "shared"))
    paths = sorted(folder.glob(f"data/{pattern}"))
    if not paths:
        print(f"Skipping {pattern}: it is not in {folder}/data; set BSS_DATA_DIR.", file=sys.stderr)
    return paths


def _read_recording(path: Path) -> tuple[Array, float]:
    if path.name == "foetal_ecg.dat":
        return np.loadtxt(path)[:, 1:].T, 250
    if path.name == "eeglab_data.fdt":
        return np.fromfile(path, "<f4").reshape(-1, 32).T, 128
    import mne  # slow to load, and only these files need it

    raw = mne.io.read_raw_edf(path, verbose="error")
    return raw.get_data(units="uV"), raw.info["sfreq"]


def recordings(*names: str) -> Iterator[Workload]:
    """The named ECG and EEG files in float64. One that is missing is skipped, with a message."""
    for name in names:
        for path in _data_files(f"e?g/{name}"):
            x, rate = _read_recording(path)
            yield Workload(f"`{name}`", np.asfortranarray(x, np.float64), rate=rate)


def audio(seed: int = 0) -> Iterator[Workload]:
    """A mixture of the audio clips, or nothing if they are missing."""
    clips = [scipy.io.wavfile.read(path) for path in _data_files("audio/*.wav")]
    if clips:
        sources = np.array([samples for _, samples in clips], np.float64)
        mixture = mix(sources, np.random.default_rng(seed), f"{len(clips)} audio clips")
        yield replace(mixture, rate=clips[0][0])

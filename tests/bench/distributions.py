"""More kinds of source: heavy tails, skewness, atoms and near-Gaussians."""

from collections.abc import Callable

import numpy as np

from bench import workloads
from bench.workloads import Array, Workload

Draw = Callable[[np.random.Generator, int], Array]


def _generalised_gaussian(shape: float) -> Draw:
    return lambda rng, size: (
        rng.gamma(1 / shape, 1, size) ** (1 / shape) * rng.choice([-1, 1], size)
    )


def _scale_mixture(usual: float, rare: float, rate: float) -> Draw:
    return lambda rng, size: rng.normal(size=size) * np.where(rng.random(size) < rate, rare, usual)


DISTRIBUTIONS: dict[str, Draw] = {
    name: draw for name, draw in workloads.DISTRIBUTIONS.items() if name != "gaussian"
} | {
    "cauchy": lambda rng, size: rng.standard_cauchy(size),
    "student3": lambda rng, size: rng.standard_t(3, size),
    "student10": lambda rng, size: rng.standard_t(10, size),
    "exp(−|s|^0.5)": _generalised_gaussian(0.5),
    "exp(−|s|^1.5)": _generalised_gaussian(1.5),
    "exp(−|s|^4)": _generalised_gaussian(4),
    "hyperbolic secant": lambda rng, size: np.log(np.tan(np.pi / 2 * rng.random(size))),
    "triangular": lambda rng, size: rng.triangular(-1, 0, 1, size),
    "lognormal": lambda rng, size: rng.lognormal(size=size),
    "gamma(8)": lambda rng, size: rng.gamma(8, size=size),
    "poisson(0.5)": lambda rng, size: rng.poisson(0.5, size).astype(float),
    "pulses, on for 21%": lambda rng, size: rng.binomial(1, 0.21, size) + rng.normal(0, 0.15, size),
    "poisson(2)": lambda rng, size: rng.poisson(2, size).astype(float),
    "binary": lambda rng, size: rng.choice([-1.0, 1.0], size),
    "four levels": lambda rng, size: rng.choice([-3.0, -1.0, 1.0, 3.0], size),
    "overlapping modes": lambda rng, size: rng.choice([-1, 1], size) + rng.normal(0, 0.7, size),
    "90% zeros": _scale_mixture(0, 1, 0.1),
    "1% spikes": _scale_mixture(1, 10, 0.01),
}


def random_law(rng: np.random.Generator) -> Draw:
    """Two to ten modes, sharp or blurred. Some laws are symmetric, and some lie on a lattice."""
    modes, kind = rng.integers(2, 6), rng.choice(["any", "any", "lattice", "symmetric"])
    shares = 0.94 * rng.dirichlet(np.full(modes, rng.choice([0.7, 3]))) + 0.06 / modes
    centres = np.arange(modes) if kind == "lattice" else rng.normal(size=modes)
    if kind == "symmetric":
        centres, shares = np.r_[centres, -centres], np.r_[shares, shares] / 2
    spread = np.sqrt(np.cov(centres, aweights=shares, ddof=0))
    widths = spread * rng.choice([0, 0.1, 0.3, 0.6]) * rng.uniform(0.5, 1.5, len(centres))

    def draw(rng: np.random.Generator, size: int) -> Array:
        mode = rng.choice(len(centres), size, p=shares)
        return rng.normal(centres[mode], widths[mode])

    return draw


def mixture(n: int, samples: int, kinds: tuple[str, ...], seed: int) -> Workload:
    """Independent samples whose distributions cycle through `kinds`."""
    rng = np.random.default_rng([seed, n, samples])
    sources = [DISTRIBUTIONS[kinds[i % len(kinds)]](rng, samples) for i in range(n)]
    return workloads.mix(np.array(sources), rng)

"""libbss, called as the peers are: on signals with one row per channel."""

import libbss
from bench.workloads import Array


def model(pipeline: str, x: Array, threads: int = 0) -> libbss.Model:
    return libbss.fit(x.T, pipeline, threads=threads)


def fit(pipeline: str, x: Array, threads: int = 0) -> Array:
    """The unmixing matrix."""
    return model(pipeline, x, threads).unmixing

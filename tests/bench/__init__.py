"""Benchmarks of libbss beside its peers. README.md describes the method."""

import importlib
import os

# These pin OpenBLAS to one kind of processor, and it reads them when it loads.
BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def _load_peer_blas_at_its_best() -> None:
    """NumPy and SciPy bundle their own OpenBLAS; libbss gets the environment as it was."""
    overrides = {name: os.environ.pop(name) for name in BLAS_OVERRIDES if name in os.environ}
    importlib.import_module("numpy")
    importlib.import_module("scipy.linalg")
    os.environ.update(overrides)


_load_peer_blas_at_its_best()

"""Other libraries at their best settings. Each separator returns its unmixing matrix."""

import ctypes
import functools
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import picard as python_picard
from pyriemann.geometry.ajd import rjd, uwedge
from sklearn.decomposition import FastICA
from threadpoolctl import ThreadpoolController

from bench import BLAS_OVERRIDES, native
from bench.timing import Timed
from bench.workloads import Array

# A peer that stops at its iteration limit shows that in the accuracy beside its time.
warnings.filterwarnings("ignore", message=".*did not converge|Convergence not reached")

# SciPy brings a second OpenBLAS, for the small decompositions between NumPy's large products. Its
# idle threads spin against NumPy's, which costs FastICA up to two thirds of its speed.
_pools = ThreadpoolController()
_scipy = [pool.filepath for pool in _pools.lib_controllers if "scipy.libs" in pool.filepath]
_pools.select(filepath=_scipy).limit(limits=1)


def numpy_whitening(x: Array) -> Array:
    variances, axes = np.linalg.eigh(np.cov(x))
    return np.asarray((axes / np.sqrt(np.abs(variances))).conj().T)


def sklearn_fastica(x: Array, **options: Any) -> Array:
    settings = {"whiten_solver": "eigh", "max_iter": 1000, "random_state": 0} | options
    return np.asarray(FastICA(**settings).fit(x.T).components_)


def picard(x: Array, ortho: bool = True, extended: bool = True, **options: Any) -> Array:
    """Picard-O by default. Without `ortho` it is extended Picard, and without both, plain."""
    whitening, rotation, _ = python_picard.picard(
        x, ortho=ortho, extended=extended, random_state=0, **options
    )
    return np.asarray(rotation if whitening is None else rotation @ whitening)


def itpp_fastica(x: Array) -> Array:
    n, samples = x.shape
    x = np.asfortranarray(x, np.float64)
    unmixing = np.empty((n, n), order="F")
    separate = native.load("itpp_fastica.cpp", "-litpp").itpp_fastica
    separate.restype = ctypes.c_bool
    if not separate(x.ctypes, n, samples, unmixing.ctypes):
        raise RuntimeError(f"IT++ found fewer than {n} components")
    return unmixing


def pyriemann_jacobi(matrices: Array) -> Array:
    """The rotation V that makes every V M Vᵀ most nearly diagonal."""
    return np.asarray(rjd(matrices)[0].T)


def pyriemann_uwedge(matrices: Array) -> Array:
    """The same, for any invertible V."""
    return np.asarray(uwedge(matrices)[0])


@functools.cache
def rscript() -> Path | None:
    """An Rscript that has the JADE package: BSS_RSCRIPT, or else one installed from conda-forge."""
    prefix = native.BUILD / "r"
    path = Path(os.environ.get("BSS_RSCRIPT", prefix / "bin" / "Rscript"))
    if not path.exists():
        if not shutil.which("micromamba"):
            print("Skipping R: installing its JADE package needs micromamba.", file=sys.stderr)
            return None
        print(f"Installing R and its JADE package from conda-forge in {prefix}", file=sys.stderr)
        command = ["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge", "r-jade"]
        subprocess.run(command, check=True, stdout=sys.stderr)
        path = prefix / "bin" / "Rscript"
    return path


def r(method: str, x: Array) -> Timed[Array]:
    """R's "JADE", or its "SOBI" at lags 1 to 12, timed inside R. Check `rscript()` first."""
    n, samples = x.shape
    environment = {key: value for key, value in os.environ.items() if key not in BLAS_OVERRIDES}
    with tempfile.NamedTemporaryFile() as file:
        x.astype(np.float64).tofile(file.name)
        script = Path(__file__).with_name("peer.R")
        command = [str(part) for part in (rscript(), script, method, file.name, n, samples)]
        output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    seconds, *unmixing = map(float, output.split())
    return Timed(seconds, np.reshape(unmixing, (n, n)))

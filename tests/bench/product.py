"""libbss, called as the peers are: on signals with one row per channel."""

import os
import subprocess
from pathlib import Path

import libbss
from bench.workloads import Array

BUILT = Path(__file__).resolve().parents[2] / "build/bindings/cli/bss"
COMMAND = os.environ.get("BSS_COMMAND", str(BUILT))


def model(pipeline: str, x: Array, threads: int = 0) -> libbss.Model:
    return libbss.fit(x.T, pipeline, threads=threads)


def fit(pipeline: str, x: Array, threads: int = 0) -> Array:
    """The unmixing matrix."""
    return model(pipeline, x, threads).unmixing


def separate(*arguments: str | Path) -> None:
    """The command."""
    subprocess.run([COMMAND, "separate", *arguments], check=True, stdout=subprocess.DEVNULL)

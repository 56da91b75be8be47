"""Runs the command as a user does, and makes signals whose sources are known."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TOP = Path(__file__).resolve().parents[2]
BSS = Path(os.environ.get("BSS_COMMAND", TOP / "build/bindings/cli/bss")).resolve()
BAD_DATA, BAD_USE, SYSTEM = 1, 2, 3


def run(*arguments: object, code: int = 0, **how: Any) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run([BSS, *map(str, arguments)], capture_output=True, timeout=300, **how)
    assert done.returncode == code, done.stderr.decode(errors="replace")
    return done


def refusal(code: int, *arguments: object, **how: Any) -> str:
    """The message of a run that must fail and leave the folder as it was."""
    before = {path: path.stat().st_mtime_ns for path in Path().iterdir()}
    message = run(*arguments, code=code, **how).stderr.decode()
    assert {path: path.stat().st_mtime_ns for path in Path().iterdir()} == before
    return message


def separate(*arguments: object, pipeline: str = "jade") -> Any:
    """The report."""
    return json.loads(run("separate", *arguments, "-p", pipeline, "--json").stdout)


def sources_of(*arguments: object, pipeline: str = "jade") -> Array:
    separate(*arguments, "-o", "sources.npy", pipeline=pipeline)
    return np.load("sources.npy")


def decoded(*arguments: object) -> Array:
    """All columns but the first, as the command reads them."""
    return sources_of(*arguments, "--channels", 1, "--keep")[:, :-1]


def used(report: Any, key: str = "name") -> list[Any]:
    return [column[key] for column in report["inputs"][0]["used"]]


def left_out(report: Any) -> dict[int, str]:
    return {column["column"]: column["reason"] for column in report["inputs"][0]["left_out"]}


def mixture(samples: int = 2000, channels: int = 3, seed: int = 0) -> tuple[Array, Array]:
    """Mixtures of uniform and Laplace sources, and those sources; one row per sample."""
    rng = np.random.default_rng(seed)
    sources = rng.uniform(-1.7, 1.7, (samples, channels))
    sources[:, 1::2] = rng.laplace(0, 0.7, (samples, channels // 2))
    mixing = np.eye(channels) + np.random.default_rng(channels).uniform(0.3, 0.8, (channels,) * 2)
    return sources @ mixing.T, sources


def worst_match(found: Array, sources: Array) -> float:
    """The correlation with which the least well recovered source is found."""
    count = sources.shape[1]
    return float(np.abs(np.corrcoef(sources.T, found.T)[:count, count:]).max(axis=1).min())


def write_table(path: str, x: Array, names: str = "") -> str:
    np.savetxt(path, x, delimiter=",", header=names, comments="", encoding="utf-8")
    return path

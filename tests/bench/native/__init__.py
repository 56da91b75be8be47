"""Builds and loads the small C and C++ helpers in this folder."""

import ctypes
import functools
import os
import subprocess
from pathlib import Path

BUILD = Path(__file__).parents[3] / "build-tools" / "peers"


@functools.cache
def load(source: str, *flags: str) -> ctypes.CDLL:
    path = Path(__file__).with_name(source)
    library = BUILD / f"{path.stem}.so"
    compiler = os.environ.get("CC", "cc") if path.suffix == ".c" else os.environ.get("CXX", "c++")
    BUILD.mkdir(parents=True, exist_ok=True)
    command = [*compiler.split(), "-O2", "-shared", "-fPIC", str(path), "-o", str(library), *flags]
    subprocess.run(command, check=True)
    return ctypes.CDLL(str(library))

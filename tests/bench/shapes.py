"""Shapes, layouts, element types and machines that nothing was tuned on."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np

from bench import workloads
from bench.workloads import Workload

T = TypeVar("T")


class Shape(NamedTuple):
    n: int
    samples: int
    dtype: str = "float64"
    planar: bool = False
    threads: int = 0
    avx2: bool = False

    def __str__(self) -> str:
        remarks = {"planar": self.planar, "one thread": self.threads == 1, "AVX2": self.avx2}
        kept = (remark for remark, holds in remarks.items() if holds)
        return ", ".join([f"{self.n} × {self.samples:,}", self.dtype, *kept])

    @property
    def is_complex(self) -> bool:
        return self.dtype.startswith("complex")

    def store(self, workload: Workload) -> Workload:
        """In this shape's layout and type. Integers use their whole range."""
        if np.issubdtype(self.dtype, np.integer):
            limits = np.iinfo(self.dtype)
            unit = workload.x / np.abs(workload.x).max()
            x = np.rint((unit * (limits.max - limits.min - 1) + limits.max + limits.min) / 2)
            workload = Workload(workload.name, x, workload.mixing)
        return (workload.planar() if self.planar else workload).astype(self.dtype)

    def mixture(self, kinds: Sequence[str]) -> Workload:
        if self.is_complex:
            return self.store(workloads.constellations(self.n, self.samples, seed=1))
        return self.store(workloads.synthetic(self.n, self.samples, kinds, seed=1))


REAL = (
    Shape(2, 200),
    Shape(2, 10_000_000, "float32", planar=True),
    Shape(3, 777, "float32"),
    Shape(3, 1_000_003, "int16"),
    Shape(5, 4_099, planar=True),
    Shape(7, 33_333, "int32", planar=True),
    Shape(9, 2_500, "float32"),
    Shape(11, 250_001, "float32", threads=1),
    Shape(13, 9_001, "uint8"),
    Shape(19, 15_360, "float32", planar=True),
    Shape(23, 60_007, threads=1),
    Shape(37, 21_111, "float32"),
    Shape(47, 300_007, "int16", planar=True),
    Shape(71, 50_021, "float32", planar=True, threads=1),
    Shape(129, 77_777, "float32"),
    Shape(256, 100_003, planar=True),
    Shape(6, 5_003, "float32", avx2=True),
    Shape(17, 120_011, avx2=True),
    Shape(53, 70_001, "float32", avx2=True),
)
COMPLEX = (
    Shape(2, 300, "complex128"),
    Shape(3, 1_000_003, "complex64", planar=True),
    Shape(7, 30_011, "complex64", threads=1),
    Shape(11, 9_001, "complex128", avx2=True),
    Shape(27, 50_021, "complex128", planar=True),
)


def _limit_to_avx2() -> None:
    os.environ["BSS_SIMD"] = "avx2"


def measure_each(measure: Callable[[Shape], T], shapes: Sequence[Shape]) -> list[T]:
    results = [measure(shape) for shape in shapes if not shape.avx2]
    # The library reads BSS_SIMD once in a process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _limit_to_avx2) as child:
        return [*results, *child.map(measure, [shape for shape in shapes if shape.avx2])]

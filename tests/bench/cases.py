"""A pipeline for every stage, with the arithmetic that it cannot do without."""

import math
from collections.abc import Callable
from typing import NamedTuple

from bench.shapes import Shape
from bench.workloads import SPEED_CYCLE, Workload, coloured, modulated


def _moments(n: float) -> float:
    return n * (n + 1) * (n + 2) * (n + 3) / 24


class Case(NamedTuple):
    """A whole fit. `work` and `passes` come on top of those of `whiten`, and count for a sample."""

    pipeline: str
    work: Callable[[int], float]
    passes: int = 1
    is_complex: bool = False  # it takes complex samples too
    most_channels: int = 256
    sources: Callable[[int, int], Workload] | None = None  # where independent samples will not do

    def workload(self, shape: Shape) -> Workload:
        if self.sources is None:
            return shape.mixture(SPEED_CYCLE)
        return shape.store(self.sources(shape.n, shape.samples))


CASES = (
    Case("whiten", lambda n: 0, 0, is_complex=True),
    Case("auto", lambda n: 5 * n * n, is_complex=True),
    Case("fastica", lambda n: 5 * n * n, is_complex=True),
    Case("picard", lambda n: 5 * n * n),
    Case("picard(variant=extended)", lambda n: 7 * n * n, most_channels=129),
    Case("fastica | score", lambda n: 7 * n * n),
    Case("fastica | oforia", lambda n: 7 * n * n, 2),
    Case("innovations | fastica", lambda n: 7.5 * n * n + 27 * n, 3, is_complex=True),
    Case("jade", lambda n: n * n + _moments(n), is_complex=True, most_channels=53),
    Case("acdc", lambda n: n * n + _moments(n), is_complex=True, most_channels=47),
    Case("jacobi", lambda n: n * n + min(_moments(n), 30 * n * n), most_channels=71),
    Case("jo", lambda n: 30 * n * n, most_channels=71),
    Case("ijo", lambda n: n * n + _moments(n), most_channels=47),
    Case("sobi", lambda n: 13 * n * n, is_complex=True, most_channels=129, sources=coloured),
    Case(
        "blocks | jade", lambda n: 1.5 * n * n, is_complex=True, most_channels=37, sources=modulated
    ),
    Case("aijo", lambda n: 2.5 * n * n + _moments(n + 1), most_channels=23),
    Case("ajo", lambda n: 2.5 * n * n + 7 * n * n * (1 + math.sqrt(n)), most_channels=23),
    Case("easi", lambda n: 7.5 * n * n, is_complex=True, most_channels=23),
)

"""Times contenders in turn, so that a drift in the machine's speed falls on all alike."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")

ROUNDS = 5
TURN_SECONDS = 0.03  # a quick contender repeats for this long in each turn
BUDGET_SECONDS = 1.5  # a contender that has run for this long takes no more turns


@dataclass(frozen=True)
class Timed(Generic[T]):
    """A result and its time. A contender in another process returns one, to leave out start-up."""

    seconds: float
    value: T


def wait_until_idle() -> None:
    """Worker threads spin for a while after their work, which would slow the next contender."""
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.001:
            return


def _turn(contender: Callable[[], T | Timed[T]]) -> Timed[T]:
    wait_until_idle()
    times: list[float] = []
    end = time.perf_counter() + TURN_SECONDS
    while True:
        start = time.perf_counter()
        result = contender()
        now = time.perf_counter()
        call = result if isinstance(result, Timed) else Timed(now - start, result)
        times.append(call.seconds)
        if now >= end:
            return Timed(statistics.median(times), call.value)


def race(*contenders: Callable[[], T | Timed[T]], rounds: int = ROUNDS) -> list[Timed[T]]:
    """The median time and the last result of each contender."""
    turns: list[list[Timed[T]]] = [[] for _ in contenders]
    spent = [0.0] * len(contenders)
    for _ in range(rounds):
        for index, contender in enumerate(contenders):
            if spent[index] < BUDGET_SECONDS * rounds / ROUNDS:
                start = time.perf_counter()
                turns[index].append(_turn(contender))
                spent[index] += time.perf_counter() - start
    return [Timed(statistics.median(turn.seconds for turn in own), own[-1].value) for own in turns]

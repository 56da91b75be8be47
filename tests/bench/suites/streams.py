"""The streaming stages against real time."""

import time
from collections.abc import Iterator

import numpy as np

import libbss
from bench import measures, workloads
from bench.tables import Table, at_least, duration, number
from bench.workloads import Array, Workload

REPEATS = 3
TARGET = 50


def _time_pushes(pipeline: str, x: Array, block: int) -> tuple[Array, Array]:
    """The seconds that each push takes, and the last unmixing matrix."""
    stream = libbss.Stream(x.shape[1], pipeline, dtype=x.dtype)
    sources = np.empty((block, stream.components), x.dtype)
    seconds = []
    for first in range(0, len(x) - block + 1, block):
        start = time.perf_counter()
        stream.push(x[first : first + block], out=sources)
        seconds.append(time.perf_counter() - start)
    return np.array(seconds), stream.model().unmixing


def _cases() -> Iterator[tuple[Workload, int, int, bool]]:
    """A workload, its sampling rate, the samples in a push, and whether it has a target."""
    yield workloads.synthetic(8, 480_000), 48_000, 512, True
    for clips in workloads.audio():
        yield clips, 48_000, 512, True
    yield workloads.synthetic(32, 60_000), 1000, 32, True
    for eeg in workloads.recordings("eeglab_data.fdt"):
        yield eeg, 1000, 32, True
    yield workloads.synthetic(19, 60_000), 1000, 25, False
    yield workloads.synthetic(2, 480_000), 48_000, 512, False


def run() -> Iterator[Table]:
    table = Table(
        "Streams against real time",
        "Default options, one thread, interleaved float32, pushed from Python. Each push counts "
        f"with its median time over {REPEATS} runs, so that the worst is the library's and not "
        "the scheduler's. A short memory shows the cost of a stream older than three memories, "
        "which keeps a second set of moments.",
        ["stream", "rate", "push", "times real time", "mean push", "worst push", "at the end"],
    )
    for workload, rate, block, has_target in _cases():
        x = np.ascontiguousarray(workload.x.T, np.float32)
        for stage in ("aijo", "aijo(memory=2000)", "ajo", "easi"):
            runs = [_time_pushes(stage, x, block) for _ in range(REPEATS)]
            seconds = np.median([pushes for pushes, _ in runs], axis=0)
            speed = float(block / rate / seconds.mean())
            table.add(
                f"`{stage}`, {workload.name}",
                f"{rate:,} Hz",
                f"{block} samples, {duration(block / rate)}",
                at_least(speed, TARGET) if has_target and "aijo" in stage else number(speed, "×"),
                duration(seconds.mean()),
                duration(seconds.max()),
                measures.accuracy(runs[0][1], workload),
            )
    yield table

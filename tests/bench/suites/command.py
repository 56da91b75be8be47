"""The bss command: reading text, fitting from a file, and memory on a large recording."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import libbss
from bench import measures, product, workloads
from bench.tables import Table, at_least, at_most, duration, number
from bench.timing import race

CUMULANT_PIPELINE = "jade | oforia"


def text_tables(folder: Path) -> Table:
    table = Table(
        "Reading a 100 MB CSV file",
        "The whole of `bss separate FILE -p whiten`, from start to exit, beside "
        "`numpy.loadtxt` alone. The file is cached.",
        ["columns, format", "bss", "numpy.loadtxt", "speed-up"],
    )
    path = folder / "table.csv"
    for columns, digits in ((8, "%.6f"), (33, "%.3f"), (16, "%.18e")):
        np.savetxt(path, 30 * workloads.synthetic(columns, 10_000).x.T, digits, ",")
        rows = path.read_bytes()
        path.write_bytes(rows * round(1e8 / len(rows)))
        ours, theirs = race(
            partial(product.separate, path, "-p", "whiten"),
            partial(np.loadtxt, path, delimiter=","),
            rounds=3,
        )
        times = duration(ours.seconds), duration(theirs.seconds)
        table.add(f"{columns}, `{digits}`", *times, at_least(theirs.seconds / ours.seconds, 2))
    return table


def cached_files(folder: Path) -> Table:
    table = Table(
        "Fitting from a cached file",
        f"The whole of `bss separate FILE.npy -p '{CUMULANT_PIPELINE}'`, from start to exit, "
        "beside the same fit on float64 samples in memory.",
        ["workload", "file", "memory", "ratio", "file's accuracy", "memory's accuracy"],
    )
    path, saved = folder / "samples.npy", folder / "model.json"
    for size in ((32, 2_000_000), (16, 2_000_000)):
        workload = workloads.synthetic(*size)
        np.save(path, workload.x.T)
        from_file, in_memory = race(
            partial(product.separate, path, "-p", CUMULANT_PIPELINE, "--model", saved),
            partial(product.fit, CUMULANT_PIPELINE, workload.x),
            rounds=3,
        )
        table.add(
            workload.name,
            duration(from_file.seconds),
            duration(in_memory.seconds),
            at_most(from_file.seconds / in_memory.seconds, 1.5),
            measures.accuracy(libbss.Model.load(saved).unmixing, workload),
            measures.accuracy(in_memory.value, workload),
        )
    return table


def large_file(folder: Path) -> Table:
    table = Table(
        "Memory on a 4 GB file",
        "The peak resident size of `bss separate`, by GNU time, for 16 channels of float64: "
        "a million samples, 32 times over. It fits, and computes the sources for a plot.",
        ["options", "resident", "time", "accuracy"],
    )
    workload = workloads.synthetic(16, 1_000_000)
    path, saved, usage = folder / "large.f64", folder / "model.json", folder / "usage"
    with path.open("wb") as file:
        for _ in range(32):
            workload.x.T.tofile(file)
    for options in (["-p", CUMULANT_PIPELINE], ["--memory", "256M"]):
        arguments = [path, "-n", "16", "--model", saved, "--plot", folder / "plot.svg", *options]
        timed = ["time", "-f", "%M %e", "-o", usage, product.COMMAND, "separate", *arguments]
        subprocess.run(timed, check=True, stdout=subprocess.DEVNULL)
        kilobytes, seconds = map(float, usage.read_text().split())
        table.add(
            f"`{' '.join(options)}`",
            at_most(kilobytes * 1024 / 1e6, 256, " MB"),
            number(seconds, " s"),
            measures.accuracy(libbss.Model.load(saved).unmixing, workload),
        )
    return table


def run() -> Iterator[Table]:
    for measure in (text_tables, cached_files, large_file):
        with tempfile.TemporaryDirectory() as folder:
            yield measure(Path(folder))

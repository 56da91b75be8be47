"""Recordings larger than the memory used, and fits across MPI ranks."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import BAD_DATA, BSS, SYSTEM, TOP, mixture, sources_of

needs_mpi = pytest.mark.skipif(os.environ.get("BSS_WITH_MPI") != "true", reason="built without MPI")


def peak_megabytes(*arguments: str) -> float:
    # A child of this large process would start with its peak, so a small one stands between.
    subprocess.run(["time", "-f%M", "-opeak", BSS, *arguments], check=True, capture_output=True)
    return int(Path("peak").read_text()) / 1024


@pytest.mark.parametrize("options", [["-p", "jade | oforia"], ["--memory", "32M"]])
def test_memory_does_not_grow_with_the_recording(options: list[str]) -> None:
    x = mixture(250_000, 4)[0]
    np.save("short.npy", x)
    np.save("long.npy", np.tile(x, (16, 1)))
    short, long = (
        peak_megabytes("separate", name, *options, "-o", f"s-{name}", "--plot=p.svg")
        for name in ("short.npy", "long.npy")
    )
    assert long < short + 24  # of 120 MB more samples
    last = np.load("s-long.npy", mmap_mode="r")[-len(x) :]
    np.testing.assert_allclose(last, np.load("s-short.npy"), atol=1e-4 if "-p" in options else 0.05)


def launch(ranks: int, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [TOP / "tests/mpi/launch", str(ranks), BSS, "separate", *arguments],
        capture_output=True,
        text=True,
        timeout=300,
    )


@needs_mpi
def test_ranks_share_the_recordings_and_report_once() -> None:
    x = mixture(9001)[0]
    x[8000] = np.nan
    np.save("a.npy", x[:2000])
    np.save("b.npy", x[2000:])
    done = launch(3, "a.npy", "b.npy", "-p", "jade | oforia", "-o", "s.npy", "--json")
    assert json.loads(done.stdout)["samples"] == 9000
    alone = sources_of("a.npy", "b.npy", pipeline="jade | oforia")
    np.testing.assert_allclose(np.load("s.npy"), alone, atol=1e-6)


@needs_mpi
def test_a_failure_on_one_rank_ends_all_with_one_message() -> None:
    x = mixture()[0]
    x[-1] = np.inf
    np.save("x.npy", x)
    for output, code in (("s.npy", BAD_DATA), ("absent/s.npy", SYSTEM)):
        done = launch(2, "x.npy", "-p", "jade", "-o", output)
        assert (done.returncode, done.stderr.count("bss: ")) == (code, 1)
        assert os.listdir() == ["x.npy"]

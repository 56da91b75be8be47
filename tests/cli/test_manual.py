"""The manual, the man page and the help say what the command does."""

import os
import re
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import BSS, TOP, mixture, run, worst_match
from scipy import signal
from scipy.io import wavfile

FIGURE = re.compile(r"-?\d+\.\d+")


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"```{language}\n(.*?)```", (TOP / "docs" / page).read_text(), re.DOTALL)


def alike(shown: str, printed: str) -> bool:
    """The same words, and figures that differ no more than they may between machines."""
    (words, figures), (other_words, other_figures) = (
        (FIGURE.sub("", line).split(), [float(figure) for figure in FIGURE.findall(line)])
        for line in (shown, printed)
    )
    return words == other_words and figures == pytest.approx(other_figures, rel=0.05, abs=0.02)


def run_examples(page: str) -> None:
    """Also checks the output that the page shows."""
    script = "".join(blocks(page, "sh"))
    with_mpi = os.environ.get("BSS_WITH_MPI") == "true"
    script = script.replace("mpirun -n 2", '"$LAUNCH" 2' if with_mpi else "")
    path = f"{BSS.parent}:{os.environ['PATH']}"
    printed = subprocess.check_output(
        ["sh", "-ec", script],
        env=os.environ | {"PATH": path, "LAUNCH": str(TOP / "tests/mpi/launch")},
        text=True,
    )
    for shown in blocks(page, "text"):
        lines = [line for line in shown.splitlines() if line != "..."]
        assert all(any(alike(line, other) for other in printed.splitlines()) for line in lines)


@pytest.mark.filterwarnings("ignore:Chunk")
def test_the_examples_of_the_command(data: Path) -> None:
    os.symlink(data / "ecg/foetal_ecg.dat", "foetal_ecg.dat")
    x, sources = mixture(20_000, 2)
    counts = (2000 * x).astype("<i2")
    counts.tofile("mixture.i16")
    wavfile.write("left.wav", 8000, counts[:, 0])
    wavfile.write("right.wav", 8000, counts[:, 1])
    run_examples("command.md")
    assert worst_match(wavfile.read("voices.wav")[1], sources) > 0.999
    assert worst_match(np.fromfile("again.f32", "<f4").reshape(-1, 2), sources) > 0.99
    before, after = np.loadtxt("foetal_ecg.dat"), np.loadtxt("without_mother.dat")
    assert (after[:, 0] == before[:, 0]).all() and after[:, 6:].std() < 0.2 * before[:, 6:].std()


def test_the_eye_blinks_are_removed(data: Path) -> None:
    os.symlink(data / "eeg/S001R03.edf", "S001R03.edf")
    run_examples("eeg.md")
    opened = runpy.run_path(str(TOP / "tests/cli/open_cleaned.py"))
    raw, cleaned = opened["raw"], opened["cleaned"]
    assert cleaned.ch_names == raw.ch_names and cleaned.annotations == raw.annotations

    sections = signal.butter(4, [1, 10], "bandpass", fs=160, output="sos")
    before, after = (
        signal.sosfiltfilt(sections, each.get_data(["Fp1.", "Oz.."], units="uV"))
        for each in (raw, cleaned)
    )
    blinks = signal.find_peaks(before[0], height=200, distance=40)[0]
    assert len(blinks) > 20
    assert np.abs(after[0, blinks]).mean() < 0.15 * before[0, blinks].mean()
    assert np.corrcoef(before[1], after[1])[0, 1] > 0.95


def test_the_page_of_stages_is_current() -> None:
    page = (TOP / "docs/stages.md").read_text()
    assert page == run("stages", "--markdown").stdout.decode(), "bss stages --markdown renews it"


@pytest.mark.parametrize("subcommand", ["separate", "apply", "stream", "stages"])
def test_the_man_page_has_every_option(subcommand: str) -> None:
    text = run(subcommand, "--help").stdout.decode()
    assert f"Examples:\n  bss {subcommand}" in text
    man_page = (TOP / "bindings/cli/bss.1").read_text().replace("\\-", "-")
    assert set(re.findall(r"--[a-z-]+", text)) <= set(re.findall(r"--[a-z-]+", man_page))

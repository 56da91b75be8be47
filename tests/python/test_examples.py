"""The manual's Python and Rust examples."""

import doctest
import os
import subprocess
import sys
from pathlib import Path

import mne
import numpy as np
import pytest
from numpy.testing import assert_allclose

import libbss

TOP = Path(__file__).parents[2]
BUILD = Path(os.environ["BSS_LIBRARY"]).absolute().parents[1]


def run_example(language: str, name: str, *arguments: str | Path) -> str:
    command: list[str | Path] = {
        "c": [BUILD / "bindings/c" / name],
        "python": [sys.executable, TOP / f"bindings/python/examples/{name}.py"],
        "rust": ["cargo", "run", "--quiet", "--all-features", "--example", name, "--"],
    }[language]
    return subprocess.check_output([*command, *arguments], cwd=TOP / "bindings/rust", text=True)


@pytest.mark.parametrize("language", ["python", "rust"])
def test_foetal_gives_the_matrix_of_the_c_example(data: Path, language: str) -> None:
    found, expected = (
        np.loadtxt(run_example(each, "foetal", data / "ecg/foetal_ecg.dat").splitlines())
        for each in (language, "c")
    )
    assert found.shape == (8, 8)
    assert_allclose(found, expected, atol=1e-12, rtol=0)


@pytest.mark.parametrize("language", ["python", "rust"])
def test_large_file_gives_the_model_in_memory(data: Path, language: str) -> None:
    path = data / "eeg/eeglab_data.fdt"
    found = libbss.Model.from_json(run_example(language, "large_file", path, "32"))
    expected = libbss.fit(np.fromfile(path, "<f4").reshape(-1, 32), "jade | oforia")
    assert_allclose(found.unmixing @ expected.mixing, np.eye(32), atol=1e-3)


def test_clean_eeg_removes_blinks_and_keeps_the_back_of_the_head(
    data: Path, tmp_path: Path
) -> None:
    paths = data / "eeg/S001R03.edf", tmp_path / "clean_raw.fif"
    run_example("python", "clean_eeg", *paths)
    before, after = (
        mne.io.read_raw(path, preload=True)
        .rename_channels(lambda name: name.rstrip("."))
        .filter(1.0, None)
        .get_data(["Fpz", "Oz"])
        for path in paths
    )
    assert after[0].var() < 0.5 * before[0].var()
    assert np.corrcoef(before[1], after[1])[0, 1] > 0.98


def test_the_sessions_in_the_manual(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    results = doctest.testfile(str(TOP / "docs/python.md"), module_relative=False)
    assert results.attempted > 0
    assert results.failed == 0

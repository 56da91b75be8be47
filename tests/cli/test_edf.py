"""EDF and BDF, checked with MNE's reader."""

from pathlib import Path
from typing import Any

import mne
import numpy as np
import pytest
from command import (
    BAD_DATA,
    BAD_USE,
    decoded,
    left_out,
    mixture,
    refusal,
    run,
    separate,
    used,
    write_table,
)


def opened(path: Path | str) -> Any:
    return mne.io.read_raw(path, preload=True, verbose="error")


def microvolts(path: Path | str) -> Any:
    return opened(path).get_data(picks="eeg").T * 1e6


@pytest.mark.parametrize(
    ("name", "reasons"),
    [
        ("ecg/r01.edf", {6: "annotations"}),
        ("formats/eeglab_test.bdf", {17: "event markers"}),
        ("formats/mne_duplicate_channel_labels.edf", {4: "annotations"}),
    ],
)
def test_the_signals_are_read_in_physical_units(data: Path, name: str, reasons: Any) -> None:
    expected = microvolts(data / name)
    np.testing.assert_allclose(
        decoded(data / name)[:, : expected.shape[1] - 1], expected[:, 1:], atol=1e-6
    )
    report = separate(data / name, pipeline="whiten")
    assert left_out(report) == reasons and set(used(report, "unit")) == {"uV"}
    assert report["inputs"][0]["rate"] == opened(data / name).info["sfreq"]


def test_mixed_rates_are_listed_unless_one_is_picked(data: Path) -> None:
    path = data / "formats/mne_test_uneven_samp.edf"
    message = refusal(BAD_USE, "separate", path)
    assert "100 Hz: --channels 1" in message and "12.8 Hz: --channels 2" in message
    assert separate(path, "--channels", 2)["samples"] == 11 * 128


@pytest.mark.parametrize(
    ("name", "channels", "changed"),
    [
        ("formats/mne_test_reduced.edf", "20-23", range(19, 23)),
        ("formats/eeglab_test.bdf", "1-16", range(16)),
        ("formats/mne_duplicate_channel_labels.edf", "1-3", range(3)),
    ],
)
def test_cleaning_changes_only_the_chosen_channels(
    data: Path, name: str, channels: str, changed: range
) -> None:
    output = "y" + Path(name).suffix
    separate(data / name, "--channels", channels, "--model", "m.json")
    for path in (output, "y.npy"):
        run("apply", data / name, "--model", "m.json", "--remove", 1, "-o", path)
    before, after = opened(data / name), opened(output)
    assert after.ch_names == before.ch_names and after.annotations == before.annotations
    assert after.info["meas_date"] == before.info["meas_date"]
    differs = (after.get_data() != before.get_data()).any(axis=1)
    assert np.flatnonzero(differs).tolist() == list(changed)

    written, exact = after.get_data()[changed[0]] * 1e6, np.load("y.npy").T
    assert np.abs(exact - written).max(axis=1).min() < np.ptp(written) / 60000


def test_removed_components_stay_removed_in_an_edf_file(data: Path) -> None:
    path = data / "eeg/S002R01.edf"
    assert separate(path, "--channels", "1-8", "--model", "m.json")["rank"] == 8
    run("apply", path, "--model", "m.json", "--remove", "1,3-4", "-o", "y.edf")
    assert len(separate("y.edf", "--channels", "1-8")["components"]) == 5


def test_sources_keep_the_annotations(data: Path) -> None:
    path = data / "eeg/S001R03.edf"
    separate(path, "--channels", "Fp1,Fp2,Cz", "-o", "s.edf")
    assert opened("s.edf").ch_names == ["source_1", "source_2", "source_3"]
    assert opened("s.edf").annotations == opened(path).annotations


@pytest.mark.parametrize(
    ("output", "rows", "rate", "scale"),
    [("y.edf", 1009, 250, 1), ("y.bdf", 1000, 128, 1e-12), ("y.edf", 1009, 256, 1e9)],
)
def test_edf_from_a_table(output: str, rows: int, rate: int, scale: float) -> None:
    write_table("x.csv", scale * mixture(rows)[0], "Fp1,Cz,Oz\nuV,uV,uV")
    separate("x.csv", "--model", "m.json")
    for path in (output, "y.npy"):
        done = run("apply", "x.csv", "--model", "m.json", "--remove", 1, "--rate", rate, "-o", path)
        assert (b"padding" in done.stdout) == (path == output and rate == 256)
    assert (opened(output).ch_names, opened(output).info["sfreq"]) == (["Fp1", "Cz", "Oz"], rate)
    np.testing.assert_allclose(microvolts(output)[:rows], np.load("y.npy"), atol=2e-4 * scale)


def test_edf_refuses_values_that_it_would_round_away() -> None:
    np.save("x.npy", 1e10 + mixture()[0])
    separate("x.npy", "--model", "m.json")
    arguments = ["x.npy", "--model=m.json", "--remove=1", "--rate=100", "-oy.edf"]
    assert "offset" in refusal(BAD_DATA, "apply", *arguments)


def test_a_table_from_edf_keeps_names_units_and_rate(data: Path) -> None:
    path = data / "formats/mne_duplicate_channel_labels.edf"
    original = separate(path, "--model", "m.json")["inputs"][0]
    run("apply", path, "--model", "m.json", "--remove", 3, "-o", "y.csv")
    copy = separate("y.csv")["inputs"][0]
    assert (copy["used"], copy["rate"]) == (original["used"], 250)

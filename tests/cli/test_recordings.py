"""The public recordings."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from command import BAD_DATA, BAD_USE, left_out, refusal, run, separate, sources_of, used
from scipy import signal, stats

CHANNELS = {
    "audio/humpback.wav": 1,
    "ecg/foetal_ecg.dat": 8,
    "ecg/r01.edf": 5,
    "eeg/S001R03.edf": 64,
    "eeg/S002R01.edf": 64,
    "eeg/mne_test_139ch.edf": 138,
    "formats/a01.csv": 4,
    "formats/eeglab_test.bdf": 16,
    "formats/foetal_ecg_cr.dat": 8,
    "formats/mne_duplicate_channel_labels.edf": 3,
    "formats/muse_lsl_p300.csv": 5,
    "formats/openbci_v6.txt": 8,
    "formats/test-44100Hz-2ch-32bit-float-be.wav": 2,
    "formats/test-48000Hz-2ch-64bit-float-le-wavex.wav": 2,
    "formats/test-8000Hz-le-2ch-1byteu.wav": 2,
    "formats/test-8000Hz-le-3ch-5S-24bit-rf64.wav": 3,
}


@pytest.mark.parametrize("name", CHANNELS)
def test_a_recording_separates_with_no_options(data: Path, name: str) -> None:
    report = json.loads(run("separate", data / name, "-o", "s.npy", "--json").stdout)
    sources = np.load("s.npy")
    assert len(used(report)) == CHANNELS[name]
    assert sources.shape == (report["inputs"][0]["samples"], report["rank"])
    assert report["rank"] == CHANNELS[name] or "rank" in " ".join(report["notes"])
    np.testing.assert_allclose(np.nanvar(sources, axis=0), 1, rtol=1e-3)


def test_or_the_message_says_what_to_pass(data: Path) -> None:
    eeglab, reduced = data / "eeg/eeglab_data.fdt", data / "formats/mne_test_reduced.edf"
    assert "--channel-count" in refusal(BAD_USE, "separate", eeglab)
    assert separate(eeglab, "--channel-count", 32, pipeline="whiten")["samples"] == 30504
    advice = re.findall(r"512 Hz: (--channels) (\S+)", refusal(BAD_USE, "separate", reduced))[0]
    assert len(used(separate(reduced, *advice, pipeline="whiten"))) == 125
    assert "--channels" in refusal(BAD_DATA, "separate", data / "ecg/r01.qrs.txt")


def test_the_eight_clips_are_one_recording(data: Path) -> None:
    clips = sorted((data / "audio").glob("*.wav"))
    assert used(separate(*clips)) == [clip.stem for clip in clips]


def test_device_exports(data: Path) -> None:
    openbci = separate(data / "formats/openbci_v6.txt")
    assert used(openbci) == [f"EXG Channel {k}" for k in range(8)]
    assert openbci["inputs"][0]["rate"] == 250
    assert [left_out(openbci)[k] for k in (1, 23, 25)] == ["a counter", "a clock", "text"]
    assert used(separate(data / "formats/muse_lsl_p300.csv"), "column") == [2, 3, 4, 5, 6]
    physionet = separate(data / "formats/a01.csv")
    assert used(physionet) == ["AECG1", "AECG2", "AECG3", "AECG4"]
    assert (used(physionet, "unit"), physionet["missing"]) == (["uV"] * 4, 18)


def test_the_foetal_heartbeat_is_isolated(data: Path) -> None:
    path = data / "ecg/foetal_ecg.dat"
    run("separate", path, "--channels", "2-9", "-p", "jade | oforia", "-o", "sources.csv")

    def beats(lead: np.ndarray) -> int | None:
        """The count of sharp peaks in ten seconds, if they are evenly spaced."""
        lead = np.abs(lead - np.median(lead))
        peaks = signal.find_peaks(lead, height=0.5 * lead.max(), distance=50)[0]
        gaps = np.diff(peaks)
        return len(peaks) if len(gaps) > 5 and gaps.std() < 0.1 * gaps.mean() else None

    sources = np.loadtxt("sources.csv", delimiter=",", skiprows=1)
    foetal = [source for source in sources.T if beats(source) == 22]
    assert max(stats.kurtosis(source) for source in foetal) > 6
    assert 14 in map(beats, sources.T)
    assert 22 not in map(beats, np.loadtxt(path)[:, 1:].T)
    same = sources_of(data / "formats/foetal_ecg_cr.dat", pipeline="jade | oforia")
    np.testing.assert_array_equal(same, sources)

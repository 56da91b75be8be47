"""BrainVision and GDF, checked with MNE's reader."""

import struct
from pathlib import Path

import mne
import numpy as np
import pytest
from command import BAD_DATA, BAD_USE, SYSTEM, decoded, mixture, refusal, separate, used

COUNTS = np.round(1000 * mixture()[0])
NAMES = ["Fp1", "Cz,ref", "Ohr-ä"]
HEADER = """Brain Vision Data Exchange Header File Version 1.0
; Entries: <Name>,<Reference>,<Resolution>,<Unit>

[Common Infos]
Codepage=UTF-8
DataFile=x.dat
MarkerFile=lost.vmrk
DataFormat=BINARY
DataOrientation=MULTIPLEXED
NumberOfChannels=3
DataPoints=2000
SamplingInterval=2000

[Binary Infos]
BinaryFormat=INT_16

[Channel Infos]
Ch1=Fp1,,0.5,µV
Ch2=Cz\\1ref,,0.25,µV
Ch3=Ohr-ä,,,µV

[Coordinates]
Ch1=1,-90,-72
Ch2=1,0,0
Ch3=1,90,0
"""


def brainvision(header=HEADER, samples=COUNTS, dtype="<i2", encoding="utf-8"):
    Path("x.vhdr").write_text(header, encoding, newline="\r\n")
    Path("x.dat").write_bytes(samples.astype(dtype).tobytes())
    return "x.vhdr"


def assert_read_as_by_mne(path, names, rate):
    theirs = mne.io.read_raw(path, preload=True, verbose="error")
    np.testing.assert_allclose(decoded(path), 1e6 * theirs.get_data().T[:, 1:], atol=1e-9)
    report = separate(path)
    assert used(report) == theirs.ch_names == names
    assert report["inputs"][0]["rate"] == rate


@pytest.mark.parametrize(("dtype", "name"), [("<i2", "INT_16"), ("<f4", "IEEE_FLOAT_32")])
@pytest.mark.parametrize("orientation", ["MULTIPLEXED", "VECTORIZED"])
def test_brainvision_is_read_in_physical_units(dtype, name, orientation):
    header = HEADER.replace("INT_16", name).replace("MULTIPLEXED", orientation)
    samples = COUNTS.T if orientation == "VECTORIZED" else COUNTS
    assert_read_as_by_mne(brainvision(header, samples, dtype), NAMES, 500)


@pytest.mark.parametrize(("encoding", "codepage"), [("utf-8-sig", "UTF-8"), ("cp1252", "ANSI")])
def test_brainvision_names_survive_their_encoding(encoding, codepage):
    assert (
        used(separate(brainvision(HEADER.replace("UTF-8", codepage), encoding=encoding))) == NAMES
    )


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ("=BINARY", "=ASCII", "DataFormat=ASCII"),
        ("INT_16", "INT_77", "BinaryFormat=INT_77"),
        ("Channels=3", "Channels=0", "NumberOfChannels=0"),
        ("Interval=2000", "Interval=soon", "SamplingInterval=soon"),
        ("0.25", "fine", "Ch2="),
        ("Points=2000", "Points=2001", "x.dat is truncated"),
    ],
)
def test_a_bad_brainvision_header_is_named(good, bad, cause):
    assert cause in refusal(BAD_DATA, "separate", brainvision(HEADER.replace(good, bad)))


def test_a_missing_file_of_samples_is_named():
    brainvision(HEADER.replace("x.dat", "lost.eeg"))
    assert "cannot open lost.eeg" in refusal(SYSTEM, "separate", "x.vhdr")


def test_the_file_of_samples_is_never_overwritten():
    assert "x.dat" in refusal(BAD_USE, "separate", brainvision(), "-o", "x.dat")
    assert Path("x.dat").read_bytes() == COUNTS.astype("<i2").tobytes()


@pytest.fixture
def gdf():
    """GDF 1.25, in records of a second, with 0.5 µV to a step."""
    if ".gdf" not in refusal(BAD_USE, "separate", __file__):
        pytest.skip("built without libbiosig")
    n, rate = 3, 250
    head = b"GDF 1.25" + b" " * 160 + b"2020010112000000" + struct.pack("<q", 256 * (n + 1))
    head += bytes(44) + struct.pack("<q3I", len(COUNTS) // rate, 1, 1, n)
    head += b"".join(name.ljust(16) for name in (b"E1", b"E2", b"E3"))
    head += b" " * 80 * n + b"uV      " * n
    head += struct.pack("<6d6q", *np.repeat([-16000, 16000, -32000, 32000], n))
    head += b" " * 80 * n + struct.pack("<6I", *np.repeat([rate, 3], n)) + bytes(32 * n)
    records = COUNTS.reshape(-1, rate, n).swapaxes(1, 2).astype("<i2").tobytes()
    no_events = bytes([1]) + bytes(7)
    Path("x.gdf").write_bytes(head + records + no_events)
    return Path("x.gdf")


def test_gdf_is_read_in_physical_units(gdf):
    assert_read_as_by_mne(gdf, ["E1", "E2", "E3"], 250)


@pytest.mark.parametrize(
    ("part", "cause"),
    [(slice(7000), "truncated"), (slice(500), "damaged"), (slice(1, None), "not a GDF file")],
)
def test_a_damaged_gdf_file_is_refused(gdf, part, cause):
    gdf.write_bytes(gdf.read_bytes()[part])
    assert cause in refusal(BAD_DATA, "separate", gdf)

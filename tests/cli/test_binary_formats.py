""".npy, raw samples and sound files, checked with NumPy's and SciPy's readers and writers."""

import wave
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from command import (
    BAD_DATA,
    BAD_USE,
    Array,
    decoded,
    mixture,
    refusal,
    run,
    separate,
    sources_of,
    used,
    worst_match,
)
from scipy.io import wavfile

X, SOURCES = mixture()
FULL_SCALE = X / np.abs(X).max() * 0.9


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", ">f4", "<i2", ">i2", "<i4", "<i8", "u1"])
def test_npy_in_any_order_and_byte_order(dtype: str, order: str) -> None:
    x = np.array(FULL_SCALE * 100 + 100, dtype=dtype, order=order)
    np.save("x.npy", x)
    np.testing.assert_array_equal(decoded("x.npy"), x[:, 1:])
    assert worst_match(sources_of("x.npy"), SOURCES) > 0.99


def test_npy_with_a_row_per_channel() -> None:
    np.save("x.npy", X.T)
    assert "--transpose" in refusal(BAD_DATA, "separate", "x.npy")
    assert worst_match(sources_of("x.npy", "--transpose").T, SOURCES) > 0.99


@pytest.mark.parametrize("array", [np.zeros((9, 3, 2)), np.array(["a", "b"]), np.zeros((0, 3))])
def test_npy_that_holds_no_signals(array: Array) -> None:
    np.save("x.npy", array)
    assert "x.npy" in refusal(BAD_DATA, "separate", "x.npy")


def test_nan_is_a_gap_and_infinity_an_error() -> None:
    x = X.copy()
    x[70, 1] = np.nan
    np.save("x.npy", x)
    assert np.flatnonzero(np.isnan(sources_of("x.npy")).all(axis=1)).tolist() == [70]
    x[70, 1] = np.inf
    np.save("x.npy", x)
    assert "channel" in refusal(BAD_DATA, "separate", "x.npy")


@pytest.mark.parametrize(("name", "dtype"), [("f32", "<f4"), ("f64", "<f8"), ("i16", "<i2")])
def test_raw_samples_with_a_stated_type_and_channel_count(name: str, dtype: str) -> None:
    x = (FULL_SCALE * 30000).astype(dtype)
    x.tofile("x.raw")
    x.tofile(f"x.{name}")
    np.testing.assert_array_equal(decoded("x.raw", "--type", name, "-n", 3), x[:, 1:])
    assert "--type" in refusal(BAD_USE, "separate", "x.raw")
    assert "--channel-count" in refusal(BAD_USE, "separate", f"x.{name}")
    assert "7 channels" in refusal(BAD_DATA, "separate", f"x.{name}", "-n", 7)
    separate(f"x.{name}", "-n", 3, "-o", f"s.{name}", "--model", "m.json")
    assert worst_match(np.fromfile(f"s.{name}", dtype).reshape(-1, 3), SOURCES) > 0.99
    for output in ("y.raw", "y.npy"):
        run("apply", "x.raw", "--type", name, "-n", 3, "--model=m.json", "--remove=3", "-o", output)
    np.testing.assert_allclose(np.fromfile("y.raw", dtype), np.load("y.npy").ravel(), atol=0.5)


def test_complex_samples_and_their_constellations() -> None:
    rng = np.random.default_rng(0)
    symbols = np.exp(0.5j * np.pi * rng.integers(4, size=(4000, 2)))
    x = symbols @ np.exp(1j * np.pi * np.outer(np.sin([-0.3, 0.4]), range(4)))
    x += 0.01 * (rng.normal(size=x.shape) + 1j * rng.normal(size=x.shape))
    np.save("x.npy", x.astype(">c16", order="F"))
    x.astype("<c8").tofile("x.cf32")
    (x.view(float) * 1e4).astype("<i2").tofile("x.iq")
    for source in (["x.npy"], ["x.cf32", "-n", 4], ["x.iq", "-n", 4, "--type", "ci16"]):
        separate(*source, "-o", "s.cf32", "--plot", "p.svg", pipeline="whiten(components=2) | jade")
        assert worst_match(np.fromfile("s.cf32", "<c8").reshape(-1, 2), symbols) > 0.999

    # The last constellation is a source's: four tight clusters on a circle.
    dots = [p for p in ElementTree.parse("p.svg").getroot() if p.get("stroke-linecap")]
    steps = [step.split() for step in dots[-1].attrib["d"].replace("h0", "").split("m")[1:]]
    points = np.array(steps, float).cumsum(axis=0) @ [1, 1j]
    points -= points.mean()
    assert len(dots) == 6 and abs(np.mean(points**4)) > 0.95 * np.mean(abs(points) ** 4)
    assert "complex" in refusal(BAD_USE, "separate", "x.npy", "-o", "s.csv")


def write_pcm(path: str, x: Array, width: int) -> Array:
    """Returns the samples as they were rounded."""
    scale = 2 ** (8 * width - 1)
    counts = np.round(x * scale).astype("<i8")
    stored = (counts + (128 if width == 1 else 0))[..., None].view("u1")[..., :width]
    with wave.open(path, "wb") as file:
        file.setparams((x.shape[1], width, 8000, len(x), "NONE", ""))
        file.writeframes(stored.tobytes())
    return counts / scale


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_wav_of_integers(width: int) -> None:
    x = write_pcm("x.wav", FULL_SCALE, width)
    np.testing.assert_array_equal(decoded("x.wav"), x[:, 1:])


@pytest.mark.filterwarnings("ignore:Chunk")  # SciPy does not know libsndfile's padding
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_wav_of_floats_and_sources_that_do_not_clip(dtype: str) -> None:
    wavfile.write("x.wav", 8000, X.astype(dtype))
    np.testing.assert_array_equal(decoded("x.wav"), X.astype(dtype)[:, 1:])
    separate("x.wav", "-o", "s.wav")
    rate, written = wavfile.read("s.wav")
    assert rate == 8000 and 0.9 < np.abs(written).max() < 1
    exact = sources_of("x.wav")
    np.testing.assert_allclose(written * np.abs(exact).max() / 0.99, exact, atol=1e-5)


def test_flac_is_written_and_read() -> None:
    np.save("x.npy", X)
    assert "--rate" in refusal(BAD_USE, "separate", "x.npy", "-o", "s.flac")
    separate("x.npy", "-o", "s.flac", "--rate", 16000)
    assert Path("s.flac").read_bytes().startswith(b"fLaC")
    assert separate("s.flac")["inputs"][0]["rate"] == 16000
    exact = sources_of("x.npy")
    scaled = exact * 0.99 / np.abs(exact).max()
    np.testing.assert_allclose(decoded("s.flac"), scaled[:, 1:], atol=2**-22)


def test_a_cleaned_wav_keeps_its_encoding_and_its_other_channels() -> None:
    write_pcm("x.wav", FULL_SCALE, 2)
    separate("x.wav", "--channels", "1-2", "--model", "m.json")
    run("apply", "x.wav", "--channels", "1-2", "--model", "m.json", "--remove", 2, "-o", "y.wav")
    before, after = wavfile.read("x.wav")[1], wavfile.read("y.wav")[1]
    assert after.dtype == np.int16 and (after[:, 2] == before[:, 2]).all()
    assert abs(np.corrcoef(after[:, :2].T)[0, 1]) > 0.99999


def test_mono_files_are_the_channels_of_one_recording() -> None:
    paths = ["left.wav", "middle.wav", "right.wav"]
    for k, path in enumerate(paths):
        write_pcm(path, FULL_SCALE[:, [k]], 2)
    assert used(separate(*paths)) == ["left", "middle", "right"]
    assert worst_match(sources_of(*paths), SOURCES) > 0.99
    write_pcm("right.wav", FULL_SCALE[:1500, [2]], 2)
    assert "right.wav has 1500" in refusal(BAD_DATA, "separate", *paths)

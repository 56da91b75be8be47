"""bss stream."""

import subprocess

import numpy as np
from command import BAD_DATA, BSS, mixture, refusal, run, sources_of, worst_match

X, SOURCES = mixture(20_000)
RAW = X.astype("<f4").tobytes()


def test_a_stream_learns_and_leaves_its_model() -> None:
    counts = (1000 * X).astype("<i2")
    done = run("stream", "--type", "i16", "-n", 3, "--model", "m.json", input=counts.tobytes())
    sources = np.frombuffer(done.stdout, "<f4").reshape(X.shape)
    assert worst_match(sources[-5000:], SOURCES[-5000:]) > 0.995
    np.save("x.npy", counts)
    run("apply", "x.npy", "--model", "m.json", "-o", "s.npy")
    assert worst_match(np.load("s.npy"), SOURCES) > 0.995


def test_sources_come_at_once_however_the_bytes_are_cut() -> None:
    whole = run("stream", "-n", 3, input=RAW[:12_000]).stdout
    pipe = subprocess.PIPE
    with subprocess.Popen([BSS, "stream", "-n", "3"], stdin=pipe, stdout=pipe) as process:
        assert process.stdin and process.stdout
        answer = b""
        for start in range(0, 12_000, 125):
            process.stdin.write(RAW[start : start + 125])
            process.stdin.flush()
            answer += process.stdout.read((start + 125) // 12 * 12 - len(answer))
    assert answer == whole


def test_a_frozen_stream_applies_a_model_and_keeps_gaps() -> None:
    x = X.copy()
    x[[0, 5000, 5001], 1] = np.nan
    np.save("x.npy", x)
    expected = sources_of("x.npy", "--model", "m.json")
    done = run("stream", "--type", "f64", "--start", "m.json", "--freeze", input=x.tobytes())
    np.testing.assert_allclose(np.frombuffer(done.stdout).reshape(x.shape), expected, atol=1e-9)
    assert b"3 samples with NaN" in done.stderr


def test_input_that_ends_inside_a_sample() -> None:
    assert "inside a sample" in refusal(
        BAD_DATA, "stream", "-n", 3, "--model=m.json", input=RAW[:50]
    )

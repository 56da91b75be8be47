"""What the subcommands compute and print."""

import json
import os
import pty
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from command import (
    BAD_DATA,
    BAD_USE,
    BSS,
    SYSTEM,
    mixture,
    refusal,
    run,
    separate,
    sources_of,
    worst_match,
    write_table,
)
from scipy import signal, stats

X, SOURCES = mixture(20_000)


@pytest.fixture(autouse=True)
def _recording(_in_empty_folder: None) -> None:
    np.save("x.npy", X)


def test_the_report_describes_the_sources() -> None:
    components = separate("x.npy", "-o", "s.npy")["components"]
    sources = np.load("s.npy")
    np.testing.assert_allclose([c["kurtosis"] for c in components], stats.kurtosis(sources), 1e-4)
    shares = ((X.T @ sources / len(X)) ** 2).sum(axis=0) / X.var(axis=0).sum()
    np.testing.assert_allclose([c["variance"] for c in components], shares, 1e-6)
    strongest = np.abs(X.T @ sources).argmax(axis=0)
    assert [c["strongest_in"] for c in components] == [f"column {k + 1}" for k in strongest]
    first = components[0]
    row = f"1 {first['variance']:.2%} {first['kurtosis']:.2f} "
    row += f"{10 * np.log10(first['interference']):.1f} dB"
    assert row in " ".join(run("separate", "x.npy", "-p", "jade").stdout.decode().split())


def test_apply_gives_the_sources_or_removes_some() -> None:
    sources = sources_of("x.npy", "--model", "m.json")
    np.save("part.npy", X[100:900])
    run("apply", "part.npy", "--model", "m.json", "-o", "s.npy")
    np.testing.assert_allclose(np.load("s.npy"), sources[100:900], atol=1e-12)
    run("apply", "x.npy", "--model", "m.json", "--remove", "1,3", "-o", "y.npy")
    removed = sources[:, [0, 2]]
    expected = X - removed @ np.linalg.lstsq(removed, X, rcond=None)[0]
    np.testing.assert_allclose(np.load("y.npy"), expected, atol=1e-8)
    assert "1 to 3" in refusal(BAD_USE, "apply", "x.npy", "--model=m.json", "--remove=4", "-oz.npy")


def test_several_recordings_are_one_data_set() -> None:
    write_table("a.csv", X[:700], "p,q,r")
    write_table("b.csv", X[700:2000, ::-1], "r,q,p")
    np.save("c.npy", X[2000:])
    np.testing.assert_allclose(
        sources_of("a.csv", "b.csv", "c.npy"), sources_of("x.npy"), atol=1e-6
    )
    np.save("c.npy", X[2000:].astype("f4"))
    np.testing.assert_allclose(
        sources_of("a.csv", "b.csv", "c.npy"), sources_of("x.npy"), atol=1e-4
    )
    np.save("c.npy", X[:, :2])
    assert "c.npy has 2" in refusal(BAD_DATA, "separate", "a.csv", "c.npy")


def test_the_high_pass_filter_acts_on_the_fit_alone() -> None:
    drift = np.sin(np.outer(np.arange(len(X)), [0.0011, 0.0017, 0.0023]))
    raw = X + 20 * drift + [100, -3e4, 5]
    np.save("x.npy", raw)
    sources = sources_of("x.npy", "--rate", 100, "--highpass", 1)
    np.testing.assert_allclose(sources.mean(axis=0), 0, atol=1e-3)
    unmixing = np.linalg.lstsq(raw - raw.mean(axis=0), sources, rcond=None)[0]
    assert worst_match(X @ unmixing, SOURCES) > 0.999

    sections = signal.butter(4, 1, "highpass", fs=100, output="sos")
    filtered = signal.sosfilt(sections, raw - raw[0], axis=0)
    np.save("filtered.npy", filtered)
    np.testing.assert_allclose(
        (filtered - filtered.mean(axis=0)) @ unmixing, sources_of("filtered.npy"), atol=1e-5
    )
    assert "--rate" in refusal(BAD_USE, "separate", "x.npy", "--highpass", 1)
    assert "50 Hz" in refusal(BAD_USE, "separate", "x.npy", "--highpass", 60, "--rate", 100)


def test_threads_do_not_change_the_result() -> None:
    np.testing.assert_array_equal(
        sources_of("x.npy", "--threads", 1), sources_of("x.npy", "--threads", 3)
    )


def test_a_fit_that_does_not_converge_says_so() -> None:
    report = separate("x.npy", pipeline="jade(max_iter=1)")
    assert not report["stages"][-1]["converged"] and "jade" in " ".join(report["notes"])


def test_a_plot_of_a_million_samples_is_small_and_shows_one_spike() -> None:
    x = np.tile(X, (50, 1)).astype("f4")
    x[750_000, 0] = 60
    np.save("x.npy", x)
    separate("x.npy", "--plot", "p.svg")
    assert Path("p.svg").stat().st_size < 200_000
    trace = next(p for p in ElementTree.parse("p.svg").getroot() if p.get("opacity"))
    steps = re.findall(r"[ml](-?\d+) (-?\d+)", trace.attrib["d"])
    across, down = np.array(steps, int).cumsum(axis=0).T
    assert (across[down.argmin()] - across.min()) / np.ptp(across) == pytest.approx(0.75, abs=0.005)


def test_long_work_shows_progress_on_a_terminal() -> None:
    np.save("x.npy", np.tile(X, (20, 1)))
    os.mkfifo("slow.f32")
    terminal, screen = pty.openpty()
    arguments = [BSS, "separate", "x.npy", "-p", "jade", "-o", "slow.f32"]
    with subprocess.Popen(arguments, stderr=screen, stdout=subprocess.DEVNULL) as process:
        os.close(screen)
        subprocess.run(["sh", "-c", "(head -c 1; sleep 0.4; cat) < slow.f32 > s.f32"], check=True)
    assert process.returncode == 0
    assert re.search(rb"writing +\[#+ +\] +\d+%", os.read(terminal, 10_000))
    assert run("separate", "x.npy", "-p", "jade").stderr == b""


@pytest.mark.parametrize(
    ("code", "cause", "arguments"),
    [
        (BAD_USE, "subcommand", []),
        (BAD_USE, "--help", ["separate", "x.npy", "--colour"]),
        (BAD_USE, "jade", ["separate", "x.npy", "-p", "jaed"]),
        (BAD_USE, ".csv", ["separate", "x.npy", "-o", "s.xlsx"]),
        (BAD_USE, ".svg", ["separate", "x.npy", "--plot", "p.png"]),
        (BAD_USE, "whiten", ["stages", "witen"]),
        (BAD_USE, "--channel-count", ["stream"]),
        (BAD_DATA, "rank", ["separate", "x.npy", "-p", "whiten(components=4)"]),
        (SYSTEM, "absent.csv", ["separate", "absent.csv"]),
        (SYSTEM, "absent/s.csv", ["separate", "x.npy", "-o", "absent/s.csv"]),
        (SYSTEM, "memory", ["separate", "x.npy", "--memory", "100"]),
    ],
)
def test_exit_codes(code: int, cause: str, arguments: list[str]) -> None:
    assert cause in refusal(code, *arguments)


def test_stages_come_from_the_tables() -> None:
    listing = run("stages").stdout.decode()
    tables = json.loads(run("stages", "--json").stdout)
    assert {"whiten", "cumulants", "jade", "oforia"} <= {table["name"] for table in tables}
    assert all(table["help"] in listing for table in tables)
    whiten = next(table for table in tables if table["name"] == "whiten")
    details = run("stages", "whiten").stdout.decode()
    assert all(f"{option['name']}={option['default']}" in details for option in whiten["options"])


def test_the_demo_separates_its_signals() -> None:
    printed = subprocess.check_output([BSS.with_name("bss-demo"), "demo.svg"], text=True)
    figures = np.array(re.findall(r"(\S+) dB +(\S+) dB", printed), float)
    assert figures.shape == (4, 2) and figures[:, 0].min() > 0 and figures[:, 1].max() < -25
    assert ElementTree.parse("demo.svg").getroot().tag.endswith("svg")

"""Nothing is lost, and nothing half done is left, when a run goes wrong."""

import csv
import json
import os
import resource
import signal
import subprocess
import time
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
    used,
    write_table,
)

X = mixture()[0]
OUTPUTS = ["s.csv", "s.npy", "s.wav", "s.flac", "s.edf", "s.bdf", "s.f32"]


@pytest.fixture(autouse=True)
def _recording(_in_empty_folder: None) -> None:
    np.save("x.npy", X)


@pytest.mark.parametrize("name", OUTPUTS[1:])
def test_a_truncated_file(name: str) -> None:
    separate("x.npy", "--rate", 250, "-o", name)
    os.truncate(name, Path(name).stat().st_size - 1001)
    message = refusal(BAD_DATA, "separate", name, "-n", 3, "-p", "jade", "-o", "out.csv")
    assert name in message and "truncated" in message


@pytest.mark.parametrize(
    ("name", "offset"), [("s.npy", 1), ("s.npy", 61), ("s.wav", 0), ("s.edf", 236), ("s.edf", 570)]
)
def test_an_altered_file(name: str, offset: int) -> None:
    separate("x.npy", "--rate", 250, "-o", name)
    with open(name, "r+b") as file:
        file.seek(offset)
        file.write(b"xx")
    assert name in refusal(BAD_DATA, "separate", name, "-o", "out.csv")


def test_a_truncated_or_altered_model() -> None:
    separate("x.npy", "--model", "m.json")
    text = Path("m.json").read_text()
    for damaged in (text[: len(text) // 2], text.replace("unmixing", "unmixed")):
        Path("m.json").write_text(damaged)
        assert "m.json" in refusal(BAD_DATA, "apply", "x.npy", "--model", "m.json", "-o", "s.csv")


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_full_disk_leaves_the_older_output_whole(name: str) -> None:
    arguments = ["separate", "x.npy", "-p", "jade", "--rate", 250, "-o", name]
    run(*arguments)
    older = Path(name).read_bytes()
    for room in (len(older) // 2, len(older) - 1):
        message = refusal(
            SYSTEM,
            *arguments,
            "--model=m.json",
            preexec_fn=lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
        assert f"cannot write {name}" in message and Path(name).read_bytes() == older


def start_long_run() -> subprocess.Popen[bytes]:
    """Returns once the input is open and the output begun."""
    np.save("x.npy", np.tile(X, (500, 1)))
    Path("s.csv").write_text("older")
    process = subprocess.Popen(
        [BSS, "separate", "x.npy", "-p", "jade", "-o", "s.csv"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(os.listdir()) == 2 and process.poll() is None:
        time.sleep(0.001)
    process.send_signal(signal.SIGSTOP)
    return process


def assert_nothing_changed() -> None:
    assert sorted(os.listdir()) == ["s.csv", "x.npy"] and Path("s.csv").read_text() == "older"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt(number: int) -> None:
    process = start_long_run()
    process.send_signal(number)
    process.send_signal(signal.SIGCONT)
    assert b"interrupted" in process.communicate()[1] and process.returncode == -number
    assert_nothing_changed()


def test_a_read_error_midway() -> None:
    process = start_long_run()
    os.truncate("x.npy", 20_000_000)
    process.send_signal(signal.SIGCONT)
    assert b"x.npy is truncated" in process.communicate()[1] and process.returncode == BAD_DATA
    assert_nothing_changed()


def test_an_output_may_not_be_an_input() -> None:
    os.symlink("x.npy", "soft.npy")
    os.link("x.npy", "hard.npy")
    for output in ("x.npy", "./x.npy", "soft.npy", "hard.npy"):
        assert "also an input" in refusal(BAD_USE, "separate", "x.npy", "-o", output)
    assert "also an input" in refusal(BAD_USE, "separate", "x.npy", "--model", "x.npy")
    assert "another output" in refusal(BAD_USE, "separate", "x.npy", "-os.csv", "--model=s.csv")


def test_a_replaced_output_keeps_its_permissions_and_its_link() -> None:
    Path("private.csv").touch(mode=0o600)
    os.symlink("private.csv", "s.csv")
    separate("x.npy", "-o", "s.csv")
    assert Path("s.csv").is_symlink() and Path("private.csv").stat().st_mode & 0o777 == 0o600
    assert Path("private.csv").read_text().startswith("source_1,")


def test_a_model_finds_its_channels_by_name() -> None:
    separate(write_table("a.csv", X, "Fp1,Cz,Oz"), "--model", "m.json", "-o", "a.npy")
    write_table("b.csv", X[:, [2, 1, 0, 1]], "Oz,other,Fp1,CZ")
    run("apply", "b.csv", "--model", "m.json", "-o", "b.npy")
    np.testing.assert_array_equal(np.load("b.npy"), np.load("a.npy"))
    write_table("c.csv", X, "Fp1,Pz,Oz")
    assert "lacks 'Cz'" in refusal(BAD_DATA, "apply", "c.csv", "--model", "m.json", "-o", "c.npy")
    write_table("d.csv", X, "a,b,c")
    assert "--channels" in refusal(BAD_DATA, "apply", "d.csv", "--model", "m.json", "-o", "d.npy")
    run("apply", "d.csv", "--model", "m.json", "--channels", "1-3", "-o", "d.npy")
    np.testing.assert_array_equal(np.load("d.npy"), np.load("a.npy"))


def test_names_stay_text() -> None:
    names = ["<b>&", "=1+1", "\x1b[31m"]
    write_table("x.csv", X, ",".join(names))
    assert used(separate("x.csv", "--model", "m.json", "--plot", "p.svg")) == names
    assert all(json.dumps(name) in Path("m.json").read_text() for name in names)
    labels = [text.text for text in ElementTree.parse("p.svg").findall("{*}text")]
    assert {"<b>&", "=1+1"} <= set(labels)
    assert b"\x1b" not in run("apply", "x.csv", "--model=m.json", "--remove=1", "-oy.csv").stdout
    with open("y.csv", newline="") as file:
        assert next(csv.reader(file))[:2] == ["<b>&", "'=1+1"]
    assert used(separate("y.csv")) == names

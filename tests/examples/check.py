"""Runs an example and judges what it prints.

Usage: check.py EXAMPLE COMMAND...
"""

import math
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

Matrix = list[list[float]]
SKIPPED = 77
WAVES = [[1 if t < 25 else -1, (t % 37 - 18) / math.sqrt(114)] for t in range(0, 50, 5)]


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}")


def parse(text: str) -> Matrix:
    return [[float(word) for word in line.split()] for line in text.splitlines() if line.strip()]


def output(*command: str | Path) -> Matrix:
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(text, end="")
    return parse(text)


def data(name: str) -> Path:
    path = Path(os.environ.get("BSS_DATA_DIR", "../shared")) / name
    if not path.exists():
        print(f"{path} is missing; set BSS_DATA_DIR")
        sys.exit(1 if "CI" in os.environ else SKIPPED)
    return path


def distance(a: Matrix, b: Matrix) -> float:
    """The largest difference between two rows, relative to their length."""
    return max(math.dist(p, q) / math.hypot(*q) for p, q in zip(a, b, strict=True))


def first(command: list[str]) -> None:
    require(distance(output(*command), WAVES) < 0.02, "a square wave and a sawtooth")


def live(command: list[str]) -> None:
    outputs = [list(column) for column in zip(*output(*command), strict=True)]
    for wave in zip(*WAVES, strict=True):
        signed = ([sign * value for value in y] for y in outputs for sign in (1, -1))
        require(min(distance([y], [list(wave)]) for y in signed) < 0.02, f"the wave {wave}")


def ranks(command: list[str]) -> None:
    require(distance(output(*command), [[2, 1], [1, -0.5]]) < 0.02, "the mixing matrix")


def beamforming(command: list[str]) -> None:
    found = sorted(row[0] for row in output(*command))
    errors = [abs(a - b) for a, b in zip(found, (-40, -10, 15, 45), strict=True)]
    require(max(errors) < 1, "every direction within one degree")


def beats(signal: list[float]) -> int:
    """Peaks of over half the largest, at least 40 samples apart."""
    threshold = max(map(abs, signal)) / 2
    high = [t for t, value in enumerate(signal) if abs(value) > threshold]
    return 1 + sum(later - earlier > 40 for earlier, later in zip(high, high[1:], strict=False))


def same_matrix(programs: list[str]) -> None:
    one, other = (output(program, data("data/ecg/foetal_ecg.dat")) for program in programs)
    require(distance(one, other) < 1e-12, "one matrix from both foetal examples")


def foetal(command: list[str]) -> None:
    path = data("data/ecg/foetal_ecg.dat")
    unmixing = output(*command, path)
    leads = [row[1:] for row in parse(path.read_text())]
    counts = []
    for row in unmixing:
        source = [sum(w * x for w, x in zip(row, sample, strict=True)) for sample in leads]
        mean = sum(source) / len(source)
        counts.append(beats([value - mean for value in source]))
    require(22 in counts and 14 in counts, f"the foetus's 22 beats and the mother's 14: {counts}")


def large_file(command: list[str]) -> None:
    unmixing = output(*command, data("data/eeg/eeglab_data.fdt"))
    for row in parse(data("reference/jade_unmixing_eeglab.txt").read_text()):
        nearest = min(
            distance([[sign * w for w in ours]], [row]) for ours in unmixing for sign in (1, -1)
        )
        require(nearest < 1e-3, f"the matrix of R's JADE, not {nearest} from it")


def unchecked_error(command: list[str]) -> None:
    result = subprocess.run(command, check=False, capture_output=True, text=True)
    require(
        result.returncode == 1 and "jade" in result.stderr, f"a stop with the message: {result}"
    )


CHECKS: list[Callable[[list[str]], None]]
CHECKS = [first, live, ranks, beamforming, foetal, same_matrix, large_file, unchecked_error]

if __name__ == "__main__":
    {check.__name__: check for check in CHECKS}[sys.argv[1]](sys.argv[2:])

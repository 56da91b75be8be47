"""large_file.py FILE CHANNELS fits raw interleaved float32 samples, a block at a time."""

import sys
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

import libbss

path, channels = sys.argv[1], int(sys.argv[2])


def blocks() -> Iterator[ArrayLike]:
    with open(path, "rb") as file:
        while data := file.read(4 * channels * 16_384):
            yield np.frombuffer(data, "<f4").reshape(-1, channels)


model = libbss.fit_source(blocks, "jade | oforia")
print(model.to_json())

"""The Python form of time_fits.c. Its first argument is `fit` or `ICA`."""

import sys
import time

import numpy as np

import libbss

interface, path, channels, _, fits, pipeline = sys.argv[1:]
x = np.fromfile(path).reshape(-1, int(channels))
estimator = libbss.ICA if interface == "ICA" else None
seconds = []
for _fit in range(int(fits)):
    start = time.perf_counter()
    if estimator:
        unmixing = estimator(pipeline=pipeline).fit(x).components_
    else:
        unmixing = libbss.fit(x, pipeline).unmixing
    seconds.append(time.perf_counter() - start)
print(*seconds, unmixing[0, 0])

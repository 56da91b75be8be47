"""The Python form of time_fits.c. Its first argument is `fit` or `ICA`."""

import sys
import time

import numpy as np

import libbss

interface, path, channels, _, fits = sys.argv[1:]
x = np.fromfile(path).reshape(-1, int(channels))
estimator = libbss.ICA if interface == "ICA" else None
seconds = []
for _fit in range(int(fits)):
    start = time.perf_counter()
    unmixing = estimator().fit(x).components_ if estimator else libbss.fit(x).unmixing
    seconds.append(time.perf_counter() - start)
print(*seconds, unmixing[0, 0])

"""Separates the foetal ECG recording whose path is given, and prints the unmixing matrix."""

import sys

import numpy as np

from libbss import ICA

x = np.loadtxt(sys.argv[1])[:, 1:]  # the first column is the time
ica = ICA(pipeline="jade | oforia")
sources = ica.fit_transform(x)
np.savetxt(sys.stdout, ica.components_)

"""clean_eeg.py IN.edf OUT_raw.fif removes eye blinks from a recording with a channel named Fpz."""

import sys

import mne
import numpy as np

import libbss

raw = mne.io.read_raw_edf(sys.argv[1], preload=True)
raw.rename_channels(lambda name: name.rstrip("."))
picks = mne.pick_types(raw.info, eeg=True, exclude="bads")

# Fit without slow drifts, and give weight 0 to the spans that are annotated as bad.
x = raw.copy().filter(1.0, None).get_data(picks, reject_by_annotation="NaN").T
good = ~np.isnan(x).any(axis=1)
model = libbss.fit(x, weights=good)

# Blinks are the component that follows the forehead most closely.
forehead = x[good, list(picks).index(raw.ch_names.index("Fpz"))]
blinks = np.abs(forehead @ model.transform(x[good])).argmax()

raw.apply_function(lambda data: model.remove(data.T, [blinks]).T, picks, channel_wise=False)
raw.save(sys.argv[2])

"""The last step of docs/eeg.md."""

import mne

raw = mne.io.read_raw_edf("S001R03.edf")
cleaned = mne.io.read_raw_edf("cleaned.edf")
print(cleaned.annotations)

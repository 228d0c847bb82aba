"""A function of the user's, for whatever MNE does not open."""

from pathlib import Path

import mne

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.files.user_code import load_function
from eegleak.signal.opened import Opened, RawOrEpochs, open_with

HOW_TO_READ = """Set dataset.reader: reader.py:read, with a function such as this in reader.py:
      import mne, scipy.io
      def read(path):
          microvolts = scipy.io.loadmat(path)["data"]  # (trials, channels, samples)
          info = mne.create_info(microvolts.shape[1], sfreq=128, ch_types="eeg")
          return mne.EpochsArray(microvolts * 1e-6, info)"""


def open_file(path: Path, reading: Reading) -> Opened:
    function = load_function(str(reading.reader))

    def read() -> RawOrEpochs:
        try:
            data = function(path)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:  # the user's own code can raise anything
            raise InputError(
                f"{path}: {reading.reader} failed ({type(error).__name__}: {error}). Correct it."
            ) from error
        if not isinstance(data, RawOrEpochs):
            raise InputError(
                f"{path}: {reading.reader} returned {type(data).__name__}. Return MNE's Raw or "
                "Epochs, as made by mne.io.RawArray or mne.EpochsArray."
            )
        return data.drop_bad() if isinstance(data, mne.BaseEpochs) else data

    opened = open_with(path, read)
    if isinstance(opened.data, mne.io.BaseRaw) and opened.data.first_samp:
        # Only a FIF file can start later than its sample 0.
        files = [f for f in (*opened.data.filenames[:1], path) if f and ".fif" in Path(f).suffixes]
        stored = mne.io.read_raw_fif(files[0], allow_maxshield="yes").first_time if files else 0
        opened.cropped = max(0.0, opened.data.first_time - stored)
    return opened

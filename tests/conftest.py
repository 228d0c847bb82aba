import gc
import os

# Tests run two at a time, and threads would only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MNE_LOGGING_LEVEL", "ERROR")

import pytest

gc.set_threshold(50_000)  # as in the workers


@pytest.fixture(autouse=True)
def _own_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

# The problems here are small, and the tests run in several processes.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")
os.environ.setdefault("MPLBACKEND", "Agg")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture
def examples(tmp_path, monkeypatch):
    """A copy of the examples, as the working directory."""
    copy = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(copy)
    return copy

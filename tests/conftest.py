import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder that holds `ycb/`, `depth/` and `paths/`."""
    folder = os.environ.get("GAPRL_DATA")
    if not folder:
        pytest.skip("GAPRL_DATA does not name a folder of scanned objects and real depth frames")
    return Path(folder).resolve()

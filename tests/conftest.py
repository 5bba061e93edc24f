import os
from pathlib import Path

# As in the workflow. It also keeps two test processes from fighting over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

SHARED = Path(os.getenv("EARNKEEP_TEST_DATA", Path(__file__).parents[2] / "shared/data"))


@pytest.fixture(scope="session")
def shared_data():
    """Reference tables that are not ours to bundle."""

    def locate(name):
        if not (SHARED / name).exists():
            pytest.skip(f"{name} is not in {SHARED}; set EARNKEEP_TEST_DATA")
        return SHARED / name

    return locate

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


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A folder with one whole run in it. Its users share an xdist group, so it is built once."""
    from runs import Folder

    folder = Folder.new(tmp_path_factory.mktemp("built"))
    folder.output = folder.run("-j8")
    return folder


@pytest.fixture
def folder(built, tmp_path):
    """A copy of `built` that a test may change."""
    return built.copy(tmp_path / "copy")

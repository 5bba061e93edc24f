import os
from pathlib import Path

# As in the workflow. It also keeps two test processes from fighting over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["SCIPY_ARRAY_API"] = "1"  # or scikit-learn skips one of its estimator checks

import pytest

SHARED = Path(os.getenv("EARNKEEP_TEST_DATA", Path(__file__).parents[2] / "shared/data"))


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("no_skips") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, though all that they need should be here.")
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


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

import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from runs import ROOT, homes
from test_layers import MODULES, imports

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def ranges(lines):
    return {canonicalize_name(r.name): r.specifier for r in map(Requirement, lines)}


def pins(name):
    lines = (ROOT / "envs" / name).read_text().splitlines()
    return {name: next(iter(pin)).version for name, pin in ranges(lines).items()}


def test_the_conda_environment_lists_the_projects_dependencies():
    python, _, pip = yaml.safe_load((ROOT / "envs/earnkeep.yaml").read_text())["dependencies"]
    assert python == f"python{PROJECT['requires-python']}"
    assert pip["pip"] == PROJECT["dependencies"]


def test_what_is_declared_is_what_is_imported():
    tops = {name[0] for module in MODULES for name in imports(module)}
    outside, homes = tops - sys.stdlib_module_names - {"earnkeep"}, packages_distributions()
    imported = {canonicalize_name(homes[top][0]) for top in outside}
    assert imported == ranges(PROJECT["dependencies"]).keys()


def test_the_pins_satisfy_the_project():
    run, dev, extras = (
        pins("requirements.txt"),
        pins("requirements-dev.txt"),
        PROJECT["optional-dependencies"],
    )
    assert run.items() <= dev.items()
    assert all(run[name] in allowed for name, allowed in ranges(PROJECT["dependencies"]).items())
    assert ranges(extras["test"] + extras["lint"]).keys() <= dev.keys()


@pytest.mark.wheel
def test_an_installed_wheel_runs_the_main_job_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def call(*command, **options):
        return subprocess.run(
            command, check=True, stdout=subprocess.PIPE, text=True, **options
        ).stdout

    call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)  # through the sdist
    call(sys.executable, "-m", "venv", tmp_path / "venv")
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    held = zipfile.ZipFile(wheel).namelist()
    assert [name for name in held if name.endswith(("LICENSE", ".csv"))] == [
        f"earnkeep-{PROJECT['version']}.dist-info/licenses/LICENSE"
    ]
    call(
        tmp_path / "venv/bin/pip", "install", "--quiet", "-c", ROOT / "envs/requirements.txt", wheel
    )
    (work := tmp_path / "work").mkdir()
    homes().to_csv(work / "houses.csv", index=False)
    output = call(
        tmp_path / "venv/bin/earnkeep", "run", "houses.csv", "--target", "price", cwd=work
    )
    assert "houses: Keep 7 of 8 columns" in output
    assert (work / "results/houses/report.html").exists()

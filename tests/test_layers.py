"""Each part of the library imports only from those below it."""

import ast
import subprocess
import sys

import pytest
from runs import ROOT

PACKAGE = ROOT / "src/earnkeep"
LAYERS = [
    "__main__",
    "cli",
    "pipeline starter __init__",
    "estimators",
    "analysis api",
    "report",
    "answer",
    "lessons",
    "selection",
    "model",
    "data",
    "reading linear",
    "catalogue provenance study words",
    "config",
    "names table_files scratch",
    "errors",
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer.split()}
MODULES = sorted(PACKAGE.rglob("*.py"))


def imports(module):
    for node in ast.walk(ast.parse(module.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def part_of(module):
    return module.relative_to(PACKAGE).parts[0].removesuffix(".py")


@pytest.mark.parametrize("part", sorted({part_of(module) for module in MODULES}))
def test_imports_point_downwards_and_only_the_pipeline_knows_snakemake(part):
    names = [name for module in MODULES if part_of(module) == part for name in imports(module)]
    used = {name[1] for name in names if name[0] == "earnkeep"} - {part}
    assert [other for other in used if DEPTH[other] <= DEPTH[part]] == []
    assert part == "pipeline" or not [name for name in names if name[0].startswith("snakemake")]


def test_a_job_starts_without_the_numerical_libraries():
    """A named tuple or dataclass would load a lazy import that its annotations mention."""
    probe = "import sys, earnkeep.pipeline.job; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert "earnkeep.analysis" in loaded
    assert not {"numpy", "pandas", "scipy"}.intersection(loaded)

"""Digests of the code and the data that a job depends on, which Snakemake does not track."""

import ast
import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from earnkeep.catalogue import FIGURES
from earnkeep.pipeline import paths
from earnkeep.pipeline.steps import Step
from earnkeep.provenance import LIBRARIES, sha256, version
from earnkeep.table_files import files_of

PACKAGE = Path(__file__).resolve().parents[1]
# Every job loads these two, but depends only on the parts that it uses.
ANALYSIS, CATALOGUE = PACKAGE / "analysis.py", PACKAGE / "catalogue.py"
# A pattern, since parsing every module would double the time of a run with nothing to do.
IMPORT = re.compile(rb"(?m)^ *(?:lazy )?(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))")
HASH_UP_TO = 2**25


def step(step: Step) -> tuple[str, set[str]]:
    """As `code`, for a job and the methods of `Analysis` behind its results."""
    methods, made = _methods(), {"factored" if k[0] == "shard" else k[0] for k in step.makes}
    # A saved result is a file, so its own code matters only to the step that makes it.
    used, waiting = set[str](), list(made)
    while waiting:
        if (name := waiting.pop()) in methods and name not in used:
            used.add(name)
            asked = re.findall(r"self\.(\w+)", methods[name].decode())
            waiting += [other for other in asked if other not in {*paths.FILES, "figure"}]
    sources = [PACKAGE / "pipeline/job.py"]
    for name, *arguments in step.makes:
        if name == "figure":
            sources.append(PACKAGE / f"report/figures/{FIGURES[arguments[0]].module}.py")
        elif name == "page":
            sources += [CATALOGUE, *(PACKAGE / "report/templates").glob("*.*")]
    return code(*map(_read, sources), *(methods[name] for name in used))


def code(*sources: bytes) -> tuple[str, set[str]]:
    """A digest of `sources` and every module that they import, and the libraries that they use."""
    seen, libraries, waiting = set[bytes](), set[str](), list(sources)
    while waiting:
        if (source := waiting.pop()) not in seen:
            seen.add(source)
            modules, outside = _imports(source)
            waiting += modules
            libraries |= outside
    return hashlib.sha256(b"".join(sorted(map(_digest, seen)))).hexdigest(), libraries


def versions(libraries: Iterable[str], environment: Path | None) -> dict[str, str]:
    """Jobs that run in a conda `environment` do not use the libraries of this process."""
    if environment:
        return {environment.name: sha256(environment)}
    return {name: version(name) for name in sorted(libraries)}


def table(path: Path) -> str | None:
    """Its content if it is small; else what changes whenever it is written or replaced."""
    if not (parts := {part.relative_to(path): part.stat() for part in files_of(path)}):
        return None
    if sum(status.st_size for status in parts.values()) <= HASH_UP_TO:
        return sha256(path)
    marks = [(str(name), s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in parts.items()]
    return _digest(ascii(marks).encode()).hex()


@cache
def _methods() -> dict[str, bytes]:
    """The source of each method of `Analysis`, after the imports of the names that it calls."""
    source = _read(ANALYSIS)
    lines, module = source.splitlines(), ast.parse(source).body
    (analysis,) = (c for c in module if isinstance(c, ast.ClassDef) and c.name == "Analysis")
    imports = {
        alias.asname or alias.name: f"from {statement.module} import {alias.name}".encode()
        for statement in module
        if isinstance(statement, ast.ImportFrom)
        for alias in statement.names
    }

    def with_imports(method: ast.FunctionDef) -> bytes:
        nodes = (node for statement in method.body for node in ast.walk(statement))
        used = sorted({node.id for node in nodes if isinstance(node, ast.Name)} & imports.keys())
        own = lines[method.lineno - 1 : method.end_lineno]
        return b"\n".join([*(imports[name] for name in used), *own])

    return {m.name: with_imports(m) for m in analysis.body if isinstance(m, ast.FunctionDef)}


@cache
def _imports(source: bytes) -> tuple[list[bytes], set[str]]:
    modules, libraries = [], set()
    for origin, members, plain in IMPORT.findall(source):
        top, *inner = (origin or plain).decode().split(".")
        if top in LIBRARIES:
            libraries.add(LIBRARIES[top])
        elif top == "earnkeep":
            home = PACKAGE.joinpath(*inner)
            modules += [home.with_suffix(".py"), home / "__init__.py"] if inner else []
            for member in re.findall(r"\w+", members.decode()):
                modules += [home / f"{member}.py", home / member / "__init__.py"]
    return [_read(module) for module in set(modules) - {ANALYSIS, CATALOGUE}], libraries


@cache
def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


@cache
def _digest(source: bytes) -> bytes:
    return hashlib.sha256(source).digest()

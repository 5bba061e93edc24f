"""The process behind `warm.Server`: imports what most jobs need, then forks once for each."""

import gc
import multiprocessing
import runpy
import signal
import socket
import sys
from importlib import import_module
from multiprocessing.connection import Connection

import pyarrow as pa

# Not numba or scikit-learn: they are slow to import, and only some selectors use them.
PRELOADED = (
    "earnkeep.pipeline.inputs",
    "earnkeep.report.figures.panels",
    "earnkeep.answer.decision",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_svg",
    "pyarrow.dataset",
    "pyarrow.parquet",
    "scipy.special",
    "snakemake.iocontainers",
)


def serve() -> None:
    """Standard input is a socket, which brings a line to each new job."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Snakemake reports an interruption, once
    for name in PRELOADED:
        import_module(name)
    gc.freeze()  # or each job's collector would touch, and so copy, every page
    requests = socket.socket(fileno=sys.stdin.fileno())
    fork = multiprocessing.get_context("fork")
    while handles := socket.recv_fds(requests, bufsize=1, maxfds=1)[1]:
        with Connection(handles[0]) as line:
            fork.Process(target=_run, args=[line]).start()


def _run(line: Connection) -> None:
    script, snakemake = line.recv()
    pa.set_cpu_count(snakemake.threads)
    has_succeeded = False
    try:
        runpy.run_path(script, {"snakemake": snakemake}, "__main__")
        has_succeeded = True
    finally:
        line.send(has_succeeded)


if __name__ == "__main__":
    serve()

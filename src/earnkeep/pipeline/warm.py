"""Local jobs that start with their libraries already imported.

Snakemake gives each `script:` a new interpreter, whose imports take longer than most jobs. Here
one server imports them once, and forks for each job. A job is still a process of its own, and the
rules are still plain `script:` rules, which a cluster or a conda environment runs as usual.
"""

import atexit
import inspect
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.iocontainers import Snakemake

ELSEWHERE = ("conda_env", "container_img", "env_modules", "shadow_dir")
FIELDS = ("input", "output", "params", "wildcards", "threads", "resources", "log", "config")
# A pool of threads does not survive a fork, and BLAS would start one on import.
ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "GOTO", "MKL", "NUMEXPR")}


def warmed(script: Callable[..., None], workflow: Any) -> Callable[..., None]:
    """What takes the place of Snakemake's `script`, the function behind that directive."""
    # A cluster job has too few scripts to gain, and only on Linux is a fork this safe.
    if not workflow.is_main_process or sys.platform != "linux":
        return script
    server, signature = Server(), inspect.signature(script)

    def run(*arguments: Any) -> None:
        job = signature.bind(*arguments).arguments
        path = Path(str(job["basedir"]), job["path"])
        if path.suffix != ".py" or any(job[place] for place in ELSEWHERE):
            return script(*arguments)
        fields = [job[name] for name in (*FIELDS, "rulename", "bench_iteration")]
        return server.run(path, Snakemake(*fields))

    return run


class Server:
    """Starts with the first job, so that a run with nothing to do never pays for it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, script: Path, snakemake: Any) -> None:
        """Each job has a line of its own, on which it says whether it has succeeded."""
        ours, theirs = Pipe()
        with ours:
            try:
                with theirs, self._lock:
                    if self._process is None or self._process.poll() is not None:
                        self._start()
                    socket.send_fds(self._requests, [b"."], [theirs.fileno()])
                ours.send((str(script), snakemake))
                has_succeeded = ours.recv()
            except (EOFError, ConnectionError):
                raise WorkflowError(f"{script.name} was killed. Did memory run out?") from None
        if not has_succeeded:
            raise subprocess.CalledProcessError(1, script.name)

    def _start(self) -> None:
        self._requests, theirs = socket.socketpair()
        command = [sys.executable, "-P", "-m", "earnkeep.pipeline.fork_server"]
        with theirs:
            self._process = subprocess.Popen(
                command, stdin=theirs.fileno(), env=os.environ | ONE_THREAD
            )
        atexit.register(self._process.wait)
        atexit.register(self._requests.close)  # runs first, and tells the server to end

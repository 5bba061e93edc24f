"""One run of the Snakefile, from its config to its last word."""

import atexit
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod
lazy import psutil

from earnkeep.errors import InputError
from earnkeep.pipeline import REFUSED, config_file, files, folders
from earnkeep.pipeline.console import Console, show_answer
from earnkeep.pipeline.plan import Plan
from earnkeep.pipeline.resolve import Request, resolve
lazy from earnkeep.reading.download import download

INTERRUPTED = f"{REFUSED}interrupted. The same command goes on from here."
# Snakemake puts `--config` on a cluster job's command line, where the shell acts on these.
UNSAFE = re.compile(r"""[$`'"\\]""")


class Run:
    """Of `workflow` it reads only the settings that Snakemake's API takes."""

    def __init__(self, workflow: Any, root: Path, config: dict[str, Any]) -> None:
        """Gives `config` every setting, so that a rule of the user's finds it there."""
        output, in_charge = workflow.output_settings, workflow.is_main_process
        conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        is_live = in_charge and not output.dryrun
        self._has_started = False
        self._console = Console(logger, is_brief=is_live and not output.verbose)
        self._words = config_file.with_nulls(workflow.config_settings.config)
        with _plainly():
            given = config_file.load(*workflow.config_settings.configfiles)
            request = resolve(root, config_file.merge(given, self._words))
            if is_live:
                _fetch_missing(request)
            self.plan = Plan(root, request, in_charge=in_charge, conda=conda)
        config.update(request.config)
        if is_live:
            signal.signal(signal.SIGTERM, lambda *_: _stop(INTERRUPTED))
            atexit.register(self._at_exit)

    def start(self) -> None:
        self._has_started = True
        # Snakemake's own handler can wait for ever on a lock that its thread holds.
        signal.signal(signal.SIGTERM, self._interrupt)
        if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
            signal.signal(signal.SIGINT, self._interrupt)
        with _plainly():
            if self._console.is_on_cluster and any(map(UNSAFE.search, _texts(self._words))):
                raise InputError(
                    "--config cannot take quotes, $, ` or \\ to a cluster."
                    " Use `earnkeep run`, or put the setting in a --configfile."
                )
            self.plan.start()

    def finish(self) -> None:
        """Give the answer for each dataset that is now built whole."""
        self._console.end_bar()
        for thread in threading.enumerate():  # the scheduler's would hold up the exit for a second
            if isinstance(thread, threading.Timer):
                thread.cancel()
        for rule in self.plan.rules:
            rule.sign_touched()
        self.plan.drop_stale()
        for name in self.plan.answered():
            folders.drop_outdated(name, self.plan.everything(name))
            show_answer(name)
        for name in self.plan.absent:
            print(f"\n{name} is not downloaded. To get it: snakemake -j8 --config 'run=[{name}]'")

    def fail(self) -> None:
        self._console.end_bar()
        self.plan.drop_stale()
        if self._console.refusals:
            self._console.is_silenced = True
            _stop("\n".join(self._console.refusals))
        self._console.release()

    def _at_exit(self) -> None:
        """Snakemake calls no handler when there is nothing to do."""
        console = self._console
        if console.has_errors and not console.is_silenced:
            console.release()
        elif console.is_executing and not self._has_started:
            console.say_why_idle()
            self.finish()

    def _interrupt(self, *_: object) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: None)
        self._console.refusals, self._console.is_silenced = {INTERRUPTED: None}, True
        for _attempt in range(10):  # a job may be about to start
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    child.terminate()
            time.sleep(0.1)
        # Snakemake's scheduler catches this and cancels a cluster's jobs. Elsewhere it is printed.
        raise SystemExit(f"\n{INTERRUPTED}")


def _fetch_missing(request: Request) -> None:
    """Not a rule's work: Snakemake deletes outputs, and a user's table is never deleted."""
    for name, path in request.files.items():
        if (dataset := request.datasets[name]).url and not path.exists():
            content = download(dataset.url, str(path), dataset.sha256, dataset.download_seconds)
            files.write(path, content)


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return [text for item in items for text in _texts(item)]
    return [str(value)]


@contextmanager
def _plainly() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        _stop(f"{REFUSED}{error}")
    except OSError as error:
        _stop(f"{REFUSED}cannot use {error.filename or 'this folder'}: {error.strerror}")


def _stop(message: str) -> NoReturn:
    print(f"\n{message}", file=sys.stderr)
    sys.exit(1)

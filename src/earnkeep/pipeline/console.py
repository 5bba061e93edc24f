"""What the user reads in the terminal: a plain refusal, or the answer."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from earnkeep.errors import InputError
from earnkeep.pipeline import catalogue, config_file, folders
from earnkeep.pipeline.job import REFUSED
from earnkeep.pipeline.plan import Plan

INTERRUPTED = f"{REFUSED}interrupted. The same command goes on from here."
CHATTER_EVENTS = ("job_info", "group_info", "job_started", "job_finished", "resources_info")
CHATTER = (
    "Select jobs",
    "Using shell",
    "Conda environments",
    "Group jobs",
    "Assuming unrestricted",
)


class Console(logging.Filter):
    """Makes the plan, and stands between Snakemake's log and the user."""

    def __init__(self, workflow: Any) -> None:
        from snakemake.logging import logger

        super().__init__()
        self._workflow = workflow
        self._refusals: dict[str, None] = {}
        with _plainly():
            for path in workflow.config_settings.configfiles:
                config_file.refuse_repeated_keys(path)
            root, given = Path(workflow.basedir), workflow.config_settings.overwrite_config
            self.plan = Plan(root, given, in_charge=workflow.is_main_process)
        # The log file keeps everything, and so does the terminal under -n or --verbose.
        output = workflow.output_settings
        if workflow.is_main_process and not (output.dryrun or output.verbose):
            for handler in logger.handlers:
                if handler.name == "DefaultStreamHandler":
                    handler.addFilter(self)

    def start(self) -> None:
        dag = self._workflow.dag
        with _plainly():
            self.plan.fetch_missing()
            for job in dag.jobs:
                if job.name == "columns" and not dag.needrun(job):
                    self.plan.check_names(job.wildcards.dataset)

    def finish(self) -> None:
        """Give the answer for each dataset that is now built whole."""
        for name in self._built_whole():
            folders.drop_outdated(name, catalogue.everything(name, self.plan.datasets[name]))
            results = Path("results", name)
            print(f"\n{(results / 'work/test_summary.txt').read_text(encoding='utf-8')}")
            print(f"  Report   {results / 'report.html'}\n  Figures  {Path('figures', name)}/")
            print(f"  Model    {results / 'decisions/main/model.json'}")
        for name in self.plan.absent:
            print(f"\n{name} is not downloaded. To get it: snakemake -j8 --config 'run=[{name}]'")

    def fail(self) -> None:
        if self._refusals:
            _stop("\n".join(self._refusals))

    def filter(self, record: logging.LogRecord) -> bool:
        message, event = str(record.msg), str(getattr(record, "event", "")).lower()
        if message.startswith("Nothing to be done"):
            self.finish()  # Snakemake calls no handler in that case
        if message.startswith("Terminating processes on user request"):
            self._refusals[INTERRUPTED] = None
        if record.levelno < logging.ERROR:
            is_chatter = event.endswith(CHATTER_EVENTS) or message.startswith(CHATTER)
            return not is_chatter and not self._refusals
        for log in map(Path, getattr(record, "log", None) or []):
            text = log.read_text(encoding="utf-8", errors="replace") if log.is_file() else ""
            if REFUSED in text:
                self._refusals[text[text.index(REFUSED) :].strip()] = None
                return False
        if INTERRUPTED in self._refusals:
            return False
        # That a script has failed says nothing that its log does not.
        return hasattr(record, "log") or not (self._refusals or "exit status 1." in message)

    def _built_whole(self) -> list[str]:
        reported = {
            job.wildcards.dataset for job in self._workflow.dag.jobs if job.name == "report"
        }
        return [name for name in self.plan.datasets if name in reported]


@contextmanager
def _plainly() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        _stop(f"{REFUSED}{error}")
    except OSError as error:
        _stop(f"{REFUSED}cannot use {error.filename or 'this folder'}: {error.strerror}")


def _stop(message: str) -> None:
    print(f"\n{message}", file=sys.stderr)
    sys.exit(1)

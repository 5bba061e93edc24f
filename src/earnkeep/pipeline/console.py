"""What the user reads in the terminal: progress, then the answer or a plain refusal."""

import logging
import sys
from collections.abc import Iterable
from pathlib import Path

from snakemake_interface_logger_plugins.common import LogEvent

from earnkeep.pipeline import REFUSED

BAR_WIDTH, PLAIN_LINES = 30, 4


class Console(logging.Filter):
    """Stands between Snakemake's log and the terminal, and goes by each record's event and level.

    The log file keeps everything, and so does the terminal unless it `is_brief`.
    """

    def __init__(self, logger: logging.Logger, *, is_brief: bool) -> None:
        super().__init__()
        self.refusals: dict[str, None] = {}
        self.is_executing = self.is_on_cluster = self.has_errors = self.is_silenced = False
        self._is_brief, self._lines, self._has_bar = is_brief, 0, False
        self._last_note = ""
        self._held: list[logging.LogRecord] = []
        streams = (h for h in logger.handlers if isinstance(h, logging.StreamHandler))
        self._terminals = [h for h in streams if not isinstance(h, logging.FileHandler)]
        for handler in self._terminals:
            handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        event = getattr(record, "event", None)
        self.is_executing |= event == LogEvent.WORKFLOW_STARTED
        self.is_on_cluster |= event == LogEvent.RESOURCES_INFO and hasattr(record, "nodes")
        self.has_errors |= record.levelno >= logging.ERROR
        is_refusal = event == LogEvent.JOB_ERROR and self._note_refusal(getattr(record, "log", []))
        if not self._is_brief or not self.is_executing:
            return True
        if is_refusal or self.is_silenced:
            return False
        if event == LogEvent.PROGRESS:
            self._show_progress(vars(record)["done"], vars(record)["total"])
        elif event == LogEvent.JOB_ERROR or (
            record.levelno == logging.WARNING and not self.refusals
        ):
            self.end_bar()
            return True
        elif record.levelno >= logging.ERROR:
            self._held.append(record)  # that a script has failed may turn out to be a refusal
        elif event is None:
            self._last_note = record.getMessage()
        return event == LogEvent.SHELLCMD

    def release(self) -> None:
        """Show the errors that were held back, and any that follow."""
        self.end_bar()
        self._is_brief = False
        while self._held:
            record = self._held.pop(0)
            for handler in self._terminals:
                handler.handle(record)

    def say_why_idle(self) -> None:
        if self._last_note:
            print(self._last_note, file=sys.stderr)

    def end_bar(self) -> None:
        if self._has_bar:
            print(file=sys.stderr)
        self._has_bar = False

    def _note_refusal(self, logs: Iterable[str]) -> bool:
        for log in map(Path, logs):
            text = log.read_text(encoding="utf-8", errors="replace") if log.is_file() else ""
            if REFUSED in text:
                self.refusals[text[text.index(REFUSED) :].strip()] = None
                return True
        return False

    def _show_progress(self, done: int, total: int) -> None:
        count = f"{done} of {total} steps"
        if sys.stderr.isatty():
            self._has_bar, bar = True, "#" * (BAR_WIDTH * done // total)
            print(f"\r[{bar:{BAR_WIDTH}}] {count}", end="", file=sys.stderr, flush=True)
        elif (lines := PLAIN_LINES * done // total) > self._lines:
            self._lines = lines
            print(count, file=sys.stderr, flush=True)


def show_answer(name: str) -> None:
    results = Path("results", name)
    print(f"\n{(results / 'work/test_summary.txt').read_text(encoding='utf-8')}")
    print(f"  Report   {results / 'report.html'}\n  Figures  {Path('figures', name)}/")
    print(f"  Model    {results / 'decisions/main/model.json'}")

"""What every script needs: its settings, its inputs as objects, and a log."""

import errno
import gc
import logging
import sys
from functools import reduce
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from earnkeep.errors import InputError
from earnkeep.pipeline import files

if TYPE_CHECKING:
    from earnkeep.config import Dataset, Decision

REFUSED = "earnkeep: "  # starts the line of a log that is meant for the user
NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


class Job:
    """Wraps a script's `snakemake` object. Inside `with`, failures go to the rule's log."""

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output = snakemake.input, snakemake.output
        self.wildcards = snakemake.wildcards
        self._log = Path(snakemake.log[0])
        self.params: dict[str, Any] = files.read(self.input.settings)

    def __enter__(self) -> Self:
        gc.freeze()  # a short job would otherwise spend a tenth of its time tracing its imports
        logging.basicConfig(
            filename=self._log, filemode="w", format="%(message)s", encoding="utf-8", force=True
        )
        logging.getLogger("earnkeep").setLevel(logging.INFO)
        logging.captureWarnings(True)
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if error is None:
            return
        if isinstance(error, InputError):
            logging.error("%s%s: %s", REFUSED, self.wildcards.dataset, error)
        elif isinstance(error, OSError) and error.errno in NO_ROOM:
            logging.error("%sthere is no room to write %s.", REFUSED, self.output[0])
        else:
            logging.error("The job failed.", exc_info=error)
        sys.exit(1)

    @property
    def settings(self) -> "Dataset":
        """Only what the rule declares. Reading any other is an error, not a stale result."""
        from earnkeep.config import Dataset

        declared = self.params["settings"]
        placeholders = {"target": "", "path": None if declared.get("synthetic") else ""}
        return _restricted(Dataset.model_validate(placeholders | declared), declared)

    @property
    def decision(self) -> "Decision":
        from earnkeep.config import Decision

        return Decision.model_validate(self.params["decision"])

    def read(self, name: str) -> Any:
        return files.read(self.input[name])

    def read_all(self) -> dict[str, Any]:
        """Every input but the settings. A name such as `a/b` gives a nested dict."""
        found: dict[str, Any] = {}
        for name in self.input.keys():  # noqa: SIM118 (iterating gives the paths)
            *outer, last = name.split("/")
            if name != "settings":
                reduce(lambda inner, key: inner.setdefault(key, {}), outer, found)[last] = (
                    self.read(name)
                )
        return found

    def write(self, **contents: Any) -> None:
        for name, content in contents.items():
            files.write(self.output[name], content)

    def save(self, findings: tuple[dict[str, Any], dict[str, Any]]) -> None:
        tables, facts = findings
        self.write(**tables, facts=facts)


def _restricted(settings: Any, declared: dict[str, Any]) -> Any:
    for name, value in list(vars(settings).items()):
        if name not in declared:
            del vars(settings)[name]
        elif hasattr(value, "model_fields_set"):
            _restricted(value, declared[name])
    return settings

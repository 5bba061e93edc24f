"""The command behind every rule. Most jobs are short, so starting and ending them is made cheap."""

import gc
import os
import signal
import sys
from pathlib import Path

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the run says so, and no job adds a traceback
    gc.set_threshold(200_000)  # imports make many objects, and no garbage
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # to look for them reads every package's metadata
    sys.path.append(str(Path(__file__).parents[2]))  # a conda environment has only our libraries

    from earnkeep.pipeline.job import run

    os._exit(0 if run(*sys.argv[1:]) else 1)  # every file is closed by now

# The plan of this run. From here on, `config` holds every setting.

import os
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# A checkout runs its own library, whether or not that is installed.
ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))
    search_path = filter(None, [sys.path[0], os.getenv("PYTHONPATH")])
    os.environ.update(PYTHONPATH=os.pathsep.join(search_path))

from earnkeep.pipeline.run import Run

this_run = Run(workflow, ROOT, config)
plan = this_run.plan

"""python -m benchmarks [PART ...] prints the tables of docs/benchmarks.md.

`commands:NAME` runs one of `commands.BENCHMARKS` alone.
"""

import sys
from importlib import import_module

TIMED = ["fits", "functions", "subsets", "commands"]
MEASURED = ["accuracy", "calibration", "spoiled"]


def _seconds(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _ratio(ratio: float) -> str:
    if ratio < 1:
        return f"{1 / ratio:.3g}× its time"
    return f"{ratio:,.{1 if ratio < 10 else 0}f}× faster"


for wanted in sys.argv[1:] or TIMED + MEASURED:
    part, *only = wanted.split(":")
    if part not in TIMED + MEASURED:
        sys.exit(f"choose from: {', '.join(TIMED + MEASURED)}")
    module = import_module(f"benchmarks.{part}")
    if part in MEASURED:
        for line in module.report():
            print(line, flush=True)
        continue
    print("| Work | Peer | Ours | Peer's | Ratio |\n|---|---|---|---|---|")
    for work, peer, ours, theirs, in_bytes in module.compare(*only):
        if in_bytes:
            amounts = [f"{size / 1e6:,.0f} MB" for size in (ours, theirs)]
            cells = [work, peer, *amounts, f"{ours / theirs:.2f}× its size"]
        else:
            cells = [work, peer, _seconds(ours), _seconds(theirs), _ratio(theirs / ours)]
        print(f"| {' | '.join(cells)} |", flush=True)

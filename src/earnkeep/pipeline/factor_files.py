"""The factors of a job's blocks of rows, in one of NumPy's archives."""

import json
from collections.abc import Iterator

import numpy as np

from earnkeep.linear.stack import Factor
from earnkeep.model.prepare import Term
from earnkeep.model.verbatim import Verbatim
from earnkeep.pipeline.files import atomic
from earnkeep.selection.factors import Block


def write_blocks(path: str, blocks: list[Block]) -> None:
    about = [(b.verbatim.terms, b.sets, b.factor.rows, b.factor.weight) for b in blocks]
    arrays = (np.vstack([block.factor.means, block.factor.root]) for block in blocks)
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(file, *arrays, about=np.frombuffer(json.dumps(about).encode(), np.uint8))


def read_blocks(path: str) -> Iterator[Block]:
    with np.load(path) as stored:
        for at, (terms, sets, rows, weight) in enumerate(json.loads(stored["about"].tobytes())):
            lines, verbatim = stored[f"arr_{at}"], Verbatim([Term(*term) for term in terms])
            yield Block(verbatim, Factor(lines[1:], lines[0], rows, weight), sets)

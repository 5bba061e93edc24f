"""Add the column that raises R² most, and repeat."""

import numpy as np

from earnkeep.linear.criteria import PERFECT, TIE
from earnkeep.selection.design import Design
from earnkeep.selection.path import Path


def forward(design: Design) -> Path:
    return Path.nested(design, forward_order(design))


def forward_order(design: Design) -> np.ndarray:
    model = design.fitter.additions(design.blocks, design.kept)
    sizes, room = design.blocks.sizes, design.search.max_terms or np.inf
    room -= sizes[model.order].sum()
    largest, max_rank = design.largest_k, design.problem.max_rank
    while len(model.order) < largest and model.basis.rank <= max_rank and room > 0:
        shares = np.where(model.waiting, model.gains() / max(model.rss, PERFECT), -1)
        model.add(int(np.argmax(shares >= shares.max() - TIE)))
        room -= sizes[model.order[-1]]
    return np.array(model.order, dtype=int)

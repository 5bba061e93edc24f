"""Add the column that raises R² most, and repeat."""

import numpy as np

from earnkeep.linear.criteria import PERFECT, TIE
from earnkeep.selection.design import Design
from earnkeep.selection.fitter import Growing
from earnkeep.selection.path import Path


def forward(design: Design) -> Path:
    model = _grown(design)
    return Path.nested(design, np.array(model.order, dtype=int), model.basis)


def forward_order(design: Design) -> np.ndarray:
    return np.array(_grown(design).order, dtype=int)


def _grown(design: Design) -> Growing:
    model = design.fitter.additions(design.blocks, design.kept)
    sizes, room = design.blocks.sizes, design.search.max_terms or np.inf
    room -= sizes[model.order].sum()
    largest, max_rank = design.largest_k, design.problem.max_rank
    while len(model.order) < largest and model.basis.rank <= max_rank and room > 0:
        shares = np.where(model.waiting, model.gains() / max(model.rss, PERFECT), -1)
        model.add(int(np.argmax(shares >= shares.max() - TIE)))
        room -= sizes[model.order[-1]]
    return model

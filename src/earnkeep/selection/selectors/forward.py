"""Add the column that raises R² most, and repeat."""

import numpy as np

from earnkeep.linear.additions import Additions
from earnkeep.linear.criteria import PERFECT, TIE
from earnkeep.selection.design import Design
from earnkeep.selection.path import Path


def forward(design: Design) -> Path:
    return Path.nested(design, forward_order(design))


def forward_order(design: Design) -> np.ndarray:
    model = Additions(design.problem, design.blocks, design.kept)
    while len(model.order) < design.largest_k and model.basis.rank <= design.problem.max_rank:
        shares = np.where(model.waiting, model.gains() / max(model.rss, PERFECT), -1)
        model.add(int(np.argmax(shares >= shares.max() - TIE)))
    return np.array(model.order, dtype=int)

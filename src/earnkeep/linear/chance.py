"""What random columns add to a model, for many draws at once."""

import numpy as np

from earnkeep.linear.basis import Basis

BATCH_CELLS = 2**17


def random_gains(
    basis: Basis, X: np.ndarray, y: np.ndarray, shape: tuple[int, int], seed: int
) -> np.ndarray:
    """For each of (draws, columns) normal columns: its gain in R² beside `basis` and the
    earlier columns of its draw. Those that would leave no degree of freedom are left off."""
    (draws, columns), problem = shape, basis.problem
    rows = problem.rows
    model = np.column_stack([np.full(rows, rows**-0.5), basis.in_rows(X)])
    target = (y - problem.target_mean) / problem.target_length
    probes = np.column_stack([model, target - model @ (target @ model)])

    usable = max(min(columns, problem.max_rank - basis.rank), 0)
    generator, batch = np.random.default_rng(seed), max(BATCH_CELLS // (columns * rows), 1)
    gains = []
    for start in range(0, draws, batch):
        noise = generator.standard_normal((min(batch, draws - start), columns, rows))[:, :usable]
        products = (noise.reshape(-1, rows) @ probes).reshape(*noise.shape[:2], probes.shape[1])
        inside, slopes = products[..., :-1], products[..., -1:]
        # Random columns are far from dependent, so their Gram matrix is safe.
        grams = noise @ noise.mT - inside @ inside.mT
        gains.append(np.linalg.solve(np.linalg.cholesky(grams), slopes)[..., 0] ** 2)
    return np.concatenate(gains)

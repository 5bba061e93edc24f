"""Copies of a row are no new evidence. scikit-learn takes them as a weight on that row."""

import numpy as np

FEWEST_COPIES, FEWEST_ORIGINALS = 5, 8


def copies_as_weights(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray | slice, np.ndarray | None]:
    """The rows to keep, and their weights.

    Rows are taken as copies, and not as alike by chance,
    where some column is so fine that it alone tells all the different rows apart.
    """
    if len(y) - len(np.unique(y)) < FEWEST_COPIES:
        return slice(None), weights
    rows = np.ascontiguousarray(np.column_stack([X, y]))
    whole = rows.view(f"V{rows[0].nbytes}").ravel()
    _, first, labels = np.unique(whole, return_index=True, return_inverse=True)
    if not FEWEST_ORIGINALS <= len(first) <= len(y) - FEWEST_COPIES:
        return slice(None), weights
    if not np.diff(np.sort(X[first], axis=0), axis=0).all(axis=0).any():
        return slice(None), weights
    return first, np.bincount(labels, weights).astype(float)

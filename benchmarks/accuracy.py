"""`main` beside its peers on real tables, each with ten noise columns added."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from benchmarks import real_tables
from benchmarks.peers import SELECTORS, peer_score, score, selector_score
from benchmarks.real_tables import NOISE, Split, Table
from earnkeep import Classifier, Regressor

SPLITS, YES_NO_SPLITS, MANY_SPLITS = 5, 4, 20


def ours(splits: Iterable[Split], kind: type = Regressor) -> np.ndarray:
    """The means of the test score, the columns kept, and the noise columns among them."""
    fitted = [(kind().fit(split.X, split.y), split) for split in splits]
    return np.mean(
        [
            (score(model, split), len(model.columns_), sum(NOISE in n for n in model.columns_))
            for model, split in fitted
        ],
        axis=0,
    )


def _beside(
    tables: Sequence[Table], peers: Sequence[str], kind: type, splits: int
) -> Iterator[str]:
    header = ["Table", "`main`", *(peer.split()[0] for peer in peers), "Columns kept", "Noise kept"]
    yield f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|"
    rows = []
    for table in tables:
        found, *kept = ours(table.splits(splits), kind)
        rows.append([found, *(peer_score(peer, table, splits) for peer in peers), *kept])
        yield _row(table.name, rows[-1])
    yield _row("**Mean**", np.mean(rows, axis=0))


def _row(label: str, values: Sequence[float]) -> str:
    *scores, columns, noise = values
    return f"| {label} | {' | '.join(f'{s:.3f}' for s in scores)} | {columns:.1f} | {noise:.2f} |"


def report() -> Iterator[str]:
    yield from _beside(real_tables.FURTHER, ["boosting", "EBM"], Regressor, SPLITS)
    yield "\n| Straight-line selector | Mean test R² | Noise kept |\n|---|---|---|"
    for selector in SELECTORS:
        r2, noise = np.mean([selector_score(selector, t, SPLITS) for t in real_tables.FURTHER], 0)
        yield f"| {selector} | {r2:.3f} | {noise:.2f} |"
    yield from _beside(real_tables.TUNING, ["boosting"], Regressor, SPLITS)
    peers = ["boosting (yes/no)", "lasso (yes/no)"]
    yield from _beside(real_tables.FURTHER_YES_NO, peers, Classifier, YES_NO_SPLITS)
    yield from _beside(real_tables.TUNING_YES_NO, peers[:1], Classifier, MANY_SPLITS)

"""Would other rows have led to the same columns, with the same signs?"""

import logging
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from earnkeep.answer.likeness import related
from earnkeep.config import Decision, Settings
from earnkeep.model.axes import Cells
from earnkeep.model.fitted import Model
from earnkeep.selection.decide import decide
from earnkeep.selection.prepared import Prepared

COMPARED_ROWS = 2000


@dataclass(frozen=True)
class Stability:
    kept: list[str]
    chosen: list[frozenset[str]]  # by each resample
    sign_share: dict[str, float]  # of the resamples that keep a column, those that agree on it
    swaps: dict[str, list[str]]

    @classmethod
    def of(cls, lines: Prepared, model: Model, decision: Decision, settings: Settings) -> Self:
        """The whole decision is made again on each resample: a share of the rows, each once."""
        sample, resamples = lines.sample, settings.resamples
        kept = [name for name in model.columns if name in lines.columns]
        cells = sample.at_most(COMPARED_ROWS, settings.sample_seed).gathered()
        usual, chosen, agreeing = _pulls(model, kept, cells), [], Counter[str]()
        for number in range(resamples.count):
            logging.getLogger(__name__).info("resample %d of %d", number + 1, resamples.count)
            rows = sample.structure.scatter(1 - resamples.share, resamples.seed + number)[0]
            again = decide(sample.take(rows), decision, settings).model
            chosen.append(frozenset(again.columns))
            agreeing.update(
                n for n, pull in _pulls(again, kept, cells).items() if pull @ usual[n] > 0
            )
        times = Counter(name for columns in chosen for name in columns)
        signs = {name: agreeing[name] / times[name] for name in kept if times[name]}
        return cls(kept, chosen, signs, _swaps(lines, kept, chosen))

    def selected_share(self, name: str) -> float:
        return float(np.mean([name in columns for columns in self.chosen]))

    def facts(self) -> dict[str, Any]:
        return {
            "resamples": len(self.chosen),
            "distinct_sets": len(set(self.chosen)),
            "kept_again": np.mean([*map(self.selected_share, self.kept)]) if self.kept else None,
        }


def _pulls(model: Model, columns: list[str], cells: Cells) -> dict[str, np.ndarray]:
    """For those of the columns that the model has: what their effects add to each row."""
    pulls: dict[str, Any] = defaultdict(float)
    for effect in model.effects:
        if shared := [name for name in effect.columns if name in columns]:
            values = effect.at(cells)
            pulls |= {name: pulls[name] + values - values.mean() for name in shared}
    return dict(pulls)


def _swaps(lines: Prepared, kept: list[str], chosen: list[frozenset[str]]) -> dict[str, list[str]]:
    """For each column, the related ones that resamples take in its place."""
    swaps = defaultdict(list)
    for name in kept:
        with_it = [columns for columns in chosen if name in columns]
        instead = Counter(other for columns in chosen if name not in columns for other in columns)
        for other in np.array(lines.columns, object)[related(lines, name)] if instead else []:
            is_rarely_beside = sum(other in columns for columns in with_it) <= 0.2 * len(with_it)
            if other not in kept and instead[other] >= 2 and is_rarely_beside:
                swaps[name].append(other)
                swaps[other].append(name)
    return dict(swaps)

"""The bounded sample of a tall table, on which the search for shapes, folds and verdicts work."""

from dataclasses import replace

import numpy as np

from earnkeep.config import Method
from earnkeep.data.resample import Structure, ranks
from earnkeep.data.sample import Sample
from earnkeep.data.wild import tamed

FAR = 6.0  # standard deviations, which few targets can lie out and no normal one does
FAR_SHARE = 0.25  # of the sample, at the most
ROWS_A_GROUP = 20  # enough to tell a group's own level


def studied(sample: Sample, method: Method) -> Sample:
    """At most `study_rows` rows, in their order, that stand for them all.

    A rare outcome or a long tail makes much of the score, and chance would bring in too few of its
    rows. So far targets are drawn apart, and the weights make up for it.
    """
    most, seed = method.study_rows, method.sample_seed
    if len(sample) <= most:
        return sample
    drawn, stand_for = _draw(sample.structure, most, seed), None
    usual = tamed(sample.y[drawn])
    is_far = np.abs(sample.y - np.median(usual)) > FAR * usual.std()
    far, near = np.flatnonzero(is_far), drawn[~is_far[drawn]]
    count = min(len(far), int(FAR_SHARE * most))
    if count and len(far) < FAR_SHARE * len(sample):
        drawn = np.append(far[_draw(sample.structure.take(far), count, seed)], near[: most - count])
        rows_each = len(far) / count, (len(sample) - len(far)) / (len(drawn) - count)
        stand_for = np.where(is_far[np.sort(drawn)], *rows_each)
    few = sample.take(np.sort(drawn)).on_its_own(stand_for)
    return replace(few, share=len(few) / len(sample))


def _draw(structure: Structure, rows: int, seed: int) -> np.ndarray:
    """Small groups come whole, whether set or found. Large ones are thinned, so that many do."""
    by_group = structure.across_groups()
    if by_group.groups is None:
        return structure.draw(rows, seed)
    sizes = np.bincount(ranks(by_group.groups))
    share = ROWS_A_GROUP * structure.rows / (sizes @ sizes)
    if share >= 1:
        return by_group.draw(rows, seed)
    thinned = structure.within_groups().draw(max(rows, int(share * structure.rows)), seed)
    return thinned if len(thinned) == rows else thinned[by_group.take(thinned).draw(rows, seed)]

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
    rows = sample.structure.within_groups()
    drawn, stand_for = rows.draw(most, seed), None
    usual = tamed(sample.y[drawn])
    is_far = np.abs(sample.y - np.median(usual)) > FAR * usual.std()
    # Of a rare outcome, those rows tell most about the groups too, so they come first.
    is_rare = is_far.any() and np.mean(usual != np.median(usual)) < FAR_SHARE
    wanted = max(most, int(FAR_SHARE * most / is_far.mean())) if is_rare else most
    far, among = np.flatnonzero(is_far), len(sample)
    if (pool := _some_groups(sample.structure, most, wanted, seed)) is not None:
        drawn, far, among = pool[rows.take(pool).draw(most, seed)], pool[is_far[pool]], len(pool)
    count = min(len(far), int(FAR_SHARE * most))
    if count and len(far) < FAR_SHARE * among:
        near = drawn[~is_far[drawn]][: most - count]
        drawn = np.append(far[rows.take(far).draw(count, seed)], near)
        stand_for = np.where(
            is_far[np.sort(drawn)], len(far) / count, (among - len(far)) / len(near)
        )
    few = sample.take(np.sort(drawn)).on_its_own(stand_for)
    return replace(few, share=len(few) / len(sample))


def _some_groups(structure: Structure, most: int, wanted: int, seed: int) -> np.ndarray | None:
    """The rows of so few groups, set or found, that `most` of them tell each group's own level.

    They are at least `wanted`, and None if all. The target has no say in which groups come, or
    a group would seem to foretell it.
    """
    by_group = structure.across_groups()
    if by_group.groups is None:
        return None
    sizes = np.bincount(ranks(by_group.groups))
    rows = max(wanted, int(most * (sizes @ sizes) / structure.rows / ROWS_A_GROUP))
    return np.sort(by_group.draw(rows, seed)) if rows < structure.rows else None

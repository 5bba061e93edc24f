"""The small model that noise columns are added to."""

from earnkeep.config import Settings
from earnkeep.data.sample import Sample
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.selectors.forward import forward_order

FIRST_FEW = 3


def base(training: Sample, settings: Settings) -> list[str]:
    """The configured columns, or else the first few of the forward order on the fit rows."""
    if settings.base is not None:
        return training.schema.roster.usable(settings.base, "base")
    rows = training.fit_rows().at_most(settings.study_rows, settings.sample_seed)
    prepared = Prepared.of(rows, settings)
    order = forward_order(prepared.design.searching(max_k=FIRST_FEW))
    return [prepared.columns[block] for block in order]

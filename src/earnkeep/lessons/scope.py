"""Which targets a lesson holds for."""

from earnkeep.data.sample import Sample
from earnkeep.errors import LeftOut
from earnkeep.selection.response import Response


def need_least_squares(sample: Sample, *, unweighted: bool = False) -> None:
    response = Response.of(sample)
    if not response.is_least_squares:
        raise LeftOut(f"it exists only for least squares, and the target is {response.family.name}")
    if unweighted and not response.is_ordinary:
        raise LeftOut("it exists only for rows of equal weight")

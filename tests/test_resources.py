from snakemake.iocontainers import Wildcards

from earnkeep.config import Dataset
from earnkeep.pipeline.resources import needs


def test_memory_and_time_follow_the_input_the_repeats_and_the_attempt(tmp_path):
    asks = needs(Dataset(path="t.csv", target="y"), None)
    memory, minutes = asks["mem_mb"], asks["runtime"]
    few, many = (Wildcards(fromdict={"repeats": r}) for r in ("0-0", "0-99"))
    with (tmp_path / "large").open("wb") as file:
        file.truncate(2**30)
    large = [str(tmp_path / "large")]
    assert memory(few, [], 1) < 1100 < 4000 < memory(few, large, 1)
    assert minutes(few, [], 1) < minutes(few, large, 1) < minutes(many, large, 1)
    for ask in (memory, minutes):
        assert ask(few, large, 3) == 4 * ask(few, large, 1)

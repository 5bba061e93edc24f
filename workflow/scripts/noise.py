from earnkeep.data.noise import noise_blocks
from earnkeep.pipeline import store
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    blocks = noise_blocks(job.read("split")["rows"], **job.params["settings"]["noise"])
    store.write_noise(job.output.noise, blocks)
    columns = store.read_columns(job.output.noise, job.read("layout")["noise_row"].to_numpy())
    store.write_lines(job.output.lines, (cells for _, cells in columns))

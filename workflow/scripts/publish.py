from pathlib import Path

from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.write(**{name: Path(job.input[name]).read_bytes() for name in ("splits", "columns")})

from earnkeep.pipeline.job import Job
from earnkeep.report.figures import draw

with Job(snakemake) as job:
    theme = "dark" if job.wildcards.theme else "light"
    job.write(**draw(**job.params["figure"], results=job.read_all(), theme=theme))

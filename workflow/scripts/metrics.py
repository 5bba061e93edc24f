from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    job.write(metrics=job.params["settings"] | job.read_all())

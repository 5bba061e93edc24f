from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.noise_cost import noise_cost

with Job(snakemake) as job:
    job.save(noise_cost(inputs.parts(job), job.read("base"), job.settings.noise.tolerable_cost))

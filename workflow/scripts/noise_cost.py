from earnkeep.lessons.noise_cost import noise_cost
from earnkeep.pipeline.job import Job
from earnkeep.pipeline.parts import all_parts

with Job(snakemake) as job:
    job.save(noise_cost(all_parts(job), job.read("base"), job.settings.noise.tolerable_cost))

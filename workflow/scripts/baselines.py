from earnkeep.pipeline import inputs
from earnkeep.pipeline.job import Job
from earnkeep.studies.baselines import baselines

with Job(snakemake) as job:
    models, facts = baselines(inputs.training(job), job.settings)
    job.write(models=models, ridge=models["ridge"], facts=facts)

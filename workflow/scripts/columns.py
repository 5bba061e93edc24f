from earnkeep.pipeline import store
from earnkeep.pipeline.job import Job
from earnkeep.studies.columns import columns

with Job(snakemake) as job:
    training = store.read_rows(job.input.training, job.read("layout").index)
    schema, table, facts = columns(training, job.settings)
    job.write(schema=schema.to_json(), columns=table, facts=facts)

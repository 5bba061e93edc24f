from earnkeep.answer.columns import columns
from earnkeep.data.sample import encoded
from earnkeep.data.target import Target
from earnkeep.pipeline import store
from earnkeep.pipeline.job import Job

with Job(snakemake) as job:
    training = store.read_rows(job.input.cells, job.read("layout").index)
    schema, table, facts = columns(
        training, Target(**job.read("target")), job.settings, job.read("layout")
    )
    schema.roster.check(snakemake.params.named)
    store.write_lines(job.output.lines, encoded(training, schema))
    job.write(schema=schema.to_json(), roster=schema.roster._asdict(), columns=table, facts=facts)

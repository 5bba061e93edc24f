# From the raw table to training rows, test rows, column kinds and noise.


rule synthetic:
    """Make the synthetic listings."""
    input:
        settings=plan.settings("synthetic", "synthetic"),
    output:
        table="results/{dataset}/synthetic.csv",
    log:
        "results/{dataset}/logs/synthetic.log",
    group:
        "table"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/synthetic.py"


rule split:
    """Parse the table once, and set the test rows apart."""
    input:
        unpack(plan.generated_table),
        settings=plan.settings("split", "target", "read", *READING, extra=plan.source),
    output:
        splits="results/{dataset}/work/splits.csv",
        cells=TRAINING_CELLS,
        layout=TRAINING["layout"],
        test="results/{dataset}/work/test.parquet",
        test_layout="results/{dataset}/work/test_layout.parquet",
        habits="results/{dataset}/work/habits.json",
        target="results/{dataset}/work/target.json",
        facts="results/{dataset}/work/facts/split.json",
    log:
        "results/{dataset}/logs/split.log",
    group:
        "table"
    conda:
        ENV
    threads: 2
    resources:
        **resources.needs(plan),
    script:
        "../scripts/split.py"


rule columns:
    """Infer each column's kind from the training rows."""
    input:
        cells=TRAINING_CELLS,
        layout=TRAINING["layout"],
        target="results/{dataset}/work/target.json",
        settings=plan.settings("columns", "target", *COLUMNS),
    output:
        columns="results/{dataset}/work/columns.csv",
        schema=TRAINING["schema"],
        roster="results/{dataset}/work/roster.json",
        lines=TRAINING["lines"],
        facts="results/{dataset}/work/facts/columns.json",
    log:
        "results/{dataset}/logs/columns.log",
    group:
        "table"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    params:
        named=plan.named,  # only checked, so no reason to run again: see Plan.check_names
    script:
        "../scripts/columns.py"


rule publish:
    """Snakemake deletes a job's outputs first. Behind this copy, a refused table damages none."""
    input:
        splits="results/{dataset}/work/splits.csv",
        columns="results/{dataset}/work/columns.csv",
        settings=plan.settings("publish"),
    output:
        splits="results/{dataset}/splits.csv",
        columns="results/{dataset}/columns.csv",
    log:
        "results/{dataset}/logs/publish.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/publish.py"


rule noise:
    """Draw the noise table."""
    input:
        split="results/{dataset}/work/facts/split.json",
        layout=TRAINING["layout"],
        settings=plan.settings("noise", "noise.columns", "noise.seed"),
    output:
        noise="results/{dataset}/noise.parquet",
        lines=NOISE,
    log:
        "results/{dataset}/logs/noise.log",
    group:
        "table"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/noise.py"

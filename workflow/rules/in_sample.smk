# The first lesson: is a column better than a random one?


rule ladder:
    """Add the ladder's columns in order."""
    input:
        **TRAINING,
        settings=plan.settings("ladder", "ladder", *SAMPLING, *PREPARATION),
    output:
        ladder="results/{dataset}/ladder.csv",
        facts="results/{dataset}/work/facts/ladder.json",
    log:
        "results/{dataset}/logs/ladder.log",
    group:
        "studies"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/ladder.py"


rule junk:
    """Add random columns to the whole ladder."""
    input:
        **TRAINING,
        settings=plan.settings("junk", "junk", "ladder", *SAMPLING, *PREPARATION),
    output:
        junk="results/{dataset}/junk.csv",
        facts="results/{dataset}/work/facts/junk.json",
    log:
        "results/{dataset}/logs/junk.log",
    group:
        "studies"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/junk.py"


rule noise_bar:
    """Hold each ladder column against random ones in its place."""
    input:
        **TRAINING,
        settings=plan.settings("noise_bar", "noise_bar", "ladder", *SAMPLING, *PREPARATION),
    output:
        noise_bar="results/{dataset}/noise_bar.csv",
        noise_bar_histogram="results/{dataset}/noise_bar_histogram.csv",
        facts="results/{dataset}/work/facts/noise_bar.json",
    log:
        "results/{dataset}/logs/noise_bar.log",
    group:
        "studies"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/noise_bar.py"


rule subsets:
    """Rank the ladder's subsets."""
    input:
        **TRAINING,
        settings=plan.settings("subsets", "ladder", *SAMPLING, *PREPARATION),
    output:
        subsets="results/{dataset}/subsets.csv",
        facts="results/{dataset}/work/facts/subsets.json",
    log:
        "results/{dataset}/logs/subsets.log",
    group:
        "studies"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/subsets.py"

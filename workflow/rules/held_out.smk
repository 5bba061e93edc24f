# The second lesson's studies of the fit rows.


rule scores:
    """Score each term alone and beside all the others."""
    input:
        **TRAINING,
        settings=plan.settings("scores", *PREPARATION),
    output:
        scores="results/{dataset}/scores.csv",
        facts="results/{dataset}/work/facts/scores.json",
    log:
        "results/{dataset}/logs/scores.log",
    group:
        "studies"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/scores.py"


rule twins:
    """Examine the sets of columns that repeat one another."""
    input:
        **TRAINING,
        settings=plan.settings(
            "twins", "twins", "halves", "thresholds.twin", *SAMPLING, *PREPARATION
        ),
    output:
        twins="results/{dataset}/twins.csv",
        correlations="results/{dataset}/correlations.csv",
        halves="results/{dataset}/halves.csv",
        twin_weights="results/{dataset}/twin_weights.csv",
        twin_pairs="results/{dataset}/twin_pairs.csv",
        facts="results/{dataset}/work/facts/twins.json",
    log:
        "results/{dataset}/logs/twins.log",
    group:
        "studies"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/twins.py"


rule base:
    """Name the small model that noise columns are added to."""
    input:
        **TRAINING,
        settings=plan.settings("base", "base", *PREPARATION),
    output:
        base="results/{dataset}/work/base.json",
    log:
        "results/{dataset}/logs/base.log",
    group:
        "studies"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/base.py"

# What the training rows say about the main decision and each column.


rule verdicts:
    """Judge every column."""
    input:
        **TRAINING,
        main=MAIN,
        settings=plan.settings(
            "verdicts", "thresholds", "resamples", *METHOD, extra=plan.decision("main")
        ),
    output:
        verdicts="results/{dataset}/verdicts.csv",
        facts="results/{dataset}/work/facts/verdicts.json",
    log:
        "results/{dataset}/logs/verdicts.log",
    group:
        "judgement"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/verdicts.py"


rule shortlist:
    """Find the few columns that give nearly all of the score."""
    input:
        **TRAINING,
        main=MAIN,
        settings=plan.settings("shortlist", "thresholds.shortlist", *METHOD),
    output:
        shortlist="results/{dataset}/shortlist.csv",
        facts="results/{dataset}/work/facts/shortlist.json",
    log:
        "results/{dataset}/logs/shortlist.log",
    group:
        "judgement"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/shortlist.py"


rule advice:
    """Measure what would improve the model."""
    input:
        **TRAINING,
        main=MAIN,
        cells=TRAINING_CELLS,
        settings=plan.settings(
            "advice", "thresholds.negligible", *COLUMNS, *METHOD, extra=plan.decision("main")
        ),
    output:
        advice="results/{dataset}/advice.csv",
        facts="results/{dataset}/work/facts/advice.json",
    log:
        "results/{dataset}/logs/advice.log",
    group:
        "judgement"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/advice.py"

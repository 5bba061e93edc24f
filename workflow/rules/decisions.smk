# Choosing models on the training rows, and scoring each once on the test rows.


rule decision:
    """Choose, refit and cross-validate."""
    input:
        unpack(plan.noise_if_asked(NOISE)),
        **TRAINING,
        habits="results/{dataset}/work/habits.json",
        settings=plan.decision_settings("decision", "read", "examples", "score", *METHOD),
    output:
        choice="results/{dataset}/decisions/{decision}/choice.json",
        candidates="results/{dataset}/decisions/{decision}/candidates.csv",
        model="results/{dataset}/decisions/{decision}/model.json",
        weights="results/{dataset}/decisions/{decision}/weights.csv",
        examples="results/{dataset}/decisions/{decision}/examples.csv",
        facts="results/{dataset}/work/facts/decisions/{decision}.json",
    log:
        "results/{dataset}/logs/decision/{decision}.log",
    group:
        "studies"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/decision.py"


rule baselines:
    """Fit every column, ridge and the mean alone."""
    input:
        **TRAINING,
        settings=plan.settings("baselines", "score", *METHOD),
    output:
        ridge="results/{dataset}/ridge.json",
        models="results/{dataset}/work/baselines.json",
        facts="results/{dataset}/work/facts/baselines.json",
    log:
        "results/{dataset}/logs/baselines.log",
    group:
        "studies"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/baselines.py"


rule score:
    """The only rule that reads the test rows."""
    input:
        unpack(plan.noise_if_asked("results/{dataset}/noise.parquet")),
        model="results/{dataset}/decisions/{decision}/model.json",
        baselines="results/{dataset}/work/baselines.json",
        test="results/{dataset}/work/test.parquet",
        layout="results/{dataset}/work/test_layout.parquet",
        settings=plan.settings("score", "score"),
    output:
        scores="results/{dataset}/decisions/{decision}/test.json",
        predictions="results/{dataset}/decisions/{decision}/test_predictions.csv",
    log:
        "results/{dataset}/logs/score/{decision}.log",
    group:
        "judgement"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/score.py"


rule decisions:
    """Set the decisions side by side."""
    input:
        unpack(plan.inputs(catalogue.decision_files)),
        settings=plan.settings("decisions", "decisions", "split.test"),
    output:
        decisions_test="results/{dataset}/decisions_test.csv",
    log:
        "results/{dataset}/logs/decisions.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/decisions.py"

# Studies over `rows` × `repeats`. A part is one row count and up to `repeats_per_job` repeats.


rule k_curve_part:
    """Score each selector's model of every size."""
    input:
        **TRAINING,
        noise=NOISE,
        settings=plan.settings("k_curve_part", "selectors", *SWEEP),
    output:
        part="results/{dataset}/work/k_curve/{rows}/{repeats}.parquet",
        facts="results/{dataset}/work/k_curve/{rows}/{repeats}.json",
    log:
        "results/{dataset}/logs/k_curve/{rows}/{repeats}.log",
    group:
        "sweep"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/k_curve_part.py"


rule k_curve:
    """Gather the parts."""
    input:
        unpack(plan.parts("k_curve")),
        settings=plan.settings("k_curve", "rows", "repeats"),
    output:
        k_curve="results/{dataset}/k_curve.csv",
        k_curve_summary="results/{dataset}/k_curve_summary.csv",
        k_chosen="results/{dataset}/k_chosen.csv",
        facts="results/{dataset}/work/facts/k_curve.json",
    log:
        "results/{dataset}/logs/k_curve.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/k_curve.py"


rule noise_cost_part:
    """Add noise columns to the base model."""
    input:
        **TRAINING,
        noise=NOISE,
        base="results/{dataset}/work/base.json",
        settings=plan.settings("noise_cost_part", "noise.counts", *SWEEP),
    output:
        part="results/{dataset}/work/noise_cost/{rows}/{repeats}.parquet",
        facts="results/{dataset}/work/noise_cost/{rows}/{repeats}.json",
    log:
        "results/{dataset}/logs/noise_cost/{rows}/{repeats}.log",
    group:
        "sweep"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/noise_cost_part.py"


rule noise_cost:
    """Gather the parts."""
    input:
        unpack(plan.parts("noise_cost")),
        base="results/{dataset}/work/base.json",
        settings=plan.settings("noise_cost", "rows", "repeats", "noise.tolerable_cost"),
    output:
        noise_cost="results/{dataset}/noise_cost.csv",
        noise_cost_summary="results/{dataset}/noise_cost_summary.csv",
        facts="results/{dataset}/work/facts/noise_cost.json",
    log:
        "results/{dataset}/logs/noise_cost.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/noise_cost.py"


rule leak_part:
    """Select before the split, and after it."""
    input:
        **TRAINING,
        noise=NOISE,
        settings=plan.settings("leak_part", "leak", *SPLIT, *SWEEP),
    output:
        part="results/{dataset}/work/leak/{rows}/{repeats}.parquet",
        facts="results/{dataset}/work/leak/{rows}/{repeats}.json",
    log:
        "results/{dataset}/logs/leak/{rows}/{repeats}.log",
    group:
        "sweep"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/leak_part.py"


rule leak:
    """Gather the parts."""
    input:
        unpack(plan.parts("leak")),
        settings=plan.settings("leak", "rows", "repeats"),
    output:
        leak="results/{dataset}/leak.csv",
        leak_summary="results/{dataset}/leak_summary.csv",
        facts="results/{dataset}/work/facts/leak.json",
    log:
        "results/{dataset}/logs/leak.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/leak.py"


rule offers_part:
    """Add each offered block to the other columns."""
    input:
        **TRAINING,
        settings=plan.settings("offers_part", "offers", "noise.seed", "noise_q", *SWEEP),
    output:
        part="results/{dataset}/work/offers/{rows}/{repeats}.parquet",
        facts="results/{dataset}/work/offers/{rows}/{repeats}.json",
    log:
        "results/{dataset}/logs/offers/{rows}/{repeats}.log",
    group:
        "sweep"
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/offers_part.py"


rule offers:
    """Gather the parts."""
    input:
        unpack(plan.parts("offers")),
        settings=plan.settings("offers", "rows", "repeats"),
    output:
        offers="results/{dataset}/offers.csv",
        facts="results/{dataset}/work/facts/offers.json",
    log:
        "results/{dataset}/logs/offers.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        **resources.needs(plan),
    script:
        "../scripts/offers.py"

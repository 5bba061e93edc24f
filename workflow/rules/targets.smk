# A target for each study alone, with its figures: `snakemake -j8 only_ladder`.

from earnkeep.catalogue import STUDIES

for study in STUDIES:

    rule:
        name:
            f"only_{study}"
        input:
            list(plan.only(study)),

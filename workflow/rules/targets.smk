# A target for each study alone, with its figures: `snakemake -j8 only_ladder`.

for study in catalogue.STUDIES:

    rule:
        name:
            f"only_{study}"
        input:
            [
                path
                for name, dataset in plan.datasets.items()
                for path in catalogue.study_files(study, name, dataset)
            ],

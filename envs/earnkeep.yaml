# conda env create -f envs/earnkeep.yaml, or let Snakemake build it with --sdm conda.
# The ranges are those of pyproject.toml; tests/test_packaging.py keeps them in step.
name: earnkeep
channels: [conda-forge]
dependencies:
  - python>=3.11,<3.14
  - jinja2>=3.1
  - markupsafe>=2.1
  - matplotlib-base>=3.10
  - numba>=0.61
  - numpy>=2.2
  - pandas>=3.0
  - psutil>=6.0
  - pyarrow>=20
  - pydantic>=2.10
  - pyyaml>=6.0
  - scikit-learn>=1.7
  - scipy>=1.15
  - simpleeval>=1.0.5
  - threadpoolctl>=3.5
  - pip
  - pip:
      - chardet>=7.8
      - clevercsv>=0.8.5
      - pyreadstat>=1.3
      - python-calamine>=0.12
      - snakemake[reports]>=9.27,<10
      - snakemake-interface-logger-plugins>=2.0

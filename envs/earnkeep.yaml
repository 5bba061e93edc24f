# conda env create -f envs/earnkeep.yaml, or let Snakemake build it with --sdm conda.
# The ranges are those of pyproject.toml; tests/test_packaging.py keeps them in step.
name: earnkeep
channels: [conda-forge]
dependencies:
  - python>=3.15
  - pip
  - pip:  # conda-forge has few of these for this Python
      - chardet>=7.9
      - clevercsv>=0.8.5
      - jinja2>=3.1
      - markupsafe>=3.0
      - matplotlib>=3.11
      - numba>=0.68
      - numpy>=2.5
      - pandas>=3.1
      - psutil>=7.2
      - pyarrow>=27.0
      - pydantic>=2.14
      - pyreadstat>=1.3
      - python-calamine>=0.12
      - pyyaml>=6.0
      - scikit-learn>=1.10
      - scipy>=1.18
      - simpleeval>=1.0.5
      - snakemake[reports]>=9.27,<10
      - snakemake-interface-logger-plugins>=2.1
      - threadpoolctl>=3.8

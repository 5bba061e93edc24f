# conda env create -f envs/earnkeep.yaml, or let Snakemake build it with --sdm conda.
# The ranges are those of pyproject.toml; tests/test_packaging.py keeps them in step.
name: earnkeep
channels: [conda-forge]
dependencies:
  - python>=3.11,<3.14
  - filelock>=3.16
  - jinja2>=3.1
  - matplotlib-base>=3.10
  - numba>=0.61
  - numpy>=2.2
  - pandas>=3.0
  - pyarrow>=20
  - pydantic>=2.10
  - pygments>=2.18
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
      - snakemake>=9.27,<10

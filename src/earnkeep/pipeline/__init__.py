"""The bridge to Snakemake: the only part, with `cli`, that knows of it or of result paths."""

from pathlib import Path

# The only folder that planning writes in, so that a dry run changes nothing of the user's.
ORDERS = Path(".snakemake/earnkeep")
REFUSED = "earnkeep: "  # starts the line of a log that is meant for the user


def workflow_root() -> Path:
    """The folder with the Snakefile: inside an installed package, or else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "bundle" if (package / "bundle").is_dir() else package.parents[1]

"""A file to typed columns."""

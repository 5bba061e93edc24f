"""One module an experiment: rows in, tidy tables and headline facts out."""

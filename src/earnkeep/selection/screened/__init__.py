"""The rule `screened`: a stepwise search over shrunken lines, levels, curves and pairs."""

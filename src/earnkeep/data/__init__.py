"""Typed columns to rows that can be modelled: kinds, splits, related rows and noise."""

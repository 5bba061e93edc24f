"""Least squares: arrays in, arrays out."""

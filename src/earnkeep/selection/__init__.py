"""Selectors, which give a model for each k, and the rules that choose among those models."""

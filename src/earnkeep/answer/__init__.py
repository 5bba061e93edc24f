"""The answer for a table: decisions, verdicts, offers, advice, warnings and scores."""

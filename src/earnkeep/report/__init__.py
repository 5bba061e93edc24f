"""The page and the terminal summary. They read result tables, and compute no statistics."""

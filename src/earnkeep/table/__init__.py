"""From a file to numbers: reading, splitting, column kinds and preparation."""

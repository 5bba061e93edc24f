"""What a model is made of, how it predicts, and how it is saved."""

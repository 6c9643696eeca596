"""The papers' experiments, run again: the data behind each figure, and a verdict on each claim."""
